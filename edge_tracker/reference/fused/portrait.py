"""A portrait is the target's own cells, kept to compare later views with."""

import numpy as np

from edge_tracker.reference.fused.cells import LUMA, without_mean
from edge_tracker.reference.fused.grid import middle
from edge_tracker.reference.target import Floats, Indices

NOISE_ALLOWED = 1.5
CHANGE_ALLOWED = 0.02  # of the portrait's own energy


def paint(features: Floats, grid: Indices) -> Floats:
    return without_mean(middle(features, grid))


def likeness(first: Floats, second: Floats) -> float:
    """The correlation coefficient of two portraits, or 0 if one is blank."""
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    return float((first * second).sum() / lengths) if lengths > 1e-9 else 0.0


def is_unchanged(view: Floats, portrait: Floats, last_view: Floats) -> bool:
    """Whether the view's colours differ from the portrait's by little more than they do from frame to frame."""
    change, noise, energy = ((cells[..., LUMA:] ** 2).sum() for cells in (view - portrait, view - last_view, portrait))
    return bool(change <= NOISE_ALLOWED * noise + CHANGE_ALLOWED * energy)
