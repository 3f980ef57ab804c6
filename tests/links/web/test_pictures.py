import cv2
import numpy as np
import pytest

from edge_tracker.frame import Frame
from edge_tracker.links.web.pictures import Picture
from edge_tracker.simulator import load_scene


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(
    ("size", "shown"),
    [((319, 241), (319, 241)), ((640, 480), (320, 240)), ((639, 201), (320, 100)), ((640, 9), (320, 8))],
)
def test_any_frame_is_shown_whole_and_in_its_colours(size, shown, grey):
    whole = load_scene("translation").frame(0)
    frame = Frame.from_image((whole.y if grey else whole.to_bgr())[: size[1], : size[0]])
    picture = Picture(frame, 320, (), {}, {}).describe(None)
    image = cv2.imdecode(np.frombuffer(picture["jpeg"], np.uint8), cv2.IMREAD_COLOR)
    assert (picture["width"], picture["height"]) == size
    assert image.shape[1::-1] == shown
    difference = image.astype(float) - cv2.resize(frame.to_bgr(), shown)
    assert np.abs(cv2.blur(difference, (5, 5))).mean() < 4  # The blur takes out the grain that JPEG drops.
