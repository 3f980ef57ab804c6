"""The peak of a response, to a fraction of a cell, by Gaussian mean shift."""

from edge_tracker.core.arithmetic import divide_round, shift_round, times
from edge_tracker.core.fused.grid import POSITIONS, Offset, bell_q15
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Tables, fixed
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import PEAK_RADIUS, PEAK_ROUNDS, PEAKS_APART, REACH

PEAK_FLOOR_Q15 = fixed(tuning.PEAK_FLOOR, 15)
SHARPNESS_Q16 = fixed(1 / tuning.PEAK_SIGMA, 16)


@kernel
def highest(response_q16: Array) -> int:
    """The first of the highest positions, unless the middle is as high."""
    best = POSITIONS * POSITIONS // 2
    best_q16 = response_q16[best]
    for i in range(POSITIONS * POSITIONS):
        if response_q16[i] > best_q16:
            best, best_q16 = i, response_q16[i]
    return best


@kernel
def runner_up(response_q16: Array, peak: int) -> int:
    """The first of the highest positions that are not close to the peak."""
    row, column, best, best_q16 = peak // POSITIONS, peak % POSITIONS, 0, -1 << 31
    for j in range(POSITIONS):
        for i in range(POSITIONS):
            if response_q16[j * POSITIONS + i] > best_q16 and (j - row) ** 2 + (i - column) ** 2 >= PEAKS_APART**2:
                best, best_q16 = j * POSITIONS + i, response_q16[j * POSITIONS + i]
    return best


@kernel
def is_peak(response_q16: Array, position: int) -> bool:
    """Whether no neighbour is higher."""
    row, column = divmod(position, POSITIONS)
    for j in range(max(row - 1, 0), min(row + 2, POSITIONS)):
        for i in range(max(column - 1, 0), min(column + 2, POSITIONS)):
            if response_q16[j * POSITIONS + i] > response_q16[position]:
                return False
    return True


@kernel
def climb_q16(tables: Tables, response_q16: Array, start: int) -> Offset:
    """From a position to the peak beside it. Weights are heights above a floor."""
    row, column = start // POSITIONS, start % POSITIONS
    rows = range(max(row - PEAK_RADIUS, 0), min(row + PEAK_RADIUS + 1, POSITIONS))
    columns = range(max(column - PEAK_RADIUS, 0), min(column + PEAK_RADIUS + 1, POSITIONS))
    lowest_q16 = response_q16[start]
    for j in rows:
        for i in columns:
            lowest_q16 = min(lowest_q16, response_q16[j * POSITIONS + i])
    floor_q16 = shift_round((response_q16[start] + max(lowest_q16, 0)) * PEAK_FLOOR_Q15, 15)
    x_q16, y_q16 = column << 16, row << 16
    for _ in range(PEAK_ROUNDS):
        mass = right = down = 0
        for j in rows:
            row_bell_q15 = bell_q15(tables, times((j << 16) - y_q16, SHARPNESS_Q16))
            for i in columns:
                column_bell_q15 = bell_q15(tables, times((i << 16) - x_q16, SHARPNESS_Q16))
                height_q16 = max(response_q16[j * POSITIONS + i] - floor_q16, 0)
                weight = shift_round(height_q16 * row_bell_q15 * column_bell_q15, 22)
                mass, right, down = mass + weight, right + weight * (i - column), down + weight * (j - row)
        x_q16, y_q16 = (column << 16) + divide_round(right << 16, mass), (row << 16) + divide_round(down << 16, mass)
    return x_q16 - (REACH << 16), y_q16 - (REACH << 16)
