"""The grid of cells that a target covers."""

import numpy as np

from edge_tracker.parameters.tuning import NARROWEST, REACH, TARGET_CELLS, WIDEST
from edge_tracker.reference.target import Floats, Indices

CHANNELS = 16
SHIFTS = np.arange(-REACH, REACH + 1)  # of the positions in a window, in cells from its middle


def grid_of(columns: int) -> Indices:
    """Columns and rows."""
    return np.array([columns, int(TARGET_CELLS / columns + 0.5)])


def columns_for(size: Floats) -> int:
    """The number that makes the cells most nearly square."""
    return int(np.clip(np.ceil(np.sqrt(TARGET_CELLS * size[0] / size[1]) - 0.5), NARROWEST, WIDEST))


def centred(count: int) -> Floats:
    """Each sample's distance from the middle of a run."""
    return np.arange(count, dtype=float) - (count - 1) / 2


def bell(sigmas: Floats) -> Floats:
    return np.exp(-(sigmas**2) / 2)


def middle(array: np.ndarray, grid: Indices) -> np.ndarray:
    """The part, of this many columns and rows, in the middle of an image."""
    top, left = (array.shape[0] - grid[1]) // 2, (array.shape[1] - grid[0]) // 2
    return array[top : top + grid[1], left : left + grid[0]]


def as_cells(values: Floats, grid: Indices) -> Floats:
    """A view of a state's flat array, by row, column and channel."""
    return values[: grid.prod() * CHANNELS].reshape(grid[1], grid[0], CHANNELS)
