"""Learning the template: a ridge regression from a window's cells to a narrow peak on the target, a step at a time."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, shift_round, times
from edge_tracker.core.fused.grid import CHANNELS, MOST_TAPS, MOST_TARGET_CELLS, POSITIONS, Grid, bell_q15
from edge_tracker.core.fused.template import LARGEST_TAP_Q20, NARROWED, dot, narrow
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, convert, load, store, total, zeros
from edge_tracker.core.records import Array, Model, Scratch, Tables, fixed, record_type
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import REACH

WANTED_SHARPNESS_Q16 = fixed(tuning.WANTED_SHARPNESS, 16)
LOW_ENOUGH_Q16 = fixed(tuning.LOW_ENOUGH, 16)
RIDGE_Q8 = fixed(tuning.RIDGE, 8)
RIDGE_RISE_Q8 = fixed(tuning.RIDGE_RISE, 8)
SLOW_RATE_Q15 = fixed(tuning.SLOW_RATE, 15)
SLOW_PULL_Q15 = fixed(tuning.SLOW_PULL, 15)
RIDGE_REACH_Q8 = fixed(tuning.RIDGE_REACH, 8)

DESCENT_WORK = record_type(
    peak_q15=(np.int32, (2, POSITIONS)),
    errors_q16=(np.int32, POSITIONS * POSITIONS + LANES),
    wrong_at=(np.uint16, POSITIONS * POSITIONS),  # where the features under each error begin
    ridge_q8=(np.int32, MOST_TARGET_CELLS),
    slope_q20=(np.int32, MOST_TAPS),
    narrowed=NARROWED,
)


@kernel
def descend(work: Scratch, tables: Tables, model: Model, view: Scratch, grid: Grid, share_q15: int) -> None:
    """Take a share of the best step down the error's slope, given a view's response and where its peak belongs."""
    template_q20 = model.template_q20
    _fill_ridge(work, grid, model.padding_q16)
    wrong = _list_errors(work, tables, view)
    _fill_slope(work, template_q20, view.window, grid, wrong)
    step_q24 = np.int32(shift_round(_best_step_q24(work, view.window, grid, wrong) * share_q15, 15))
    for i in range(0, grid[0] * grid[1] * CHANNELS, CHANNELS):
        change_q20 = shift_round(convert(load(work.slope_q20, i), np.int64) * step_q24, 24)
        tap_q20 = convert(load(template_q20, i), np.int64) + change_q20
        store(template_q20, i, clamp(tap_q20, -LARGEST_TAP_Q20, LARGEST_TAP_Q20))


@kernel
def settle(model: Model, grid: Grid) -> None:
    """Draw the template and its long-term mean towards each other, so that what lasts outweighs what passes."""
    for i in range(0, grid[0] * grid[1] * CHANNELS, CHANNELS):
        tap_q20, slow_q20 = convert(load(model.template_q20, i), np.int64), convert(load(model.slow_q20, i), np.int64)
        store(model.slow_q20, i, blend(slow_q20, tap_q20, SLOW_RATE_Q15))
        store(model.template_q20, i, blend(tap_q20, slow_q20, SLOW_PULL_Q15))


@kernel
def _fill_ridge(work: Scratch, grid: Grid, padding_q16: int) -> None:
    columns, rows = grid
    pitch_x_q16, pitch_y_q16 = divide_round(padding_q16, columns), divide_round(padding_q16, rows)
    for j in range(rows):
        for i in range(columns):
            right_q16, down_q16 = (2 * i + 1 - columns) * pitch_x_q16, (2 * j + 1 - rows) * pitch_y_q16
            distance_q16 = min(times(right_q16, right_q16) + times(down_q16, down_q16), RIDGE_REACH_Q8 << 8)
            work.ridge_q8[j * columns + i] = RIDGE_Q8 + times(RIDGE_RISE_Q8, distance_q16)


@kernel
def _list_errors(work: Scratch, tables: Tables, view: Scratch) -> int:
    """List the positions whose response is wrong, which are few. Returns their number."""
    for axis in range(2):
        for i in range(POSITIONS):
            sigmas_q16 = times(((i - REACH) << 16) - view.peak_q16[axis], WANTED_SHARPNESS_Q16)
            work.peak_q15[axis, i] = bell_q15(tables, sigmas_q16)
    wrong = 0
    for j in range(POSITIONS):
        for i in range(POSITIONS):
            wanted_q16 = max(shift_round(work.peak_q15[0, i] * work.peak_q15[1, j], 14), LOW_ENOUGH_Q16)
            got_q16 = max(view.structure_q16[j * POSITIONS + i], LOW_ENOUGH_Q16)
            if max(wanted_q16, got_q16) > LOW_ENOUGH_Q16:
                work.errors_q16[wrong] = clamp(wanted_q16 - got_q16, -ONE_Q16, ONE_Q16)
                work.wrong_at[wrong] = (j * view.window.columns + i) * CHANNELS
                wrong += 1
    store(work.errors_q16, wrong, zeros(np.int32))
    return wrong


@kernel
def _fill_slope(work: Scratch, template_q20: Array, window: Scratch, grid: Grid, wrong: int) -> None:
    """The features under each wrong position times its error, less each tap times its ridge."""
    errors = work.narrowed
    narrow(errors, work.errors_q16, wrong)
    for row in range(grid[1]):
        for column in range(grid[0]):
            cell, offset, sums = row * grid[0] + column, (row * window.columns + column) * CHANNELS, zeros(np.int32)
            for listed in range(wrong):
                features_q10 = load(window.features_q10, work.wrong_at[listed] + offset)
                sums += convert(features_q10, np.int32) * errors.values[listed]
            penalty_q28 = convert(load(template_q20, cell * CHANNELS), np.int64) * work.ridge_q8[cell]
            slope_q28 = (convert(sums, np.int64) << (errors.dropped_bits + 2)) - penalty_q28
            store(work.slope_q20, cell * CHANNELS, shift_round(slope_q28, 8))


@kernel
def _best_step_q24(work: Scratch, window: Scratch, grid: Grid, wrong: int) -> int:
    """|slope|² / (|its response|² + its penalty), which the slope's scale does not affect."""
    slope = work.narrowed
    narrow(slope, work.slope_q20, grid[0] * grid[1] * CHANNELS)
    squares = cost_q8 = 0
    for cell in range(grid[0] * grid[1]):
        taps = convert(load(slope.values, cell * CHANNELS), np.int32)
        square = total(convert(taps * taps, np.int64))
        squares, cost_q8 = squares + square, cost_q8 + square * work.ridge_q8[cell]
    for listed in range(wrong):
        change_q4 = shift_round(dot(slope, window, grid, work.wrong_at[listed]), 6)
        cost_q8 += change_q4 * change_q4
    return divide_round(squares << 24, shift_round(cost_q8, 8))
