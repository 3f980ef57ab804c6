"""Bilinear resampling of a window. The frame's edge pixels repeat beyond it."""

import numpy as np

from edge_tracker.reference.fused.grid import centred
from edge_tracker.reference.target import Floats, Indices


def resample(plane: np.ndarray, centre: Floats, pitch: Floats, counts: Indices) -> Floats:
    left, rightward = locate_samples(centre[0] + centred(counts[0]) * pitch[0], plane.shape[1])
    above, downward = locate_samples(centre[1] + centred(counts[1]) * pitch[1], plane.shape[0])
    upper, lower = (
        rows.take(left, axis=1) * (1 - rightward) + rows.take(left + 1, axis=1) * rightward
        for rows in (plane[above], plane[above + 1])
    )
    return upper + (lower - upper) * downward[:, None]


def locate_samples(positions: Floats, length: int) -> tuple[Indices, Floats]:
    """The pixel before each position, which is never the last, and the distance from its centre."""
    positions = np.clip(positions - 0.5, 0, length - 1)
    pixels = np.minimum(positions.astype(int), length - 2)
    return pixels, positions - pixels
