"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

import numpy as np

from edge_tracker.core.arithmetic import blend, divide_round, times
from edge_tracker.core.fused.asking import ask
from edge_tracker.core.fused.colour import similarity_q16
from edge_tracker.core.fused.grid import POSITIONS, grid_of
from edge_tracker.core.fused.locating import FOLLOW_PENALTIES_Q16
from edge_tracker.core.fused.looking import observe_patch, shifted
from edge_tracker.core.fused.model import COLOUR, PEAK
from edge_tracker.core.fused.peak import is_peak
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.motion import travelled_q16
from edge_tracker.core.records import Field, Layout, Model, Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.target import COASTING, TARGET, TRACKING, moved
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import CONTEST_FRAMES, REACH

CONTESTED_Q16 = fixed(tuning.CONTESTED, 16)
RIVAL_PRESENCE_Q16, RIVAL_OFF_Q16 = fixed(tuning.RIVAL_PRESENCE, 16), fixed(tuning.RIVAL_OFF, 16)
RIVAL_RHO_Q16 = fixed(tuning.RIVAL_RHO, 16)
LOOK_ALIKE_APART_Q16 = fixed(tuning.LOOK_ALIKE_APART, 16)
WARY_Q16 = fixed(tuning.WARY, 16)
WARINESS_Q16 = fixed(tuning.WARINESS, 16)
STEADY_SPEED_Q16 = fixed(tuning.STEADY_SPEED, 16)
ON_COURSE_Q16 = fixed(tuning.ON_COURSE, 16)
OFF_COURSE_Q16 = fixed(tuning.OFF_COURSE, 16)
COURSE_EDGE_PENALTY_Q16 = fixed(tuning.COURSE_EDGE_PENALTY, 16)
COURSE_CORRECTION_Q15 = fixed(tuning.COURSE_CORRECTION, 15)

COURSE: Layout = {
    "frames": Field(np.int64, 0, CONTEST_FRAMES),  # This many frames are still to go.
    "centre_q16": TARGET["centre_q16"],
    "velocity_q16": TARGET["velocity_q16"],
}


@inlined
def is_contested(model: Model, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, place: Place) -> bool:
    """Whether the near view, which lies round this place, has a second high peak on a thing like the target."""
    view = scratch.near
    share_q16 = CONTESTED_Q16 - times(max(model.distractor_score_q16 - WARY_Q16, 0), WARINESS_Q16)
    is_high = view.structure_q16[view.rival] > times(max(view.top_q16, model.usual_q16[PEAK] >> 1), share_q16)
    if not (is_high and scratch.speed_q16 < STEADY_SPEED_Q16 and is_peak(view.structure_q16, view.rival)):
        return False
    row, column = divmod(view.rival, POSITIONS)
    right_q16, down_q16 = (column - REACH) << 16, (row - REACH) << 16
    if (right_q16 - view.peak_q16[0]) ** 2 + (down_q16 - view.peak_q16[1]) ** 2 < LOOK_ALIKE_APART_Q16**2:
        return False
    rival = shifted(model, place, right_q16, down_q16, planes)
    # A target that turns matches the template badly, and then any edge near it makes as high a peak.
    found, presence_q16, _ = ask(model, scratch, tables, network, planes, rival, FOLLOW_PENALTIES_Q16)
    if presence_q16 < RIVAL_PRESENCE_Q16 or _boxes_off_q16(found, rival) > RIVAL_OFF_Q16:
        return False
    observe_patch(scratch.far, model, scratch, planes, (found[0], found[1], rival[2], rival[3]))
    rho_q16 = similarity_q16(scratch.colour, tables, model.colours, scratch.far.patch, grid_of(model.columns))
    return rho_q16 > times(view.cues_q16[COLOUR], RIVAL_RHO_Q16)


@kernel
def set_course(course: Struct, target: Struct) -> None:
    course.frames = CONTEST_FRAMES
    for axis in range(2):
        course.centre_q16[axis], course.velocity_q16[axis] = target.centre_q16[axis], target.velocity_q16[axis]


@kernel
def place_on_course(course: Struct, target: Struct, elapsed_us: int, planes: Planes) -> Place:
    right_q16 = travelled_q16(course.velocity_q16[0], elapsed_us)
    down_q16 = travelled_q16(course.velocity_q16[1], elapsed_us)
    place = course.centre_q16[0], course.centre_q16[1], target.sides_q16[0], target.sides_q16[1]
    return moved(place, right_q16, down_q16, planes)


@kernel
def hold_course(course: Struct, target: Struct, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    off_q16 = _boxes_off_q16(found, expected)
    on_course = target.missed == 0 and off_q16 < ON_COURSE_Q16
    for axis in range(2):
        course.centre_q16[axis] = blend(expected[axis], found[axis], COURSE_CORRECTION_Q15 if on_course else 0)
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames = course.frames - 1 if off_q16 < OFF_COURSE_Q16 else 0


@kernel
def _boxes_off_q16(found: Place, expected: Place) -> int:
    """The larger of the two offsets, each as a share of the expected side."""
    right_q16, down_q16 = abs(found[0] - expected[0]), abs(found[1] - expected[1])
    return max(divide_round(right_q16 << 16, expected[2]), divide_round(down_q16 << 16, expected[3]))
