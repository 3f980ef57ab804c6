"""The colour model: how much likelier each colour is on the target than around it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_tracker.parameters.tuning import RARE_COLOUR, REACH
from edge_tracker.reference.bins import BINS
from edge_tracker.reference.fused.grid import centred, middle
from edge_tracker.reference.target import Floats, Indices, Model


def profiles(grid: Indices, padding: float) -> list[Floats]:
    """1 - x² at the colour samples across and down the grid, and 0 beyond the target."""
    return [np.maximum(1 - (centred(2 * cells) * padding / cells) ** 2, 0) for cells in grid]


def smooth(weights: Floats, grid: Indices, padding: float) -> Floats:
    """The weights' mean under the profiles, at each position in a window."""
    across, down = profiles(grid, padding)
    rows = sliding_window_view(weights, len(down), axis=0)[::2] @ down
    return sliding_window_view(rows, len(across), axis=1)[:, ::2] @ across / (across.sum() * down.sum())


def target_shares(bins: Indices, grid: Indices, padding: float) -> Floats:
    """The histogram of the middle of some cells, under the Epanechnikov kernel."""
    across, down = profiles(grid, padding)
    kernel = np.maximum(across + down[:, None] - 1, 0)
    return np.bincount(middle(bins, 2 * grid).ravel(), kernel.ravel(), BINS) / kernel.sum()


def surround_shares(bins: Indices, peak: Floats, grid: Indices, padding: float) -> Floats:
    """The histogram of a window outside the target's box, from one sample a cell."""
    across, down = profiles(grid, padding)
    left, top = np.rint(2 * (peak + REACH)).astype(int)
    outside = np.ones(bins.shape, bool)
    outside[top : top + len(down), left : left + len(across)] = np.outer(down, across) == 0
    samples = bins[::2, ::2][outside[::2, ::2]]
    return np.bincount(samples, minlength=BINS) / len(samples)


def learn_colours(colours: Model, inside: Floats, outside: Floats, inside_share: float, outside_share: float) -> None:
    colours.inside += inside_share * (inside - colours.inside)
    colours.outside += outside_share * (outside - colours.outside)
    colours.weights = colours.inside / (colours.inside + colours.outside + RARE_COLOUR)
