"""The part of the state that every method shares: where the target is, how it moves, and whether it is seen."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, clamp, divide_round, times
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Field, Layout, Place, Struct, fixed
from edge_tracker.frame import LARGEST_SIDE, Planes
from edge_tracker.parameters import tuning

TRACKING, COASTING, LOST = range(3)
NO_TIME = 2**63 - 1  # No frame comes after this time, so the next one counts as consecutive.
SMALLEST_BOX = 2  # A box has at least this many pixels a side.
SHRINK_LIMIT_Q16 = fixed(tuning.SHRINK_LIMIT, 16)
FASTEST_Q16 = 1 << 36
COUNTER_MASK = (1 << 30) - 1

_CENTRE = Field(np.int64, 0, LARGEST_SIDE << 16, (2,))
_SIZE = Field(np.int64, (SMALLEST_BOX << 16) - 1, (LARGEST_SIDE << 16) + ONE_Q16, (2,))
_COUNTER = Field(np.int64, 0, COUNTER_MASK)
TARGET: Layout = {
    "centre_q16": _CENTRE,
    "sides_q16": _SIZE,
    "velocity_q16": Field(np.int64, -FASTEST_Q16, FASTEST_Q16, (2,)),  # It is in pixels a second.
    "confidence_q15": Field(np.int64, 0, ONE_Q15),
    "state": Field(np.int64, TRACKING, LOST),
    "missed": _COUNTER,  # This many frames in a row have had no sign of the target.
    "sightings": _COUNTER,  # A lost target's candidate has been seen in this many frames in a row.
    "candidate_centre_q16": _CENTRE,
    "candidate_sides_q16": _SIZE,
    "search_cursor": _COUNTER,  # This many frames have been searched since the loss.
    "time_ns": Field(np.int64, -NO_TIME - 1, NO_TIME),
    "frame_size": Field(np.int64, 0, LARGEST_SIDE, (2,)),  # A size of 0 accepts any frame.
    "weaknesses": Field(np.int64, 0, 1, (3,)),  # These make up the verdict.
}

Report = tuple[int, int, int, int, int, int, int, int]


@kernel
def place_of(target: Struct) -> Place:
    return target.centre_q16[0], target.centre_q16[1], target.sides_q16[0], target.sides_q16[1]


@kernel
def moved(place: Place, right_q16: int, down_q16: int, planes: Planes) -> Place:
    """The centre stays in the frame."""
    x_q16, y_q16 = (
        clamp(place[0] + right_q16, 0, planes.width << 16),
        clamp(place[1] + down_q16, 0, planes.height << 16),
    )
    return x_q16, y_q16, place[2], place[3]


@kernel
def zoomed(place: Place, zoom_q16: int, planes: Planes) -> Place:
    """The shape is kept. The box neither shrinks below its limit nor grows beyond the frame."""
    x_q16, y_q16, width_q16, height_q16 = place
    least_q16 = divide_round(SHRINK_LIMIT_Q16 << 16, min(width_q16, height_q16))
    most_q16 = min(divide_round(planes.width << 32, width_q16), divide_round(planes.height << 32, height_q16))
    zoom_q16 = clamp(zoom_q16, min(least_q16, ONE_Q16), max(most_q16, ONE_Q16))
    return x_q16, y_q16, times(width_q16, zoom_q16), times(height_q16, zoom_q16)


@kernel
def report(target: Struct) -> Report:
    """What every method's `step` returns: the place, the velocity, the confidence and the state."""
    x_q16, y_q16, width_q16, height_q16 = place_of(target)
    velocity_q16 = target.velocity_q16
    return x_q16, y_q16, width_q16, height_q16, velocity_q16[0], velocity_q16[1], target.confidence_q15, target.state
