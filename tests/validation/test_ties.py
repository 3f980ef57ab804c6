import numpy as np
import pytest

from edge_tracker import Box, State, Track, Tracker
from edge_tracker.frame import Frame
from edge_tracker.validation.ties import difference, tied_answer
from tests.runtime.scripts import box_at, frames

LEFT, RIGHT = (Track(Box(x, 10, 20, 20), State.TRACKING, 1, (0, 0)) for x in (10, 60))


class Brighter:
    """This tracker picks the brighter half of the frame."""

    def restore(self, state):
        pass

    def update(self, frame):
        return LEFT if frame.y[:, :50].sum() >= frame.y[:, 50:].sum() else RIGHT


@pytest.mark.parametrize(("left_level", "tied"), [(100, RIGHT), (101, None)])
def test_only_a_choice_that_a_few_pixels_can_tip_is_a_tie(left_level, tied):
    image = np.full((40, 100), 100, np.uint8)
    image[:, :50] = left_level
    assert Brighter().update(Frame.from_image(image)) == LEFT
    assert tied_answer(Brighter(), {}, Frame.from_image(image), RIGHT) == tied


def test_a_box_that_is_one_pixel_off_is_no_tie():
    first, second = frames(0, 2)
    reference = Tracker(arithmetic="float")
    reference.init(first, box_at(0))
    state, right = reference.snapshot(), reference.update(second)
    assert difference(tied_answer(reference, state, second, right), right) < 0.002
    assert tied_answer(reference, state, second, right._replace(box=right.box._replace(x=right.box.x + 1))) is None
