"""Gradients, quantised to 8 directions, pooled into cells and divided by the energy around each."""

import functools

import numpy as np

from edge_tracker.parameters.tuning import CELL, EDGE_WEIGHT, NOISE_FLOOR, STRONGEST
from edge_tracker.reference.fused.grid import centred
from edge_tracker.reference.target import Floats

BORDER = 3  # samples that are needed beyond the cells, on each side


def pool(luma: Floats) -> Floats:
    """By direction, row and column: the votes' mean over each cell, under a tent two cells wide.

    A gradient is the sum of a vector along the nearest axis and one along the nearest diagonal. Their lengths are its
    votes. Directions turn from rightwards to downwards.
    """
    right, down = luma[1:-1, 2:] - luma[1:-1, :-2], luma[2:, 1:-1] - luma[:-2, 1:-1]
    votes = []
    for along, across in (right, down), (down, -right), (-right, -down), (-down, right):
        votes += [along - abs(across), np.sqrt(2) * np.minimum(along, across)]
    return _tents(right.shape[0]) @ np.maximum(votes, 0) @ _tents(right.shape[1]).T


def normalise(pooled: Floats) -> Floats:
    """By channel, row and column: 8 signed directions, 4 unsigned, and edge strength."""
    energy = pooled.sum(axis=0)
    shares = pooled / (_smoothing(energy.shape[0]) @ energy @ _smoothing(energy.shape[1]).T + NOISE_FLOOR)
    signed, unsigned = np.minimum(shares, STRONGEST), np.minimum(shares[:4] + shares[4:], STRONGEST)
    return np.concatenate([signed, unsigned, EDGE_WEIGHT * signed.sum(axis=0, keepdims=True)])


@functools.cache
def _tents(samples: int) -> Floats:
    """One row for each cell."""
    distances = centred(samples) / CELL - centred(samples // CELL - 1)[:, None]
    return np.maximum(1 - abs(distances), 0) / CELL


@functools.cache
def _smoothing(cells: int) -> Floats:
    """The 1-2-1 kernel as a matrix. The outermost cells repeat."""
    repeated = np.pad(np.eye(cells), ((1, 1), (0, 0)), mode="edge")
    return (repeated[:-2] + 2 * repeated[1:-1] + repeated[2:]) / 4
