"""A window as cells of 16 channels: 8 signed gradient directions, 4 unsigned, edge strength, Y, U and V."""

import numpy as np

from edge_tracker.core.arithmetic import clamp, divide_round, divide_up, shift_round, shift_round_up
from edge_tracker.core.bins import colour_bin
from edge_tracker.core.fused.gradients import BORDER, EDGE, GRADIENT_WORK, normalise, pool
from edge_tracker.core.fused.grid import CHANNELS, MOST_CELLS, MOST_SIDE, Grid
from edge_tracker.core.fused.resampling import RESAMPLER, resample, resample_chroma
from edge_tracker.core.fused.rows import ROW
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, Lanes, convert, load, load_apart, store, store_by_turns, zeros
from edge_tracker.core.pixels import Y
from edge_tracker.core.records import Array, Place, Scratch, fixed, record_type
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import CELL

LUMA_BITS, CHROMA_BITS = 3, 6
CHROMA_GAIN_Q4 = fixed(tuning.CHROMA_GAIN, 4)
LUMA = EDGE + 1  # This is its channel, and those of U and V follow.
COLOUR_RANGE_Q10 = 1 << 9
LARGEST_FEATURE_Q10 = 1 << 10  # This holds with or without the window's mean taken off.
HALF_ROW = 2 * MOST_SIDE + 2 * LANES  # a row of colour samples, with room for whole lanes past its end

_FEATURES = np.int16, (MOST_CELLS + 2 * LANES) * CHANNELS
CELLS = record_type(
    columns=np.int64,
    rows=np.int64,
    features_q10=_FEATURES,  # row by row, then cell by cell
    bins=(np.uint16, (2 * MOST_SIDE, HALF_ROW)),  # Each cell has 2 x 2 colour bins.
)
CELL_WORK = record_type(
    resampler=RESAMPLER,
    gradients=GRADIENT_WORK,
    luma_q3=(np.int16, (CELL * MOST_SIDE + 2 * BORDER, ROW)),
    colours_q6=(np.int16, (3, 2 * MOST_SIDE, HALF_ROW)),
    shuffled_q10=_FEATURES,
)


@kernel
def observe(cells: Scratch, work: Scratch, planes: Planes, place: Place, grid: Grid, margin: int) -> None:
    """Describe the place, divided by the grid, and this many cells beyond each of its sides."""
    columns, rows = grid[0] + 2 * margin, grid[1] + 2 * margin
    cells.columns, cells.rows = columns, rows
    _sample(work, planes, place, grid, columns, rows)
    pitch = (divide_up(columns * rows, LANES) + 1) * LANES
    pool(work.gradients, work.luma_q3, columns, rows)
    normalise(work.gradients, columns, rows, cells.features_q10, pitch)
    _fill_colours(cells, work, pitch)
    for _ in range(2):  # four perfect shuffles turn 16 runs of cells into cells of 16 channels
        shuffle(cells.features_q10, work.shuffled_q10, CHANNELS * pitch)
        shuffle(work.shuffled_q10, cells.features_q10, CHANNELS * pitch)


@kernel
def take_off_mean(features: Array, count: int) -> None:
    """Centre each channel of this many cells."""
    totals = zeros(np.int32)
    for i in range(0, count * CHANNELS, CHANNELS):
        totals += convert(load(features, i), np.int32)
    means = convert(shift_round(convert(totals, np.int64) * divide_round(1 << 32, count), 32), np.int16)
    for i in range(0, count * CHANNELS, CHANNELS):
        store(features, i, load(features, i) - means)


@kernel
def middle_row(cells: Scratch, grid: Grid, row: int) -> int:
    """Where in `features_q10` this row of a grid in the middle of the cells begins."""
    margin = (cells.columns - grid[0]) >> 1
    return ((row + margin) * cells.columns + margin) * CHANNELS


@kernel
def _sample(work: Scratch, planes: Planes, place: Place, grid: Grid, columns: int, rows: int) -> None:
    pitch_x_q24, pitch_y_q24 = divide_round(place[2] << 8, CELL * grid[0]), divide_round(place[3] << 8, CELL * grid[1])
    across = planes.width, place[0] << 8, pitch_x_q24, CELL * columns + 2 * BORDER
    down = planes.height, place[1] << 8, pitch_y_q24, CELL * rows + 2 * BORDER
    resample(work.resampler, planes, Y, across, down, LUMA_BITS, work.luma_q3[None])
    across = planes.width, place[0] << 8, pitch_x_q24, CELL * columns
    down = planes.height, place[1] << 8, pitch_y_q24, CELL * rows
    resample_chroma(work.resampler, planes, across, down, CHROMA_BITS, work.colours_q6[1:])


@kernel
def _fill_colours(cells: Scratch, work: Scratch, pitch: int) -> None:
    """The colour bins, and the channels Y, U and V: about the middle of their range, in units of 256 levels."""
    y_q6, u_q6, v_q6 = work.colours_q6[0], work.colours_q6[1], work.colours_q6[2]
    for j in range(2 * cells.rows):
        for i in range(0, 2 * cells.columns, LANES):
            luma_q6 = sum_of_four(work.luma_q3, 2 * j + BORDER, 2 * i + BORDER) << 1
            store(y_q6[j], i, luma_q6)
            u, v = shift_round_up(load(u_q6[j], i), 6), shift_round_up(load(v_q6[j], i), 6)
            store(cells.bins[j], i, colour_bin(shift_round_up(luma_q6, 6), u, v))
    for channel in range(3):
        gain_q4 = CHROMA_GAIN_Q4 if channel else 1 << 4
        for j in range(cells.rows):
            for i in range(0, cells.columns, LANES):
                sum_q8 = convert(sum_of_four(work.colours_q6[channel], 2 * j, 2 * i), np.uint16)
                centred_q10 = shift_round((convert(sum_q8, np.int32) - (128 << 8)) * gain_q4, 10)
                at = (LUMA + channel) * pitch + j * cells.columns + i
                store(cells.features_q10, at, clamp(centred_q10, -COLOUR_RANGE_Q10, COLOUR_RANGE_Q10))


@kernel
def sum_of_four(samples: Array, row: int, column: int) -> Lanes:
    (a, b), (c, d) = load_apart(samples[row], column, 2), load_apart(samples[row + 1], column, 2)
    return a + b + c + d


@kernel
def shuffle(source: Array, shuffled: Array, count: int) -> None:
    for i in range(0, count >> 1, LANES):
        store_by_turns(shuffled, 2 * i, load(source, i), load(source, (count >> 1) + i))
