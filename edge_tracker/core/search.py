"""Where to look for a lost target: at the peaks of a coarse colour scan of the frame, and tile by tile."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, clamp, divide_round, divide_up
from edge_tracker.core.bins import colour_row
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Place, Scratch, Struct, fixed, record_type
from edge_tracker.core.target import COUNTER_MASK, moved, place_of, zoomed
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import PEAKS, SCAN_SAMPLES, SCAN_SIDE

PROBES = 3  # This many places are proposed in each frame.
SCAN_PHASES_Q16 = tuple(fixed(phase, 16) for phase in tuning.SCAN_PHASES)
ZOOMS_Q16 = tuple(fixed(zoom, 16) for zoom in tuning.ZOOMS)
BORDER = 2 * SCAN_SAMPLES + 1  # A surround reaches at most this many samples beyond the scan.
SUPPRESSED = -(1 << 31)

SCAN = record_type(
    bins=(np.uint16, SCAN_SIDE),
    # Each is the sum of all samples above and to the left, and is at most 2**24.
    sums_q12=(np.int32, (SCAN_SIDE + 1, SCAN_SIDE + 1)),
    # This is one row of sums less another, carried on past both ends.
    strip_q12=(np.int32, BORDER + SCAN_SIDE + 1 + BORDER),
    contrast=(np.int32, (SCAN_SIDE, SCAN_SIDE)),
    peaks_q16=(np.int64, (PEAKS, 2)),  # These are the peaks' centres, best first.
)


@kernel
def scan_colours(scan: Scratch, likelihoods_q12: Array, planes: Planes, place: Place, cursor: int) -> None:
    """Find the centres where a box of the place's size most exceeds its surround in likelihood (0 to 1 for each bin).

    The lattice shifts with the cursor, so that a target smaller than its pitch is met in time.
    """
    stride_x, left, columns, half_x = _scan_axis(planes.width, place[2], cursor * SCAN_PHASES_Q16[0])
    stride_y, top, rows, half_y = _scan_axis(planes.height, place[3], cursor * SCAN_PHASES_Q16[1])
    for j in range(rows):
        colour_row(planes, left, top + j * stride_y, stride_x, scan.bins[:columns])
        above, sums, row_q12 = scan.sums_q12[j, 1:], scan.sums_q12[j + 1, 1:], 0
        for i in range(columns):
            row_q12 += likelihoods_q12[scan.bins[i]]
            sums[i] = above[i] + row_q12
    _fill_contrast(scan, columns, rows, half_x, half_y)
    for peak in range(PEAKS):
        i, j = _take_peak(scan, columns, rows, 2 * half_x + 1, 2 * half_y + 1)
        scan.peaks_q16[peak, 0] = ((left + i * stride_x) << 16) + ONE_Q16 // 2
        scan.peaks_q16[peak, 1] = ((top + j * stride_y) << 16) + ONE_Q16 // 2


@kernel
def tile(place: Place, pitch_x_q16: int, pitch_y_q16: int, number: int, planes: Planes) -> Place:
    """The numbered tile of a sweep of the frame, in square rings about the place. After the last it starts again."""
    left, top = divide_round(place[0], pitch_x_q16), divide_round(place[1], pitch_y_q16)
    right = max(divide_round((planes.width << 16) - place[0], pitch_x_q16), 0)
    bottom = max(divide_round((planes.height << 16) - place[1], pitch_y_q16), 0)
    number %= (left + 1 + right) * (top + 1 + bottom)
    ring, outer = 0, max(left, right, top, bottom)
    while ring < outer:  # Bisect for the first ring that, with those inside it, holds more tiles than the number.
        middle = (ring + outer) >> 1
        if _span(middle, left, right) * _span(middle, top, bottom) > number:
            outer = middle
        else:
            ring = middle + 1
    if ring == 0:
        return moved(place, 0, 0, planes)
    inner_rows, columns = _span(ring - 1, top, bottom), _span(ring, left, right)
    number -= _span(ring - 1, left, right) * inner_rows
    in_new_rows = (_span(ring, top, bottom) - inner_rows) * columns
    if number < in_new_rows:
        i, j = number % columns - min(ring, left), -ring if number < columns and ring <= top else ring
    else:
        number -= in_new_rows
        i, j = -ring if number < inner_rows and ring <= left else ring, number % inner_rows - min(ring - 1, top)
    return moved(place, i * pitch_x_q16, j * pitch_y_q16, planes)


@kernel
def at_peak(scan: Scratch, target: Struct, peak: int) -> Place:
    """One of the last scan's peaks, at the target's size."""
    peak_q16, sides_q16 = scan.peaks_q16[peak], target.sides_q16
    return peak_q16[0], peak_q16[1], sides_q16[0], sides_q16[1]


@kernel
def proposal(scan: Scratch, target: Struct, probe: int, tile_boxes_q8: int, planes: Planes) -> Place:
    """A frame's probes: the best peak, one of the others in turn, and the next tile. Their size varies by turns."""
    place, cursor = place_of(target), target.search_cursor
    if probe == PROBES - 1:
        place = tile(place, (place[2] * tile_boxes_q8) >> 8, (place[3] * tile_boxes_q8) >> 8, cursor + 1, planes)
    else:
        place = at_peak(scan, target, 1 + cursor % (PEAKS - 1) if probe else 0)
    return zoomed(place, ZOOMS_Q16[cursor % len(ZOOMS_Q16)], planes)


