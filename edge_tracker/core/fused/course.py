"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

import numpy as np

from edge_tracker.core.arithmetic import blend, divide_round, times
from edge_tracker.core.fused.model import PEAK
from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import travelled_q16
from edge_tracker.core.records import Field, Layout, Place, Record, fixed
from edge_tracker.core.target import COASTING, TARGET, TRACKING, moved
from edge_tracker.frame import Planes

CONTESTED_Q16 = fixed(0.87, 16)  # a second peak this high, as a share of the first, is a look-alike
WARY_Q16 = fixed(0.7, 16)  # once an impostor has scored more than this, a lower peak will do
WARINESS_Q16 = fixed(1.3, 16)
STEADY_Q16 = fixed(0.25, 16)  # boxes a frame; a faster target holds no course, and its blur makes second peaks
CONTEST_FRAMES = 30
ON_COURSE_Q16 = fixed(0.2, 16)  # of the box's width and height
ASTRAY_Q16 = fixed(0.75, 16)  # if the best place is this far off, nothing is left on the course, and it is dropped
COURSE_FALL_Q16 = fixed(0.7, 16)  # so that the target wins again as it comes out from behind the other
CORRECTION_Q15 = fixed(0.05, 15)

COURSE: Layout = {
    "frames": Field(np.int64, 0, CONTEST_FRAMES),  # still to go
    "centre_q16": TARGET["centre_q16"],
    "velocity_q16": TARGET["velocity_q16"],
}


@kernel
def is_contested(view: Record, model: Record, speed_q16: int) -> bool:
    share_q16 = CONTESTED_Q16 - times(max(model.impostor_q16 - WARY_Q16, 0), WARINESS_Q16)
    return speed_q16 < STEADY_Q16 and view.rival_q16 > times(max(view.top_q16, model.usual_q16[PEAK] >> 1), share_q16)


@kernel
def set_course(course: Record, target: Record) -> None:
    course.frames = CONTEST_FRAMES
    for axis in range(2):
        course.centre_q16[axis], course.velocity_q16[axis] = target.centre_q16[axis], target.velocity_q16[axis]


@kernel
def place_on_course(course: Record, target: Record, elapsed_us: int, planes: Planes) -> Place:
    right_q16 = travelled_q16(course.velocity_q16[0], elapsed_us)
    down_q16 = travelled_q16(course.velocity_q16[1], elapsed_us)
    place = course.centre_q16[0], course.centre_q16[1], target.sides_q16[0], target.sides_q16[1]
    return moved(place, right_q16, down_q16, planes)


@kernel
def hold_course(course: Record, target: Record, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    off_q16 = 0
    for axis in range(2):
        off_q16 = max(off_q16, divide_round(abs(found[axis] - expected[axis]) << 16, expected[2 + axis]))
    on_course = target.missed == 0 and off_q16 < ON_COURSE_Q16
    for axis in range(2):
        course.centre_q16[axis] = blend(expected[axis], found[axis], CORRECTION_Q15 if on_course else 0)
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames = course.frames - 1 if off_q16 < ASTRAY_Q16 else 0
