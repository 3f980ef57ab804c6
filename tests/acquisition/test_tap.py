import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.acquisition.tap import extent_at
from edge_tracker.frame import Frame
from edge_tracker.simulator import Background, Camera, Scene, Thing


@pytest.mark.parametrize("background", ["landscape", "stone", "plain"])
@pytest.mark.parametrize(("width", "height"), [(16, 16), (40, 40), (90, 50), (200, 200)])
@pytest.mark.parametrize("pattern", ["textured", "plain"])
def test_the_object_in_the_centre_is_boxed(background, width, height, pattern):
    thing = Thing(x=324, y=237, width=width, height=height, pattern=pattern)
    scene = Scene(things=[thing], background=Background(background))
    assert extent_at(scene.frame(0), None) == pytest.approx(scene.box(0), abs=0.15 * width)


def test_a_grey_frame_will_do():
    scene = Scene(things=[Thing(x=100, y=90)], background=Background("plain"), camera=Camera(monochrome=True))
    assert extent_at(Frame.from_image(scene.frame(0).y), (105, 85)) == pytest.approx(scene.box(0), abs=6)


def test_where_nothing_stands_out_a_square_is_taken():
    frame = Scene(things=[Thing(x=-100)], background=Background("plain")).frame(0)
    assert extent_at(frame, None) == (280, 200, 80, 80)
    assert extent_at(frame, (640, 0)) == (560, 0, 80, 80)


@given(st.integers(8, 200), st.integers(8, 200), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99), st.booleans())
def test_the_box_is_whole_pixels_inside_the_frame_and_round_the_point(width, height, across, down, seed, grey):
    blocks = np.random.default_rng(seed).integers(0, 256, (20, 20, 3), np.uint8)
    image = blocks.repeat(10, 0).repeat(10, 1)[:height, :width]
    point = across * width, down * height
    x, y, w, h = box = extent_at(Frame.from_image(image[:, :, 0] if grey else image), point)
    assert all(type(side) is int for side in box) and min(w, h) >= 4
    assert 0 <= x <= point[0] <= x + w <= width and 0 <= y <= point[1] <= y + h <= height
