"""The peak of a response, to a fraction of a cell, by Gaussian mean shift."""

from typing import TypeAlias

import numpy as np

from edge_tracker.reference.fused.grid import REACH, SHIFTS, bell
from edge_tracker.reference.target import Floats

RADIUS = 2  # positions on each side of the highest that take part
ROUNDS = 3
APART = 4  # cells between two peaks
FLOOR = 0.36
SIGMA = 1.2  # cells

Position: TypeAlias = tuple[int, int]  # row and column


def highest(response: Floats) -> Position:
    """The first of the highest positions, unless the middle is as high."""
    response = response.round(9)  # so that equal scores are equal, whatever the order of their sums
    return (REACH, REACH) if response[REACH, REACH] == response.max() else divmod(int(response.argmax()), len(SHIFTS))


def runner_up(response: Floats, peak: Position) -> float:
    """The highest response that is not on the peak's own slopes, or 0."""
    distances = np.hypot(SHIFTS[:, None] - SHIFTS[peak[0]], SHIFTS - SHIFTS[peak[1]])
    return float(response[distances >= APART].max(initial=0))


def climb(response: Floats, start: Position) -> Floats:
    """From a position to the peak beside it, in cells from the middle. Weights are heights above a floor."""
    rows, columns = (slice(max(index - RADIUS, 0), index + RADIUS + 1) for index in start)
    near, down, right = response[rows, columns], SHIFTS[rows, None], SHIFTS[columns]
    heights = np.maximum(near - FLOOR * (response[start] + max(near.min(), 0)), 0)
    peak = np.array([SHIFTS[start[1]], SHIFTS[start[0]]], float)
    for _ in range(ROUNDS if heights.sum() > 1e-9 else 0):
        weights = heights * bell((right - peak[0]) / SIGMA) * bell((down - peak[1]) / SIGMA)
        peak = np.array([(weights * right).sum(), (weights * down).sum()]) / weights.sum()
    return peak
