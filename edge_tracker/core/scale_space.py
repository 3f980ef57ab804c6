"""Mean shift in position and along scale (Collins), on weights that may be negative.

A weight has 15 bits, a table entry 15 and an offset 18, and a window has fewer than 2**13 samples: sums fit in 61 bits.
"""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, clamp, divide_round, log2_q16, shift_round, wide
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import BLOCK, is_filled
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Scratch, Struct, Tables, fixed, record_type
from edge_tracker.core.tables import RADIAL_BITS, RADIAL_END
from edge_tracker.parameters.tuning import CUT_OFF_SQUARED, SCALE_GAIN

REACH_Q8 = fixed(CUT_OFF_SQUARED**0.5, 8) + 1

# The first limit is on a bin's share, and the others are on weights.
LIMITS = record_type(floor_q30=np.int64, least_q12=np.int64, most_q12=np.int64)


@kernel
def fill_log_ratios(
    weights_q12: Array, model_root_q15: Array, other_root_q15: Array, limits: Struct, tables: Tables
) -> None:
    """log2(model / other) for each bin, with a floor on both shares, and clamped."""
    for bin in range(BINS):
        weights_q12[bin] = 0
    for first in range(0, BINS, BLOCK):
        if is_filled(model_root_q15, first) or is_filled(other_root_q15, first):
            for bin in range(first, first + BLOCK):
                model_q30 = max(wide(model_root_q15[bin]) * wide(model_root_q15[bin]), limits.floor_q30)
                other_q30 = max(wide(other_root_q15[bin]) * wide(other_root_q15[bin]), limits.floor_q30)
                if model_q30 != other_q30:
                    ratio_q16 = log2_q16(model_q30, tables.log2_q16) - log2_q16(other_q30, tables.log2_q16)
                    weights_q12[bin] = clamp(shift_round(ratio_q16, 4), limits.least_q12, limits.most_q12)


@kernel
def position_step_q16(view: Scratch, kernel_table: Array, size_table: Array) -> tuple[int, int]:
    """Σ K·w·offset / Σ |K·w|, in half-sizes. `size_table` holds |K|; the absolute value makes signed weights sound."""
    window = view.window
    size = moment_x = moment_y = 0
    for j in range(window.y.count):
        bins, down_q16 = window.bins[window.y.skip + j, window.x.skip :], window.y.offsets_q16[j]
        row = 0
        for i in range(window.x.count):
            right_q16, weight_q12 = window.x.offsets_q16[i], view.weights_q12[bins[i]]
            ring = np.uint64(_ring(right_q16, down_q16))
            row += kernel_table[ring] * weight_q12
            moment_x += kernel_table[ring] * weight_q12 * right_q16
            size += size_table[ring] * abs(weight_q12)
        moment_y += row * down_q16
    return divide_round(moment_x, size), divide_round(moment_y, size)


@kernel
def scale_step_q16(view: Scratch, tables: Tables) -> int:
    """The mean level under the responses, times the gain: at most one level, and 0 where no blob responds."""
    window = view.window
    response = moment = 0
    for j in range(window.y.count):
        bins, down_q16 = window.bins[window.y.skip + j, window.x.skip :], window.y.offsets_q16[j]
        for i in range(window.x.count):
            ring, weight_q12 = np.uint64(_ring(window.x.offsets_q16[i], down_q16)), view.weights_q12[bins[i]]
            response += tables.dog_q15[ring] * weight_q12
            moment += tables.dog_moment_q15[ring] * weight_q12
    return clamp(divide_round((SCALE_GAIN * moment) << 16, response), -ONE_Q16, ONE_Q16)


@kernel
def _ring(right_q16: int, down_q16: int) -> int:
    return min((right_q16 * right_q16 + down_q16 * down_q16) >> (32 - RADIAL_BITS), RADIAL_END)
