"""A window's samples: every nth pixel, with n chosen so that their number is bounded.

The lattice is fixed to the frame and the kernels slide over it. A still scene so gives the same samples wherever the
window lies, and the rounds of a climb share one reading of the pixels.
"""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, clamp, divide_round, divide_up, shift_round
from edge_tracker.core.bins import colour_row, gradient_row
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Place, Scratch, Struct, record_type
from edge_tracker.frame import Planes

COLOUR = 0  # This feature is colour. Any other value is the gradient, with that many bits in its step.
MARGIN = 2  # This many samples are read beyond each side of a window, in case it moves.
MOST_SAMPLES = 88  # This is the limit along one axis, with the margins.

AXIS = record_type(
    stride=np.int64,  # Sample i is pixel i * stride + stride // 2.
    read_first=np.int64,  # This and the next give the samples that `bins` holds.
    read_count=np.int64,
    skip=np.int64,  # This and the next give the samples under the window, counted from `read_first`.
    count=np.int64,
    offsets_q16=(np.int32, MOST_SAMPLES),  # Each sample lies this far from the window's centre, in half-sizes.
)
WINDOW = record_type(feature=np.int64, x=AXIS, y=AXIS, bins=(np.uint16, (MOST_SAMPLES, MOST_SAMPLES)))


@kernel
def choose_lattice(window: Scratch, feature: int, place: Place, samples: int) -> None:
    """Space the samples so that at most this many span the place, and drop those read so far."""
    window.feature = feature
    window.x.stride, window.y.stride = divide_up(place[2], samples << 16), divide_up(place[3], samples << 16)
    window.x.read_count = window.y.read_count = 0


@kernel
def cover(window: Scratch, planes: Planes, place: Place, reach_q8: int) -> None:
    """Lay the window over all samples of the frame within `reach` half-sizes of the place's centre."""
    x, y = window.x, window.y
    moved_x = _cover_axis(x, place[0], place[2], reach_q8, planes.width)
    moved_y = _cover_axis(y, place[1], place[3], reach_q8, planes.height)
    if not (moved_x or moved_y):
        return
    left = x.read_first * x.stride + (x.stride >> 1)
    for j in range(y.read_count):
        row, bins = (y.read_first + j) * y.stride + (y.stride >> 1), window.bins[j, : x.read_count]
        if window.feature == COLOUR:
            colour_row(planes, left, row, x.stride, bins)
        else:
            gradient_row(planes, left, row, x.stride, window.feature, bins)


@kernel
def _cover_axis(axis: Struct, centre_q16: int, size_q16: int, reach_q8: int, pixels: int) -> bool:
    """Returns whether the window has left the samples that were read."""
    pitch_q16 = axis.stride << 16
    origin_q16 = ((axis.stride >> 1) << 16) + ONE_Q16 // 2 - centre_q16
    reach_q16 = shift_round(size_q16 * reach_q8, 9)
    in_frame = divide_up(pixels - (axis.stride >> 1), axis.stride)
    first = clamp(divide_up(-reach_q16 - origin_q16, pitch_q16), 0, in_frame)
    stop = clamp(divide_up(reach_q16 - origin_q16, pitch_q16), first, min(in_frame, first + MOST_SAMPLES - 2 * MARGIN))
    moved = first < axis.read_first or stop > axis.read_first + axis.read_count or axis.read_count == 0
    if moved:
        axis.read_first = max(first - MARGIN, 0)
        axis.read_count = min(stop + MARGIN, in_frame) - axis.read_first
    axis.skip, axis.count = first - axis.read_first, stop - first
    first_q28 = divide_round((origin_q16 + first * pitch_q16) << 29, size_q16)
    pitch_q28 = divide_round(pitch_q16 << 29, size_q16)
    for i in range(axis.count):
        axis.offsets_q16[i] = shift_round(first_q28 + i * pitch_q28, 12)
    return moved
