"""Weighted histograms. A model keeps the square root of each bin's share, in which form ρ is a dot product."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, divide_round, interpolate, root_q8, shift_round, wide
from edge_tracker.core.bins import BINS
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Scratch, Struct, Tables, record_type
from edge_tracker.core.sampling import MOST_SAMPLES

BLOCK = 16  # Most bins are empty, so loops over a model skip them a block at a time.

HISTOGRAM = record_type(
    total_q15=np.int64,
    used=np.int64,  # A window fills few bins, so they are listed, and no other is visited.
    used_bins=(np.uint16, BINS + 1),
    counts_q15=(np.int32, BINS),
    # This is 1 - x² for each column. The kernel is this plus the row's, less 1.
    profile_x_q15=(np.int32, MOST_SAMPLES),
    profile_y_q15=(np.int32, MOST_SAMPLES),
)


@kernel
def is_filled(values: Array, first: int) -> bool:
    """Whether any bin of the block that starts at `first` is not zero."""
    block, bits = values[first:], np.int32(0)
    for i in range(BLOCK):
        bits = np.int32(bits | block[i])
    return bits != 0


@kernel
def count_target(histogram: Scratch, window: Scratch, tables: Tables) -> None:
    """Count the window's samples under the Epanechnikov kernel.

    A sample adds at most 2**15, and a window has fewer than 2**13, so the total stays below 2**28.
    """
    _fill_profile(histogram.profile_x_q15, window.x, tables)
    _fill_profile(histogram.profile_y_q15, window.y, tables)
    _clear(histogram)
    used = total_q15 = 0
    for j in range(window.y.count):
        bins = window.bins[window.y.skip + j, window.x.skip :]
        fall_q15 = ONE_Q15 - histogram.profile_y_q15[j]
        for i in range(window.x.count):
            weight_q15 = histogram.profile_x_q15[i] - fall_q15
            if weight_q15 > 0:
                used = _add(histogram, used, bins[i], weight_q15)
                total_q15 += weight_q15
    histogram.used, histogram.total_q15 = used, total_q15


@kernel
def count_surround(histogram: Scratch, window: Scratch) -> None:
    """Count the window's samples that lie outside the box, all alike."""
    _clear(histogram)
    used = total_q15 = 0
    for j in range(window.y.count):
        bins = window.bins[window.y.skip + j, window.x.skip :]
        for i in range(window.x.count):
            if max(abs(window.x.offsets_q16[i]), abs(window.y.offsets_q16[j])) > ONE_Q16:
                used = _add(histogram, used, bins[i], ONE_Q15)
                total_q15 += ONE_Q15
    histogram.used, histogram.total_q15 = used, total_q15


@kernel
def similarity_q15(model_root_q15: Array, histogram: Scratch, tables: Tables) -> int:
    """The Bhattacharyya coefficient ρ of a model and a counted histogram; 0 if that is empty."""
    sum_q23 = 0
    for bin in histogram.used_bins[: histogram.used]:
        sum_q23 += model_root_q15[bin] * root_q8(histogram.counts_q15[bin], tables.inverse_root_q29)
    return divide_round(sum_q23, root_q8(histogram.total_q15, tables.inverse_root_q29))


@kernel
def overlap_q15(first_root_q15: Array, second_root_q15: Array) -> int:
    """ρ of two models. Both have unit length, so the Q30 sum stays below 2**31."""
    sum_q30 = np.uint32(0)
    for bin in range(BINS):
        sum_q30 = np.uint32(sum_q30 + np.uint32(first_root_q15[bin]) * np.uint32(second_root_q15[bin]))
    return shift_round(wide(sum_q30), 15)


@kernel
def absorb(model_root_q15: Array, histogram: Scratch, share_q15: int, tables: Tables) -> None:
    """Blend a counted histogram's shares into a model's. An empty one changes nothing."""
    if histogram.total_q15 == 0:
        return
    per_count_q60 = divide_round(1 << 60, histogram.total_q15)
    for first in range(0, BINS, BLOCK):
        if is_filled(model_root_q15, first) or is_filled(histogram.counts_q15, first):
            for bin in range(first, first + BLOCK):
                root_q15, count_q15 = wide(model_root_q15[bin]), histogram.counts_q15[bin]
                if root_q15 | count_q15:
                    mixed_q30 = blend(root_q15 * root_q15, shift_round(count_q15 * per_count_q60, 30), share_q15)
                    model_root_q15[bin] = shift_round(root_q8(mixed_q30, tables.inverse_root_q29), 8)


@kernel
def _fill_profile(profile_q15: Array, axis: Struct, tables: Tables) -> None:
    for i in range(axis.count):
        profile_q15[i] = interpolate(tables.epanechnikov_q15, min(abs(axis.offsets_q16[i]), ONE_Q16) << 8)


@kernel
def _clear(histogram: Scratch) -> None:
    for bin in histogram.used_bins[: histogram.used]:
        histogram.counts_q15[bin] = 0


@kernel
def _add(histogram: Scratch, used: int, bin: int, weight_q15: int) -> int:
    """Returns the new length of the list. Writing to it every time spares a branch that cannot be predicted."""
    count_q15 = histogram.counts_q15[bin]
    histogram.counts_q15[bin] = count_q15 + weight_q15
    histogram.used_bins[np.uint64(used)] = bin
    return used + (count_q15 == 0)
