"""Looking elsewhere in the frame: for a target in doubt or lost, and meanwhile for things that could pass for it."""

import numpy as np

from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Frame
from edge_tracker.reference.fused.grid import REACH, grid_of
from edge_tracker.reference.fused.looking import View, look
from edge_tracker.reference.fused.model import boxes_away, padded
from edge_tracker.reference.search import PEAKS, ZOOMS, colour_peaks, tile
from edge_tracker.reference.target import Place, Record, extent, place_of, zoomed

NEAR_BAR = 0.55  # the confidence that retakes a target where it was just lost
FAR_BAR = 0.75  # and far away
FAR = 4.5  # boxes
LATE_FRAMES = 400  # after which the last place says nothing, and all places count as far
IMPOSTOR_MARGIN = 0.12
IMPOSTOR_MEMORY = 0.995  # from one patrol to the next
IMPOSTOR_CAP = 0.85  # on the late bar, or a target that once had a double could never be retaken
PATROL_EVERY = 4  # frames
TILE_CELLS = 2 * REACH - 1
NEIGHBOURHOOD = 4  # boxes on each side, for the scans that stay near
NEAR_FRAMES = 30  # for this long every second scan stays near, and after that every eighth


def bar(state: Record, boxes: float) -> float:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    impostor = state.model.impostor + IMPOSTOR_MARGIN
    early = max(np.interp(boxes, (0, FAR), (NEAR_BAR, FAR_BAR)), impostor * min(boxes, 1))
    late = np.clip(impostor, FAR_BAR, IMPOSTOR_CAP)
    return float(np.interp(state.target.search_cursor, (0, LATE_FRAMES), (early, late)))


def search(state: Record, frame: Frame, speed: float, to_beat: float) -> View | None:
    """The best of a frame's probes that passes its bar and `to_beat`."""
    views = [look(state.model, frame, place, speed) for place in _probes(state, frame)]
    passed = [view for view in views if view.confidence >= bar(state, boxes_away(state, view.place))]
    return max((view for view in passed if view.confidence > to_beat), key=lambda view: view.confidence, default=None)


def patrol(state: Record, frame: Frame, speed: float) -> None:
    """Now and then, while the target is in view, note how well something else scores."""
    turn, wait = divmod(int(state.model.frames), PATROL_EVERY)
    if wait == 0:
        state.model.impostor *= IMPOSTOR_MEMORY
        peaks = scan(state, frame, turn, near=turn // PEAKS % 2 == 1)
        note_impostor(state, look(state.model, frame, peaks[turn % PEAKS], speed))


def note_impostor(state: Record, view: View) -> None:
    if boxes_away(state, view.place) > 1:
        state.model.impostor = max(state.model.impostor, view.confidence)


def scan(state: Record, frame: Frame, cursor: int, near: bool) -> list[Place]:
    """The colour peaks of the whole frame or, more finely, of the target's neighbourhood."""
    place, frame_size = place_of(state.target), extent(frame).astype(int)
    centre = place.centre.astype(int)
    reach = int(NEIGHBOURHOOD * padded(state.model, place).size.max()) if near else LARGEST_SIDE
    first = np.clip(centre - reach, 0, frame_size - SMALLEST_SIDE) // 2 * 2
    stop = np.clip(centre + reach, first + SMALLEST_SIDE, frame_size)
    part = _cropped(frame, *first.tolist(), *(stop - first).tolist())
    peaks = colour_peaks(state.model.colours.weights, part, place, cursor)
    return [Place(peak.centre + first, peak.size) for peak in peaks]


def _probes(state: Record, frame: Frame) -> list[Place]:
    """The best colour peak, one of the others, the next tile of the whole frame, and one of the nine nearest tiles."""
    place, cursor = place_of(state.target), int(state.target.search_cursor)
    best, *others = scan(state, frame, cursor, near=cursor % (2 if cursor < NEAR_FRAMES else 8) == 0)
    pitch = TILE_CELLS * padded(state.model, place).size / grid_of(state.model.columns)
    zoom = ZOOMS[cursor % len(ZOOMS)]
    return [
        zoomed(best, zoom, frame),
        zoomed(others[cursor // 2 % len(others)], zoom, frame),
        tile(place, pitch, cursor + 1, frame),
        zoomed(tile(place, pitch, (cursor + 4) % 9, frame), zoom, frame),
    ]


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
