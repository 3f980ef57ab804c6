"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

import numpy as np

from edge_tracker.core.arithmetic import blend, divide_round, times
from edge_tracker.core.fused.model import PEAK
from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import SECOND_US
from edge_tracker.core.records import Field, Layout, Place, Record, fixed
from edge_tracker.core.target import COASTING, TARGET, TRACKING, moved
from edge_tracker.frame import Planes

CONTESTED_Q16 = fixed(0.83, 16)  # a second peak this high, as a share of the first, is a look-alike
STEADY_Q16 = fixed(0.25, 16)  # boxes a frame; a faster target holds no course, and its blur makes second peaks
CONTEST_FRAMES = 12
ON_COURSE_Q16 = fixed(0.25, 16)  # of the box's width and height
CORRECTION_Q15 = fixed(0.15, 15)

COURSE: Layout = {
    "frames": Field(np.int64, 0, CONTEST_FRAMES),  # still to go
    "centre_q16": TARGET["centre_q16"],
    "velocity_q16": TARGET["velocity_q16"],
}


@kernel
def is_contested(view: Record, model: Record, speed_q16: int) -> bool:
    return speed_q16 < STEADY_Q16 and view.rival_q16 > times(
        max(view.top_q16, model.usual_q16[PEAK] >> 1), CONTESTED_Q16
    )


@kernel
def set_course(course: Record, target: Record) -> None:
    course.frames = CONTEST_FRAMES
    for axis in range(2):
        course.centre_q16[axis], course.velocity_q16[axis] = target.centre_q16[axis], target.velocity_q16[axis]


@kernel
def place_on_course(course: Record, target: Record, elapsed_us: int, planes: Planes) -> Place:
    right_q16 = divide_round(course.velocity_q16[0] * elapsed_us, SECOND_US)
    down_q16 = divide_round(course.velocity_q16[1] * elapsed_us, SECOND_US)
    place = course.centre_q16[0], course.centre_q16[1], target.sides_q16[0], target.sides_q16[1]
    return moved(place, right_q16, down_q16, planes)


@kernel
def hold_course(course: Record, target: Record, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    on_course = target.missed == 0
    for axis in range(2):
        on_course &= abs(found[axis] - expected[axis]) < times(expected[2 + axis], ON_COURSE_Q16)
    for axis in range(2):
        course.centre_q16[axis] = blend(expected[axis], found[axis], CORRECTION_Q15 if on_course else 0)
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames -= 1
