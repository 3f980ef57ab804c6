"""One round of mean shift on Bhattacharyya weights (Comaniciu, Ramesh and Meer), with Ning's background correction."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, bit_length, divide_round, inverse_root_q40, root_q8, shift_round, wide
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import BLOCK, is_filled
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Model, Scratch, Tables

RIM_BITS = 12  # Samples fade out where the Q15 kernel is below 2**12, so that none enters the ellipse with a jolt.


@kernel
def correct_for_background(corrected_root_q15: Array, appearance: Model, tables: Tables) -> None:
    """Scale each bin of the model by (least share in the surround) / (its own share there), and normalise."""
    model_root_q15, surround_root_q15 = appearance.model_root_q15, appearance.surround_root_q15
    least_less_one = np.uint16(0xFFFF)
    for bin in range(BINS):  # An empty bin wraps round to the largest value.
        least_less_one = min(least_less_one, np.uint16(surround_root_q15[bin] - 1))
    least_q15, sum_q46 = wide(least_less_one) + 1, 0
    for bin in range(BINS):
        corrected_root_q15[bin] = 0
    for first in range(0, BINS, BLOCK):
        if is_filled(model_root_q15, first):
            for bin in range(first, first + BLOCK):
                root_q23 = wide(model_root_q15[bin]) << 8
                if surround_root_q15[bin]:
                    root_q23 = divide_round(root_q23 * least_q15, surround_root_q15[bin])
                corrected_root_q15[bin] = root_q23  # It stays in Q23 until it is normalised.
                sum_q46 += root_q23 * root_q23
    spare = max(31 - (bit_length(sum_q46) + 1) // 2, 0)  # The root is taken of the sum's leading bits.
    length = root_q8(shift_round(sum_q46 << (2 * spare), 32), tables.inverse_root_q29)
    scale_q24 = divide_round(1 << (31 + spare), length)
    for first in range(0, BINS, BLOCK):
        if is_filled(model_root_q15, first):
            for bin in range(first, first + BLOCK):
                corrected_root_q15[bin] = min(shift_round(corrected_root_q15[bin] * scale_q24, 24), ONE_Q15)


@kernel
def weigh_bins(view: Scratch, model_root_q15: Array, tables: Tables) -> int:
    """Set each counted bin's weight, √(model / candidate), and return the Q15 ρ of the two.

    The total is below 2**28, so a weight is below 2**14.
    """
    histogram = view.histogram
    total_root_q8 = root_q8(histogram.total_q15, tables.inverse_root_q29)
    sum_q23 = 0
    for bin in histogram.used_bins[: histogram.used]:
        count_q15 = histogram.counts_q15[bin]
        ratio_q35 = shift_round(model_root_q15[bin] * inverse_root_q40(count_q15, tables.inverse_root_q29), 20)
        sum_q23 += shift_round(ratio_q35 * count_q15, 12)
        view.weights_q12[bin] = shift_round(ratio_q35 * total_root_q8, 31)
    return divide_round(sum_q23, total_root_q8)


@kernel
def pull(view: Scratch) -> tuple[int, int, int]:
    """The sum of the weights inside the ellipse, in Q12, and their moments in x and y, in Q28 half-sizes.

    A row adds up fewer than 2**7 products of a 26-bit weight, a 12-bit rim and a 16-bit offset.
    """
    window, histogram = view.window, view.histogram
    mass_q24 = moment_x_q28 = moment_y_q28 = 0
    for j in range(window.y.count):
        bins = window.bins[window.y.skip + j, window.x.skip :]
        fall_q15 = ONE_Q15 - histogram.profile_y_q15[j]
        row_q24 = row_moment_q40 = 0
        for i in range(window.x.count):
            weight_q24 = min(max(histogram.profile_x_q15[i] - fall_q15, 0), 1 << RIM_BITS) * view.weights_q12[bins[i]]
            row_q24 += weight_q24
            row_moment_q40 += weight_q24 * window.x.offsets_q16[i]
        mass_q24 += row_q24
        moment_x_q28 += shift_round(row_moment_q40, 12)
        moment_y_q28 += shift_round(row_q24 * window.y.offsets_q16[j], 12)
    return shift_round(mass_q24, 12), moment_x_q28, moment_y_q28