@kernel
def advance_search(target: Struct) -> None:
    target.search_cursor = (target.search_cursor + 1) & COUNTER_MASK


@kernel
def _scan_axis(pixels: int, size_q16: int, phase_q16: int) -> tuple[int, int, int, int]:
    """The stride, the first pixel, the number of samples, and how many the box has on each side of its middle one."""
    stride = clamp(size_q16 // (SCAN_SAMPLES << 16), divide_up(pixels, SCAN_SIDE), pixels)
    first = ((phase_q16 & 0xFFFF) * stride) >> 16
    return stride, first, divide_up(pixels - first, stride), min(size_q16 // (stride << 17), SCAN_SAMPLES)


@kernel
def _fill_contrast(scan: Scratch, columns: int, rows: int, half_x: int, half_y: int) -> None:
    """The box's mean less that of a box about twice as wide, times both areas. Beyond the frame is 0."""
    wide_x, wide_y = 2 * half_x + 1, 2 * half_y + 1
    area, wide_area = wide_x * wide_y, (2 * wide_x + 1) * (2 * wide_y + 1)
    for j in range(rows):
        for i in range(columns):
            scan.contrast[j, i] = 0
        _add_boxes(scan, j, columns, rows, half_x, half_y, wide_area)
        _add_boxes(scan, j, columns, rows, wide_x, wide_y, -area)


@kernel
def _add_boxes(scan: Scratch, j: int, columns: int, rows: int, half_x: int, half_y: int, factor: int) -> None:
    upper, lower = scan.sums_q12[max(j - half_y, 0)], scan.sums_q12[min(j + half_y + 1, rows)]
    strip, contrast = scan.strip_q12[BORDER:], scan.contrast[j]
    for i in range(columns + 1):
        strip[i] = lower[i] - upper[i]
    for i in range(columns + 1, columns + 1 + BORDER):
        strip[i] = lower[columns] - upper[columns]
    before, after = scan.strip_q12[BORDER - half_x :], strip[half_x + 1 :]
    for i in range(columns):
        contrast[i] += np.int32(factor) * np.int32(after[i] - before[i])


@kernel
def _take_peak(scan: Scratch, columns: int, rows: int, clear_x: int, clear_y: int) -> tuple[int, int]:
    """The first of the highest samples. Those near it are struck out."""
    best, best_i, best_j = np.int32(SUPPRESSED), 0, 0
    for j in range(rows):
        row, highest = scan.contrast[j], best
        for i in range(columns):
            highest = max(highest, row[i])
        if highest > best:
            best, best_j = highest, j
    while scan.contrast[best_j, best_i] != best:
        best_i += 1
    for j in range(max(best_j - clear_y, 0), min(best_j + clear_y + 1, rows)):
        for i in range(max(best_i - clear_x, 0), min(best_i + clear_x + 1, columns)):
            scan.contrast[j, i] = SUPPRESSED
    return best_i, best_j


@kernel
def _span(ring: int, before: int, after: int) -> int:
    return min(ring, before) + 1 + min(ring, after)
