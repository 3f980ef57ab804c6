"""The colour model: how much likelier each colour is on the target than around it."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, divide_round, root_q8, shift_round, shift_round_up
from edge_tracker.core.bins import BINS
from edge_tracker.core.fused.cells import HALF_ROW
from edge_tracker.core.fused.grid import MOST_SIDE, MOST_TARGET_CELLS, POSITIONS, Grid
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, add_products, all_bits, convert, load, no_sums, store, total, zeros
from edge_tracker.core.records import Array, Field, Layout, Model, Scratch, Tables, fixed, record_type
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import REACH, WIDEST

RARE_COLOUR_Q24 = fixed(tuning.RARE_COLOUR, 24)

COLOURS: Layout = {
    "inside_q24": Field(np.int32, 0, 1 << 24, (BINS,)),
    "outside_q24": Field(np.int32, 0, 1 << 24, (BINS,)),
    "weights_q12": Field(np.int16, 0, 1 << 12, (BINS,)),
}
WEIGHTS = np.int16, (2 * MOST_SIDE, HALF_ROW)  # Each colour sample has one, and zeros follow each row.
COLOUR_WORK = record_type(
    profile_q10=(np.int16, (2, 2 * WIDEST + LANES)),  # 1 - x² across and down the grid, and 0 beyond the target
    profile_sum_q10=(np.int64, 2),
    column_sums_q10=(np.int16, HALF_ROW),
    counts_q10=(np.int32, BINS),  # These counts and the next are all 0 between calls.
    around=(np.int32, BINS),
    used_bins=(np.uint16, 4 * MOST_TARGET_CELLS),
)


@kernel
def fill_profiles(work: Scratch, grid: Grid, padding_q16: int) -> None:
    for axis in range(2):
        samples, total_q10 = 2 * grid[axis], 0
        for i in range(samples):
            offset_q16 = divide_round((2 * i + 1 - samples) * padding_q16, samples)
            work.profile_q10[axis, i] = max(1024 - shift_round(offset_q16 * offset_q16, 22), 0)
            total_q10 += work.profile_q10[axis, i]
        store(work.profile_q10[axis], samples, zeros(np.int16))
        work.profile_sum_q10[axis] = total_q10


@kernel
def weigh(colours: Model, window: Scratch, weights_q12: Array) -> int:
    """Look up the weight of each colour sample. Returns their mean, in Q16."""
    width, totals_q12 = 2 * window.columns, zeros(np.int32)
    for j in range(2 * window.rows):
        bins, row_q12 = window.bins[j], weights_q12[j]
        for i in range(width):
            row_q12[i] = colours.weights_q12[bins[i]]
        store(row_q12, width, zeros(np.int16))
        for i in range(0, width, LANES):
            totals_q12 += convert(load(row_q12, i), np.int32)
    return divide_round(total(totals_q12) << 4, width * 2 * window.rows)


@kernel
def smooth(work: Scratch, weights_q12: Array, grid: Grid, response_q16: Array) -> None:
    """The weights' mean under the profiles, at each position in a window.

    A profile sums to less than 2**15, so a column's sum fits 15 bits in Q10, and the sum of those fits 30.
    """
    scale_q32 = divide_round(1 << 48, work.profile_sum_q10[0] * work.profile_sum_q10[1])
    for y in range(POSITIONS):
        for i in range(0, 2 * (grid[0] + 2 * REACH), LANES):
            sums_q22 = zeros(np.int32)
            for j in range(2 * grid[1]):
                sums_q22 += convert(load(weights_q12[2 * y + j], i), np.int32) * work.profile_q10[1, j]
            store(work.column_sums_q10, i, shift_round_up(sums_q22, 12))
        for x in range(POSITIONS):
            sums_q20 = no_sums()
            for i in range(0, 2 * grid[0], LANES):
                sums_q20 = add_products(sums_q20, load(work.profile_q10[0], i), load(work.column_sums_q10, 2 * x + i))
            response_q16[y * POSITIONS + x] = shift_round(total(sums_q20) * scale_q32, 32)


@kernel
def similarity_q16(work: Scratch, tables: Tables, colours: Model, cells: Scratch, grid: Grid) -> int:
    """ρ of the model and the colours in the middle of some cells."""
    used, total_q10 = _count_target(work, cells, grid)
    per_count_q40, sum_q23 = divide_round(1 << 40, total_q10), 0
    for bin in work.used_bins[:used]:
        share_q24 = shift_round(work.counts_q10[bin] * per_count_q40, 16)
        sum_q23 += _root_of_product_q23(tables, share_q24, colours.inside_q24[bin])
        work.counts_q10[bin] = 0
    return min(shift_round(sum_q23, 7), ONE_Q16)


@kernel
def surround_similarity_q15(tables: Tables, colours: Model) -> int:
    sum_q23 = 0
    for bin in range(BINS):
        sum_q23 += _root_of_product_q23(tables, colours.outside_q24[bin], colours.inside_q24[bin])
    return shift_round(sum_q23, 8)


@kernel
def distinctness_q16(colours: Model) -> int:
    """The mean weight of the target's colours, which is 1 if its surround has none of them. The sum fits 31 bits."""
    sums_q30 = zeros(np.int32)
    for first in range(0, BINS, LANES):
        weights_q12 = convert(load(colours.weights_q12, first), np.int32)
        sums_q30 += shift_round_up(load(colours.inside_q24, first), 6) * weights_q12
    return shift_round(total(sums_q30), 14)


