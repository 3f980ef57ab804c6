"""The grid of cells that a target covers, and the limits that it sets on every buffer."""

from typing import TypeAlias

from edge_tracker.core.arithmetic import clamp, divide_round, interpolate
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES
from edge_tracker.core.records import Tables
from edge_tracker.parameters.tuning import NARROWEST, REACH, TARGET_CELLS, WIDEST

CHANNELS = LANES
POSITIONS = 2 * REACH + 1

MOST_TARGET_CELLS = 18 * 6
MOST_TAPS = MOST_TARGET_CELLS * CHANNELS
MOST_SIDE = WIDEST + 2 * REACH  # cells across a window
MOST_CELLS = MOST_SIDE * (NARROWEST + 2 * REACH)

Grid: TypeAlias = tuple[int, int]  # columns and rows
Offset: TypeAlias = tuple[int, int]  # Q16 cells right of and below a window's middle


@kernel
def grid_of(columns: int) -> Grid:
    return columns, divide_round(TARGET_CELLS, columns)


def columns_for(width_q16: int, height_q16: int) -> int:
    """The number that makes the cells most nearly square."""
    columns = NARROWEST
    while columns < WIDEST and (2 * columns + 1) ** 2 * height_q16 < 4 * TARGET_CELLS * width_q16:
        columns += 1
    return columns


@kernel
def bell_q15(tables: Tables, sigmas_q16: int) -> int:
    """exp(-x² / 2), which is 0 from 5 sigmas on."""
    return interpolate(tables.bell_q15, clamp(abs(sigmas_q16), 0, 5 << 16) << 6)
