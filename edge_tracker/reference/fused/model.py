"""What is known of a target."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import LEAST_SIDE
from edge_tracker.reference.fused.grid import as_cells, grid_of
from edge_tracker.reference.target import Floats, Model, Place, Struct, extent, place_of

PEAK, COLOUR, LIKENESS = range(3)  # the cues
HIGHEST_CUE = 2
FARTHEST = 256  # boxes


def cells_of(model: Model, name: str) -> Floats:
    """A view of the template or of features, by row, column and channel."""
    return as_cells(model[name], grid_of(model.columns))


def padded(model: Model, place: Place) -> Place:
    """The place that the grid covers."""
    return Place(place.centre, place.size * model.padding)


def boxes_away(state: Struct, place: Place) -> float:
    """The distance from the target, in units of the mean of the grid's width and height."""
    centre, size = padded(state.model, place_of(state.target))
    return min(float(np.hypot(*(place.centre - centre)) / size.mean()), FARTHEST)


def resized(model: Model, place: Place, logs: Floats, frame: Frame) -> Place:
    """The sides grow by these natural logarithms. They keep between their least and the frame's."""
    least, most = np.minimum(LEAST_SIDE, model.first_sides), np.maximum(extent(frame), place.size)
    return Place(place.centre, np.minimum(np.maximum(place.size * np.exp(logs), least), most))


def ramp(value: float, start: float, span: float) -> float:
    return min(max((value - start) / span, 0), 1)
