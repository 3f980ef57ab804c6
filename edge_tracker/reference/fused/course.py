"""While a look-alike crosses the target's path, only the course that the target was on can tell the two apart."""

from edge_tracker.frame import Frame
from edge_tracker.reference.fused.looking import View
from edge_tracker.reference.fused.model import PEAK
from edge_tracker.reference.target import COASTING, TRACKING, Place, Record, moved

CONTESTED = 0.87  # a second peak this high, as a share of the first, is a look-alike
WARY, WARINESS = 0.7, 1.3  # once an impostor has scored more than the first, a lower peak will do
STEADY = 0.25  # boxes a frame; a faster target holds no course, and its blur makes second peaks
CONTEST_FRAMES = 30
ON_COURSE = 0.2  # of the box's width and height
ASTRAY = 0.75  # if the best place is this far off, nothing is left on the course, and it is dropped
COURSE_FALL = 0.7  # so that the target wins again as it comes out from behind the other
CORRECTION = 0.05


def is_contested(view: View, model: Record, speed: float) -> bool:
    share = CONTESTED - WARINESS * max(model.impostor - WARY, 0)
    return speed < STEADY and view.rival > share * max(view.top, model.usual[PEAK] / 2)


def set_course(course: Record, target: Record) -> None:
    course.frames, course.centre, course.velocity = CONTEST_FRAMES, target.centre, target.velocity


def place_on_course(course: Record, target: Record, elapsed_s: float, frame: Frame) -> Place:
    return moved(Place(course.centre, target.sides.copy()), course.velocity * elapsed_s, frame)


def hold_course(course: Record, target: Record, expected: Place, found: Place) -> None:
    """A place on course corrects the course a little. One off it is in doubt."""
    error = found.centre - expected.centre
    off = (abs(error) / expected.size).max()
    on_course = target.missed == 0 and off < ON_COURSE
    course.centre = expected.centre + (CORRECTION if on_course else 0) * error
    if target.state == TRACKING and not on_course:
        target.state = COASTING
    course.frames = course.frames - 1 if off < ASTRAY else 0
