"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

from edge_tracker.frame import Frame
from edge_tracker.reference.fused.looking import View
from edge_tracker.reference.fused.model import PEAK
from edge_tracker.reference.target import COASTING, TRACKING, Place, Record, moved

CONTESTED = 0.83  # a second peak this high, as a share of the first, is a look-alike
STEADY = 0.25  # boxes a frame; a faster target holds no course, and its blur makes second peaks
CONTEST_FRAMES = 12
ON_COURSE = 0.25  # of the box's width and height
CORRECTION = 0.15


def is_contested(view: View, model: Record, speed: float) -> bool:
    return speed < STEADY and view.rival > CONTESTED * max(view.top, model.usual[PEAK] / 2)


def set_course(course: Record, target: Record) -> None:
    course.frames, course.centre, course.velocity = CONTEST_FRAMES, target.centre, target.velocity


def place_on_course(course: Record, target: Record, elapsed_s: float, frame: Frame) -> Place:
    return moved(Place(course.centre, target.sides.copy()), course.velocity * elapsed_s, frame)


def hold_course(course: Record, target: Record, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    error = found.centre - expected.centre
    on_course = target.missed == 0 and (abs(error) < ON_COURSE * expected.size).all()
    course.centre = expected.centre + (CORRECTION if on_course else 0) * error
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames -= 1
