"""Looking elsewhere in the frame: for a target in doubt or lost, and meanwhile for things that could pass for it."""

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, times
from edge_tracker.core.fused.grid import POSITIONS, grid_of
from edge_tracker.core.fused.looking import Match, look
from edge_tracker.core.fused.model import boxes_away_q16, padded
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Place, Record, fixed
from edge_tracker.core.search import PEAKS, ZOOMS_Q16, at_peak, scan_colours, tile
from edge_tracker.core.target import place_of, zoomed
from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Planes

NEAR_BAR_Q16 = fixed(0.55, 16)  # the confidence that retakes a target where it was just lost
FAR_BAR_Q16 = fixed(0.75, 16)  # and far away
FAR_Q16 = fixed(4.5, 16)  # boxes
LATE_FRAMES = 400  # after which the last place says nothing, and all places count as far
IMPOSTOR_MARGIN_Q16 = fixed(0.12, 16)
IMPOSTOR_MEMORY_Q16 = fixed(0.995, 16)  # from one patrol to the next
IMPOSTOR_CAP_Q16 = fixed(0.85, 16)  # on the late bar, or a target that once had a double could never be retaken
PATROL_EVERY = 4  # frames
PROBES = 4  # windows a frame
TILE_CELLS = POSITIONS - 2
NEIGHBOURHOOD = 4  # boxes on each side, for the scans that stay near
NEAR_FRAMES = 30  # for this long every second scan stays near, and after that every eighth


@kernel
def bar_q16(state: Record, boxes_q16: int) -> int:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    impostor_q16 = state.model.impostor_q16 + IMPOSTOR_MARGIN_Q16
    early_q16 = blend(NEAR_BAR_Q16, FAR_BAR_Q16, divide_round(min(boxes_q16, FAR_Q16) << 15, FAR_Q16))
    early_q16 = max(early_q16, times(impostor_q16, min(boxes_q16, ONE_Q16)))
    late_q16 = clamp(impostor_q16, FAR_BAR_Q16, IMPOSTOR_CAP_Q16)
    return blend(early_q16, late_q16, divide_round(min(state.target.search_cursor, LATE_FRAMES) << 15, LATE_FRAMES))


@inlined
def search(state: Record, scratch: Record, tables: Record, planes: Planes, to_beat_q16: int) -> Match:
    """The best of a frame's probes that passes its bar and `to_beat`. If there is none, its confidence is 0."""
    best, cursor = (place_of(state.target), 0), state.target.search_cursor
    scan(state, scratch, planes, cursor, cursor % (2 if cursor < NEAR_FRAMES else 8) == 0)
    for probe in range(PROBES):
        place = _probe(state, scratch, planes, cursor, probe)
        match = look(scratch.far, state.model, scratch, tables, planes, place, 0)
        if match[1] > max(best[1], to_beat_q16) and match[1] >= bar_q16(state, boxes_away_q16(state, tables, match[0])):
            best = match
    return best


@inlined
def patrol(state: Record, scratch: Record, tables: Record, planes: Planes) -> None:
    """Now and then, while the target is in view, note how well something else scores."""
    turn, wait = divmod(state.model.frames, PATROL_EVERY)
    if wait == 0:
        state.model.impostor_q16 = times(state.model.impostor_q16, IMPOSTOR_MEMORY_Q16)
        scan(state, scratch, planes, turn, turn // PEAKS % 2 == 1)
        place = at_peak(scratch.scan, state.target, turn % PEAKS)
        note_impostor(state, tables, look(scratch.far, state.model, scratch, tables, planes, place, 0))


@kernel
def note_impostor(state: Record, tables: Record, match: Match) -> None:
    if boxes_away_q16(state, tables, match[0]) > ONE_Q16:
        state.model.impostor_q16 = max(state.model.impostor_q16, match[1])


@kernel
def scan(state: Record, scratch: Record, planes: Planes, cursor: int, near: bool) -> None:
    """Find the colour peaks of the whole frame or, more finely, of the target's neighbourhood."""
    x_q16, y_q16, width_q16, height_q16 = padded(state.model, place_of(state.target))
    reach = (NEIGHBOURHOOD * max(width_q16, height_q16)) >> 16 if near else LARGEST_SIDE
    (left, width), (top, height) = _span(x_q16 >> 16, reach, planes.width), _span(y_q16 >> 16, reach, planes.height)
    first = top * planes.stride + left
    chroma = (top >> 1) * planes.chroma_stride + (left >> 1) - first
    part = Planes(
        planes.pixels[first:],
        width,
        height,
        planes.stride,
        planes.u_start + chroma,
        planes.v_start + chroma,
        planes.chroma_width - (left >> 1),
        max(planes.chroma_height - (top >> 1), 0),
        planes.chroma_stride,
    )
    scan_colours(scratch.scan, state.model.colours.weights_q12, part, place_of(state.target), cursor)
    for peak in range(PEAKS):
        scratch.scan.peaks_q16[peak, 0] += left << 16
        scratch.scan.peaks_q16[peak, 1] += top << 16


@kernel
def _span(centre: int, reach: int, pixels: int) -> tuple[int, int]:
    """The first pixel, which is even so that the chroma lines up, and the number of pixels."""
    first = clamp(centre - reach, 0, pixels - SMALLEST_SIDE) & ~1
    return first, clamp(centre + reach, first + SMALLEST_SIDE, pixels) - first


@kernel
def _probe(state: Record, scratch: Record, planes: Planes, cursor: int, probe: int) -> Place:
    """The best colour peak, one of the others, the next tile of the whole frame, and one of the nine nearest tiles."""
    place, zoom_q16 = place_of(state.target), ZOOMS_Q16[cursor % len(ZOOMS_Q16)]
    if probe < 2:
        peak = 1 + cursor // 2 % (PEAKS - 1) if probe else 0
        return zoomed(at_peak(scratch.scan, state.target, peak), zoom_q16, planes)
    (columns, rows), covered = grid_of(state.model.columns), padded(state.model, place)
    pitch_x_q16, pitch_y_q16 = TILE_CELLS * covered[2] // columns, TILE_CELLS * covered[3] // rows
    if probe == 2:
        return tile(place, pitch_x_q16, pitch_y_q16, cursor + 1, planes)
    return zoomed(tile(place, pitch_x_q16, pitch_y_q16, (cursor + 4) % 9, planes), zoom_q16, planes)
