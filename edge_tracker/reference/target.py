"""Where the target is, and the limits on that."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import SHRINK_LIMIT

Struct: TypeAlias = Any  # This is a state, or a part of one, with its fields as attributes.
Model: TypeAlias = Struct  # This is what has been learnt of a target.
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]

TRACKING, COASTING, LOST = range(3)
COUNTER_PERIOD = 2**30


class Place(NamedTuple):
    centre: Floats  # It holds x and y.
    size: Floats  # It holds the width and the height.


def extent(frame: Frame) -> Floats:
    return np.array([frame.width, frame.height], float)


def place_of(target: Struct) -> Place:
    return Place(target.centre.copy(), target.sides.copy())


def moved(place: Place, shift: Floats | float, frame: Frame) -> Place:
    """The centre stays in the frame."""
    return Place(np.clip(place.centre + shift, 0, extent(frame)), place.size)


def zoomed(place: Place, zoom: float, frame: Frame) -> Place:
    """The shape is kept. The box neither shrinks below its limit nor grows beyond the frame."""
    least, most = SHRINK_LIMIT / place.size.min(), (extent(frame) / place.size).min()
    return Place(place.centre, place.size * min(max(zoom, min(least, 1)), max(most, 1)))
