"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import (
    CONTEST_FRAMES,
    CONTESTED,
    COURSE_CORRECTION,
    LOOK_ALIKE_APART,
    OFF_COURSE,
    ON_COURSE,
    RIVAL_OFF,
    RIVAL_PRESENCE,
    RIVAL_RHO,
    STEADY_SPEED,
    WARINESS,
    WARY,
)
from edge_tracker.reference.fused.asking import Conditions, ask
from edge_tracker.reference.fused.grid import SHIFTS, grid_of
from edge_tracker.reference.fused.locating import FOLLOW_PENALTIES
from edge_tracker.reference.fused.looking import View, observe_patch
from edge_tracker.reference.fused.model import COLOUR, PEAK, padded
from edge_tracker.reference.fused.peak import is_peak
from edge_tracker.reference.histograms import similarity
from edge_tracker.reference.target import COASTING, TRACKING, Model, Place, Struct, moved


def is_contested(model: Model, frame: Frame, place: Place, view: View, conditions: Conditions) -> bool:
    """Whether the view, which lies round this place, has a second high peak on a thing like the target."""
    share = CONTESTED - WARINESS * max(model.distractor_score - WARY, 0)
    is_high = view.structure[view.rival] > share * max(view.top, model.usual[PEAK] / 2)
    if not (is_high and conditions.speed < STEADY_SPEED and is_peak(view.structure, view.rival)):
        return False
    cells = SHIFTS[[view.rival[1], view.rival[0]]]
    if np.hypot(*(cells - view.peak)) < LOOK_ALIKE_APART:
        return False
    rival = moved(place, cells * padded(model, place).size / grid_of(model.columns), frame)
    # A target that turns matches the template badly, and then any edge near it makes as high a peak.
    found, presence, *_ = ask(model, frame, rival, conditions, FOLLOW_PENALTIES)
    if presence < RIVAL_PRESENCE or _boxes_off(found, rival) > RIVAL_OFF:
        return False
    colours = observe_patch(model, frame, Place(found.centre, rival.size))[1]
    return bool(similarity(model.colours.inside, colours) > RIVAL_RHO * view.cues[COLOUR])


def set_course(course: Struct, target: Struct) -> None:
    course.frames, course.centre, course.velocity = CONTEST_FRAMES, target.centre, target.velocity


def place_on_course(course: Struct, target: Struct, elapsed_s: float, frame: Frame) -> Place:
    return moved(Place(course.centre, target.sides.copy()), course.velocity * elapsed_s, frame)


def hold_course(course: Struct, target: Struct, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    error, off = found.centre - expected.centre, _boxes_off(found, expected)
    on_course = target.missed == 0 and off < ON_COURSE
    course.centre = expected.centre + (COURSE_CORRECTION if on_course else 0) * error
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames = course.frames - 1 if off < OFF_COURSE else 0


def _boxes_off(found: Place, expected: Place) -> float:
    """The larger of the two offsets, each as a share of the expected side."""
    return float((abs(found.centre - expected.centre) / expected.size).max())
