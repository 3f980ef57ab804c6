"""The running mean of the target's own cells, which later views are compared with."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, root_q8, times
from edge_tracker.core.fused.cells import LARGEST_FEATURE_Q10, LUMA, middle_row, take_off_mean
from edge_tracker.core.fused.grid import CHANNELS, MOST_TAPS, MOST_TARGET_CELLS, Grid
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import convert, load, store, total, zeros
from edge_tracker.core.records import Array, Field, Scratch, Tables, fixed
from edge_tracker.parameters import tuning

REST_NOISE_Q16 = fixed(tuning.REST_NOISE, 16)
REST_CHANGE_Q16 = fixed(tuning.REST_CHANGE, 16)

MEAN_FEATURES = Field(np.int16, -LARGEST_FEATURE_Q10 << 4, LARGEST_FEATURE_Q10 << 4, (MOST_TAPS,))
LAST_COLOURS = MEAN_FEATURES._replace(shape=(MOST_TARGET_CELLS, CHANNELS - LUMA))


@kernel
def extract(features_q14: Array, cells: Scratch, grid: Grid) -> None:
    """Copy the middle of some cells, with each channel's mean taken off."""
    length = grid[0] * CHANNELS
    for row in range(grid[1]):
        first = middle_row(cells, grid, row)
        for i in range(0, length, CHANNELS):
            store(features_q14, row * length + i, load(cells.features_q10, first + i) << 4)
    take_off_mean(features_q14, grid[0] * grid[1])


@kernel
def update(mean_q14: Array, view_q14: Array, grid: Grid, share_q15: int) -> None:
    """The share is below 1, so that a difference times it fits 31 bits."""
    for i in range(0, grid[0] * grid[1] * CHANNELS, CHANNELS):
        old_q14, new_q14 = convert(load(mean_q14, i), np.int32), convert(load(view_q14, i), np.int32)
        store(mean_q14, i, blend(old_q14, new_q14, share_q15))


@kernel
def likeness_q16(tables: Tables, first_q14: Array, second_q14: Array, grid: Grid) -> int:
    """The correlation coefficient of two sets of cells. Each sum of products stays below 2**39."""
    both = first = second = zeros(np.int64)
    for i in range(0, grid[0] * grid[1] * CHANNELS, CHANNELS):
        a, b = convert(load(first_q14, i), np.int32), convert(load(second_q14, i), np.int32)
        both += convert(a * b, np.int64)
        first += convert(a * a, np.int64)
        second += convert(b * b, np.int64)
    roots_q29 = tables.inverse_root_q29
    lengths_q8 = root_q8(total(first) >> 8, roots_q29) * root_q8(total(second) >> 8, roots_q29)
    return clamp(divide_round(total(both) << 24, lengths_q8), -ONE_Q16, ONE_Q16)


@kernel
def keep_colours(last_colours_q14: Array, view_q14: Array, grid: Grid) -> None:
    for cell in range(grid[0] * grid[1]):
        for channel in range(CHANNELS - LUMA):
            last_colours_q14[cell, channel] = view_q14[cell * CHANNELS + LUMA + channel]


@kernel
def is_unchanged(view_q14: Array, mean_q14: Array, last_colours_q14: Array, grid: Grid) -> bool:
    """Whether the view's colours differ from their mean by little more than they do from frame to frame."""
    change = noise = energy = 0
    for cell in range(grid[0] * grid[1]):
        for i in range(cell * CHANNELS + LUMA, (cell + 1) * CHANNELS):
            change += (view_q14[i] - mean_q14[i]) ** 2
            noise += (view_q14[i] - last_colours_q14[cell, i - cell * CHANNELS - LUMA]) ** 2
            energy += mean_q14[i] ** 2
    return change <= times(noise, REST_NOISE_Q16) + times(energy, REST_CHANGE_Q16)
