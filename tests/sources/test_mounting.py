import numpy as np
import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.frame import Frame
from edge_tracker.sources.mounting import MountedSource, flipped
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.scene import SceneSource
from tests.sources.footage import SCENE, write_images, write_video


@pytest.mark.parametrize(
    ("flip", "axes", "centre"), [("horizontal", 1, (260, 80)), ("vertical", 0, (60, 160)), ("both", (0, 1), (260, 160))]
)
def test_a_flip_turns_the_picture_and_its_truth(flip, axes, centre):
    source = MountedSource(SceneSource(SCENE), SourceSettings(flip=flip))
    assert np.array_equal(source.read(0).to_bgr(), np.flip(SCENE.frame(0).to_bgr(), axes))
    assert source.truth[0].centre == centre


def test_a_padded_grey_frame_flips():
    image = SCENE.frame(0).y[:51, :33]
    assert np.array_equal(flipped(Frame.from_image(image), "both").y, image[::-1, ::-1])


@pytest.mark.parametrize(("given", "angles"), [(90, (90, 73.74)), ((70, 40), (70, 40))])
def test_one_angle_gives_the_other_by_the_arctangent(given, angles):
    source = MountedSource(SceneSource(SCENE), SourceSettings(field_of_view_deg=given))
    source.read(0)
    assert source.field_of_view_deg == pytest.approx(angles, abs=0.01)


@pytest.mark.parametrize("realtime", [False, True])
@pytest.mark.parametrize("kind", ["scene", "video", "images"])
def test_the_settings_reach_through_every_wrapper(tmp_path, kind, realtime):
    (tmp_path / "groundtruth.txt").write_text("1,2,3,4\n" * 30)
    if kind == "video":
        write_video(tmp_path / "video.mp4")
    elif kind == "images":
        write_images(tmp_path, [f"{index}.bmp" for index in range(30)])
    name = "sim:translation" if kind == "scene" else str(tmp_path)
    with open_source(SourceSettings(name)) as plain:
        upright, box = plain.read(1), plain.truth[0]
    with open_source(SourceSettings(name, realtime, flip="vertical", field_of_view_deg=62)) as source:
        assert source.field_of_view_deg is not None
        assert (source.read(1).y == upright.y[::-1]).all()
        assert source.field_of_view_deg == pytest.approx((62, 48.5), abs=0.1)
        assert source.truth[0].y == upright.height - box.y - box.h
