import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange

from edge_tracker.frame import Frame
from edge_tracker.sources import planes


@pytest.mark.parametrize("matrix", [1, 5, 7, 9])
@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
def test_any_pixel_of_any_matrix_is_within_a_level_or_so_of_the_exact_one(matrix, levels):
    random, picture = np.random.default_rng(matrix), av.VideoFrame(71, 33, "yuv420p")
    picture.colorspace, picture.color_range = matrix, levels
    given = [random.integers(-40, 296, (plane.height, plane.line_size)).clip(0, 255) for plane in picture.planes]
    for plane, values in zip(picture.planes, given, strict=True):
        plane.update(values.astype(np.uint8).tobytes())
    frame = Frame(planes.PlaneReader().planes(picture))

    def widened(plane):
        return plane.repeat(2, 0).repeat(2, 1)[:33, :71]

    source = planes._from_rgb(planes._WEIGHTS.get(matrix, planes._BT601), levels == ColorRange.JPEG)
    yuv = np.dstack([given[0][:, :71], widened(given[1]), widened(given[2]), np.ones((33, 71))])
    exact = (yuv @ (planes._from_rgb(planes._BT601, False) @ np.linalg.inv(source)).T)[..., :3].clip(0, 255)
    errors = np.dstack([frame.y, widened(frame.u), widened(frame.v)]) - exact
    assert np.abs(errors).max() < 1.25 and abs(errors.mean()) < 0.1
