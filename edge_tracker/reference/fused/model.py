"""What is known of a target."""

import numpy as np

from edge_tracker.reference.fused.grid import as_cells, grid_of
from edge_tracker.reference.target import Floats, Place, Record, place_of

PEAK, COLOUR, LIKENESS = range(3)  # the cues
HIGHEST_CUE = 2
LEAST_SIDE = 16  # pixels; a smaller target is tracked with a margin round it
FARTHEST = 256  # boxes


def cells_of(model: Record, name: str) -> Floats:
    """A view of the template or a portrait, by row, column and channel."""
    return as_cells(model[name], grid_of(model.columns))


def padded(model: Record, place: Place) -> Place:
    """The place that the grid covers."""
    return Place(place.centre, place.size * model.padding)


def boxes_away(state: Record, place: Place) -> float:
    """From the target, in units of the mean of the grid's width and height."""
    centre, size = padded(state.model, place_of(state.target))
    return min(float(np.hypot(*(place.centre - centre)) / size.mean()), FARTHEST)
