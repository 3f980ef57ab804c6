"""Looking elsewhere in the frame: for a target in doubt or lost, and meanwhile for things that could pass for it."""

import math

from edge_tracker.core.arithmetic import ONE_Q16, clamp, times
from edge_tracker.core.fused.asking import Answer, ask
from edge_tracker.core.fused.describing import describe
from edge_tracker.core.fused.locating import DOUBT_PENALTIES_Q16, squarer
from edge_tracker.core.fused.looking import look
from edge_tracker.core.fused.model import COLOUR, boxes_away_q16, padded
from edge_tracker.core.fused.recognising import search_confidence_q16
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.pixels import part_of
from edge_tracker.core.records import Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.search import at_peak, scan_colours, tile
from edge_tracker.core.target import place_of, zoomed
from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import DISTRACTOR_EVERY, NEAR_FRAMES, NEIGHBOURHOOD, PEAKS, TILE_PITCH

DISTRACTOR_MEMORY_Q16 = fixed(tuning.DISTRACTOR_MEMORY, 16)
SEARCH_ZOOMS_Q16 = tuple(fixed(zoom, 16) for zoom in tuning.SEARCH_ZOOMS)
SEARCH_GROWTHS_Q16 = tuple(fixed(math.log(zoom), 16) for zoom in tuning.SEARCH_ZOOMS)
SEARCH_PENALTIES_Q16 = 0, fixed(tuning.SEARCH_SIZE_PENALTY, 16)
LEAST_PRESENCE_Q16 = fixed(tuning.LEAST_PRESENCE, 16)
CLOSE_LOOK_PENALTY_Q16 = fixed(tuning.CLOSE_LOOK_PENALTY, 16)
NEAR_TILES = 8


@inlined
def search(state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes) -> tuple[Answer, int]:
    """Ask the network about two windows, and then again about the better find. Returns that, and its confidence."""
    cursor = state.target.search_cursor
    # A candidate that is being confirmed may be fast, and far from the target's last place.
    is_near = cursor % (2 if cursor < NEAR_FRAMES else 8) == 0 and not state.target.sightings
    scan(state, scratch, planes, cursor, is_near, SEARCH_ZOOMS_Q16[cursor % len(SEARCH_ZOOMS_Q16)])
    best: Answer = (place_of(state.target), -1, 0)
    for probe in range(3):
        is_last = probe == 2
        if is_last and best[1] < LEAST_PRESENCE_Q16:
            return best, 0
        window = best[0] if is_last else _window(state, scratch, tables, planes, probe)
        penalties = DOUBT_PENALTIES_Q16 if is_last else SEARCH_PENALTIES_Q16
        answer = ask(state.model, scratch, tables, network, planes, window, penalties)
        best = answer if is_last or answer[1] + answer[2] > best[1] + best[2] else best
    return best, _judge_q16(state, scratch, tables, network, planes, best)


@inlined
def sample_distractors(state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes) -> None:
    """While the target is in view, note how well something else scores."""
    turn = state.model.frames // DISTRACTOR_EVERY
    state.model.distractor_score_q16 = times(state.model.distractor_score_q16, DISTRACTOR_MEMORY_Q16)
    scan(state, scratch, planes, turn, turn // PEAKS % 2 == 1, ONE_Q16)
    note_distractor(state, scratch, tables, network, planes, turn % PEAKS)


@inlined
def note_distractor(
    state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, peak: int
) -> tuple[Place, int]:
    """Judge what lies at a peak of the last scan. Returns its place and its confidence, which is 0 for the target."""
    model, window = state.model, at_peak(scratch.scan, state.target, peak)
    if boxes_away_q16(state, tables, window) < ONE_Q16 >> 1:
        return window, 0
    answer = ask(model, scratch, tables, network, planes, window, SEARCH_PENALTIES_Q16)
    if answer[1] < LEAST_PRESENCE_Q16 or boxes_away_q16(state, tables, answer[0]) <= ONE_Q16:
        return answer[0], 0
    confidence_q16 = _judge_q16(state, scratch, tables, network, planes, answer)
    model.distractor_score_q16 = max(model.distractor_score_q16, confidence_q16)
    return answer[0], confidence_q16


@kernel
def scan(state: Struct, scratch: Scratch, planes: Planes, cursor: int, near: bool, zoom_q16: int) -> None:
    """Find the colour peaks of the whole frame or, more finely, of the target's neighbourhood, at this zoom."""
    x_q16, y_q16, width_q16, height_q16 = padded(state.model, place_of(state.target))
    reach = (NEIGHBOURHOOD * max(width_q16, height_q16)) >> 16 if near else LARGEST_SIDE
    (left, width), (top, height) = _span(x_q16 >> 16, reach, planes.width), _span(y_q16 >> 16, reach, planes.height)
    part = part_of(planes, left, top, width, height, True)
    scan_colours(
        scratch.scan, state.model.colours.weights_q12, part, zoomed(place_of(state.target), zoom_q16, planes), cursor
    )
    for peak in range(PEAKS):
        scratch.scan.peaks_q16[peak, 0] += left << 16
        scratch.scan.peaks_q16[peak, 1] += top << 16


@kernel
def _span(centre: int, reach: int, pixels: int) -> tuple[int, int]:
    """The first pixel, which is even so that the chroma lines up, and the number of pixels."""
    first = clamp(centre - reach, 0, pixels - SMALLEST_SIDE) & ~1
    return first, clamp(centre + reach, first + SMALLEST_SIDE, pixels) - first


@inlined
def _judge_q16(state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, answer: Answer) -> int:
    _, filter_q16 = look(scratch.far, state.model, scratch, tables, planes, answer[0], CLOSE_LOOK_PENALTY_Q16)
    describe(scratch.network, network, tables, planes, answer[0])
    return search_confidence_q16(state, scratch, tables, planes, answer, filter_q16, scratch.far.cues_q16[COLOUR])


@kernel
def _window(state: Struct, scratch: Scratch, tables: Tables, planes: Planes, probe: int) -> Place:
    """First the best colour peak. Then, by turns, another peak, one of the nearest tiles, or the sweep's next tile."""
    cursor, place = state.target.search_cursor, place_of(state.target)
    if probe and cursor % 2 == 0:
        number = cursor // 4 + 1 if cursor & 2 else cursor // 4 % NEAR_TILES + 1
        return tile(place, TILE_PITCH * place[2], TILE_PITCH * place[3], number, planes)
    turn = cursor % len(SEARCH_GROWTHS_Q16)
    place = at_peak(scratch.scan, state.target, 1 + cursor // 2 % (PEAKS - 1) if probe else 0)
    squareness_q16 = ONE_Q16 if turn == len(SEARCH_GROWTHS_Q16) - 1 else 0
    return squarer(state, tables, planes, place, squareness_q16, SEARCH_GROWTHS_Q16[turn])
