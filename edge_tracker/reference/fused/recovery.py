"""Looking elsewhere in the frame: for a target in doubt or lost, and meanwhile for things that could pass for it."""

import math

import numpy as np

from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Frame
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import NEIGHBOURHOOD, PEAKS
from edge_tracker.reference.fused.asking import Answer, Conditions, ask
from edge_tracker.reference.fused.describing import describe
from edge_tracker.reference.fused.locating import DOUBT_PENALTIES, squarer
from edge_tracker.reference.fused.looking import look
from edge_tracker.reference.fused.model import boxes_away, padded
from edge_tracker.reference.fused.recognising import search_confidence
from edge_tracker.reference.search import colour_peaks, tile
from edge_tracker.reference.target import Floats, Place, Struct, extent, place_of, zoomed

SEARCH_PENALTIES = 0, tuning.SEARCH_SIZE_PENALTY
NEAR_TILES = 8


def search(state: Struct, frame: Frame, conditions: Conditions) -> tuple[Answer, float, Floats | None]:
    """Ask the network about two windows, and then again about the better find. Returns that, and its judgement."""
    answers = (ask(state.model, frame, window, conditions, SEARCH_PENALTIES) for window in _windows(state, frame))
    best = max(answers, key=lambda answer: answer.presence + answer.identity)
    if best.presence < tuning.LEAST_PRESENCE:
        return best, 0, None
    best = ask(state.model, frame, best.place, conditions, DOUBT_PENALTIES)
    return best, *_judge(state, frame, best, conditions)


def sample_distractors(state: Struct, frame: Frame, conditions: Conditions) -> None:
    """While the target is in view, note how well something else scores."""
    turn = int(state.model.frames) // tuning.DISTRACTOR_EVERY
    state.model.distractor_score *= tuning.DISTRACTOR_MEMORY
    note_distractor(state, frame, scan(state, frame, turn, near=turn // PEAKS % 2 == 1)[turn % PEAKS], conditions)


def note_distractor(state: Struct, frame: Frame, window: Place, conditions: Conditions) -> tuple[Place, float]:
    """Judge what lies in a window. Returns its place and its confidence, which is 0 for the target."""
    if boxes_away(state, window) < 0.5:
        return window, 0
    answer = ask(state.model, frame, window, conditions, SEARCH_PENALTIES)
    if answer.presence < tuning.LEAST_PRESENCE or boxes_away(state, answer.place) <= 1:
        return answer.place, 0
    confidence, _ = _judge(state, frame, answer, conditions)
    state.model.distractor_score = max(state.model.distractor_score, confidence)
    return answer.place, confidence


def scan(state: Struct, frame: Frame, cursor: int, near: bool, zoom: float = 1) -> list[Place]:
    """The colour peaks of the whole frame or, more finely, of the target's neighbourhood, at this zoom."""
    place, frame_size = place_of(state.target), extent(frame).astype(int)
    centre = place.centre.astype(int)
    reach = int(NEIGHBOURHOOD * padded(state.model, place).size.max()) if near else LARGEST_SIDE
    first = np.clip(centre - reach, 0, frame_size - SMALLEST_SIDE) // 2 * 2
    stop = np.clip(centre + reach, first + SMALLEST_SIDE, frame_size)
    part = _cropped(frame, *first.tolist(), *(stop - first).tolist())
    peaks = colour_peaks(state.model.colours.weights, part, zoomed(place, zoom, frame), cursor)
    return [Place(peak.centre + first, place.size) for peak in peaks]


def _judge(state: Struct, frame: Frame, answer: Answer, conditions: Conditions) -> tuple[float, Floats]:
    """The confidence that an answer is the target, and its descriptor."""
    view = look(state.model, frame, answer.place, conditions.speed, tuning.CLOSE_LOOK_PENALTY)
    descriptor = describe(frame, answer.place)
    return search_confidence(state, frame, answer, descriptor, view, conditions), descriptor


def _windows(state: Struct, frame: Frame) -> list[Place]:
    """First the best colour peak. Then, by turns, another peak, one of the nearest tiles, or the sweep's next tile."""
    place, cursor = place_of(state.target), int(state.target.search_cursor)
    turn = cursor % len(tuning.SEARCH_ZOOMS)
    is_near = cursor % (2 if cursor < tuning.NEAR_FRAMES else 8) == 0 and not state.target.sightings
    best, *others = scan(state, frame, cursor, is_near, tuning.SEARCH_ZOOMS[turn])
    squareness, growth = turn == len(tuning.SEARCH_ZOOMS) - 1, math.log(tuning.SEARCH_ZOOMS[turn])
    best, other = (
        squarer(state, frame, peak, squareness, growth) for peak in (best, others[cursor // 2 % len(others)])
    )
    number = cursor // 4 + 1 if cursor & 2 else cursor // 4 % NEAR_TILES + 1
    return [best, other if cursor % 2 else tile(place, tuning.TILE_PITCH * place.size, number, frame)]


def _cropped(frame: Frame, left: int, top: int, width: int, height: int) -> Frame:
    """A view, from an even column and row."""
    planes = frame.planes
    luma_start, chroma_start = top * planes.stride + left, top // 2 * planes.chroma_stride + left // 2
    planes = planes._replace(pixels=planes.pixels[luma_start:], width=width, height=height)
    if frame.has_colour:
        planes = planes._replace(
            u_start=planes.u_start + chroma_start - luma_start,
            v_start=planes.v_start + chroma_start - luma_start,
            chroma_width=planes.chroma_width - left // 2,
            chroma_height=planes.chroma_height - top // 2,
        )
    return Frame(planes)
