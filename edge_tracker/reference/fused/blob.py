"""Scale space for `fused`: whether the blob of colour weights under the box is wider or taller than the box."""

import numpy as np

from edge_tracker.reference.fused.grid import bell, centred
from edge_tracker.reference.scale_space import SIGMA, VARIANCE_RATIO
from edge_tracker.reference.target import Floats, Indices


def blob_slopes(weights: Floats, peak: Floats, grid: Indices, padding: float) -> Floats:
    """How the weights' difference-of-Gaussians response at the peak changes with log width and log height."""
    right, down = ((centred(weights.shape[1 - axis]) - 2 * peak[axis]) * padding / grid[axis] for axis in range(2))
    narrow, wide = SIGMA / np.sqrt(VARIANCE_RATIO), SIGMA * np.sqrt(VARIANCE_RATIO)
    return _slopes(weights, right / narrow, down / narrow) - _slopes(weights, right / wide, down / wide)


def _slopes(weights: Floats, right: Floats, down: Floats) -> Floats:
    """The slope of a Gaussian mean is the covariance, under that Gaussian, of the weight and the squared distance."""
    gaussian = np.outer(bell(down), bell(right))
    gaussian /= gaussian.sum()
    excess = gaussian * (weights - (gaussian * weights).sum())
    return np.array([excess.sum(axis=0) @ right**2, excess.sum(axis=1) @ down**2])
