"""The running mean of the target's own cells, which later views are compared with."""

import numpy as np

from edge_tracker.parameters.tuning import REST_CHANGE, REST_NOISE
from edge_tracker.reference.fused.cells import LUMA, without_mean
from edge_tracker.reference.fused.grid import middle
from edge_tracker.reference.target import Floats, Indices


def extract(features: Floats, grid: Indices) -> Floats:
    return without_mean(middle(features, grid))


def likeness(first: Floats, second: Floats) -> float:
    """The correlation coefficient of two sets of cells, or 0 if one is blank."""
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    return float((first * second).sum() / lengths) if lengths > 1e-9 else 0.0


def keep_colours(last_colours: Floats, view: Floats) -> None:
    colours = _colours(view)
    last_colours[: len(colours)] = colours


def is_unchanged(view: Floats, mean: Floats, last_colours: Floats) -> bool:
    """Whether the view's colours differ from their mean by little more than they do from frame to frame."""
    now, usual = _colours(view), _colours(mean)
    change, noise, energy = ((each**2).sum() for each in (now - usual, now - last_colours[: len(now)], usual))
    return bool(change <= REST_NOISE * noise + REST_CHANGE * energy)


def _colours(features: Floats) -> Floats:
    return features.reshape(-1, features.shape[2])[:, LUMA:]