@kernel
def surround_match_q16(work: Scratch, tables: Tables, colours: Model, view: Scratch, grid: Grid) -> int:
    """ρ of the model's surround and the view's."""
    per_count_q40, sum_q23 = divide_round(1 << 40, _count_surround(work, view, grid)), 0
    for bin in range(BINS):
        if work.around[bin]:
            share_q24 = shift_round(work.around[bin] * per_count_q40, 16)
            sum_q23 += _root_of_product_q23(tables, share_q24, colours.outside_q24[bin])
            work.around[bin] = 0
    return shift_round(sum_q23, 7)


@kernel
def learn_colours(work: Scratch, colours: Model, view: Scratch, grid: Grid, inside_q15: int, outside_q15: int) -> None:
    """Blend in the colours on the target, from the view's patch, and those in its window outside the target's box."""
    _, inside_q10 = _count_target(work, view.patch, grid)
    outside = _count_surround(work, view, grid)
    per_inside_q39 = divide_round(inside_q15 << 24, inside_q10)
    per_outside_q39 = divide_round(outside_q15 << 24, outside)
    for first in range(0, BINS, LANES):
        seen = load(work.counts_q10, first) | load(work.around, first)
        if all_bits(seen | load(colours.inside_q24, first) | load(colours.outside_q24, first)):
            _absorb(colours.inside_q24, work.counts_q10, first, inside_q15, per_inside_q39)
            _absorb(colours.outside_q24, work.around, first, outside_q15, per_outside_q39)
            for bin in range(first, first + LANES):
                inside_q24 = colours.inside_q24[bin]
                both_q24 = inside_q24 + colours.outside_q24[bin] + RARE_COLOUR_Q24
                colours.weights_q12[bin] = divide_round(inside_q24 << 12, both_q24) if inside_q24 else 0


@kernel
def _root_of_product_q23(tables: Tables, first_q24: int, second_q24: int) -> int:
    return root_q8(shift_round(first_q24 * second_q24, 18), tables.inverse_root_q29)


@kernel
def _count_target(work: Scratch, cells: Scratch, grid: Grid) -> tuple[int, int]:
    """Count the middle under the Epanechnikov kernel. Returns how many bins `used_bins` lists, and the total."""
    left, top = cells.columns - grid[0], cells.rows - grid[1]
    used = total_q10 = 0
    for j in range(2 * grid[1]):
        bins, fall_q10 = cells.bins[top + j, left:], 1024 - work.profile_q10[1, j]
        for i in range(2 * grid[0]):
            weight_q10 = work.profile_q10[0, i] - fall_q10
            if weight_q10 > 0:
                work.used_bins[np.uint64(used)] = bins[i]
                used += work.counts_q10[bins[i]] == 0
                work.counts_q10[bins[i]] += weight_q10
                total_q10 += weight_q10
    return used, total_q10


@kernel
def _count_surround(work: Scratch, view: Scratch, grid: Grid) -> int:
    """Count one sample a cell. Returns the total."""
    window, count = view.window, 0
    left, top = shift_round(view.peak_q16[0], 15) + 2 * REACH, shift_round(view.peak_q16[1], 15) + 2 * REACH
    for j in range(0, 2 * window.rows, 2):
        beside = 0 <= j - top < 2 * grid[1] and work.profile_q10[1, j - top] > 0
        for i in range(0, 2 * window.columns, 2):
            if not (beside and 0 <= i - left < 2 * grid[0] and work.profile_q10[0, i - left] > 0):
                work.around[window.bins[j, i]] += 1
                count += 1
    return count


@kernel
def _absorb(shares_q24: Array, counts: Array, first: int, share_q15: int, per_count_q39: int) -> None:
    """Blend one lane of counts into a histogram, and clear them."""
    kept_q39 = convert(load(shares_q24, first), np.int64) * (ONE_Q15 - share_q15)
    mixed_q24 = shift_round_up(kept_q39 + convert(load(counts, first), np.int64) * per_count_q39, 15)
    store(shares_q24, first, min(mixed_q24, 1 << 24))
    store(counts, first, zeros(np.int32))
