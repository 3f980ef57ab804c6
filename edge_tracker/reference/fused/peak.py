"""The peak of a response, to a fraction of a cell, by Gaussian mean shift."""

from typing import TypeAlias

import numpy as np

from edge_tracker.parameters.tuning import PEAK_FLOOR, PEAK_RADIUS, PEAK_ROUNDS, PEAK_SIGMA, PEAKS_APART, REACH
from edge_tracker.reference.fused.grid import SHIFTS, bell
from edge_tracker.reference.target import Floats

Position: TypeAlias = tuple[int, int]  # row and column


def highest(response: Floats) -> Position:
    """The first of the highest positions, unless the middle is as high."""
    response = response.round(9)  # so that equal scores are equal, whatever the order of their sums
    return (REACH, REACH) if response[REACH, REACH] == response.max() else divmod(int(response.argmax()), len(SHIFTS))


def runner_up(response: Floats, peak: Position) -> Position:
    """The first of the highest positions that are not close to the peak."""
    distances = np.hypot(SHIFTS[:, None] - SHIFTS[peak[0]], SHIFTS - SHIFTS[peak[1]])
    return divmod(int(np.where(distances >= PEAKS_APART, response.round(9), -np.inf).argmax()), len(SHIFTS))


def is_peak(response: Floats, position: Position) -> bool:
    """Whether no neighbour is higher."""
    rows, columns = (slice(max(index - 1, 0), index + 2) for index in position)
    return bool(response[rows, columns].max() <= response[position] + 1e-9)


def climb(response: Floats, start: Position) -> Floats:
    """From a position to the peak beside it, in cells from the middle. Weights are heights above a floor."""
    rows, columns = (slice(max(index - PEAK_RADIUS, 0), index + PEAK_RADIUS + 1) for index in start)
    near, down, right = response[rows, columns], SHIFTS[rows, None], SHIFTS[columns]
    heights = np.maximum(near - PEAK_FLOOR * (response[start] + max(near.min(), 0)), 0)
    peak = np.array([SHIFTS[start[1]], SHIFTS[start[0]]], float)
    for _ in range(PEAK_ROUNDS if heights.sum() > 1e-9 else 0):
        weights = heights * bell((right - peak[0]) / PEAK_SIGMA) * bell((down - peak[1]) / PEAK_SIGMA)
        peak = np.array([(weights * right).sum(), (weights * down).sum()]) / weights.sum()
    return peak
