"""Weighted histograms, as shares that sum to 1. A state keeps their square roots."""

import numpy as np

from edge_tracker.reference.bins import BINS
from edge_tracker.reference.sampling import Window
from edge_tracker.reference.target import Floats


def epanechnikov(window: Window) -> Floats:
    return np.maximum(1 - window.distance_squared, 0)


def target_shares(window: Window) -> Floats:
    return normalised(np.bincount(window.bins.ravel(), epanechnikov(window).ravel(), BINS))


def surround_shares(window: Window) -> Floats:
    """Of the samples outside the box, all alike."""
    outside = np.maximum(abs(window.right), abs(window.down)) > 1
    return normalised(np.bincount(window.bins[outside], minlength=BINS))


def normalised(counts: np.ndarray) -> Floats:
    """An empty histogram stays empty."""
    return counts / (counts.sum() or 1)


def similarity(first: Floats, second: Floats) -> float:
    """The Bhattacharyya coefficient, ρ."""
    return float(np.sqrt(first * second).sum())


def blended(model: Floats, candidate: Floats, share: float) -> Floats:
    """An empty candidate changes nothing."""
    return (1 - share) * model + share * candidate if candidate.any() else model
