import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.paced import PacedSource
from edge_tracker.sources.scene import SceneSource
from tests.sources.contract import check_contract
from tests.sources.footage import SCENE, write_images, write_video
from tests.support import run_command

# The real picamera2 passes the same check in inside_rig.py.
NAMES = {
    "video": lambda folder, _: write_video(folder / "a:b.mp4"),
    "clip": lambda folder, _: write_video(folder / "video.mp4").parent,
    "images": lambda folder, _: write_images(folder, [f"{index}.jpg" for index in range(SCENE.frame_count)]),
    "stream": lambda _, fixture: fixture("stream_server").url,
    "picamera": lambda _, fixture: fixture("fake_camera") and "picamera",
}


@pytest.mark.parametrize("field_of_view_deg", [None, 60])
@pytest.mark.parametrize("kind", NAMES)
def test_named_sources(kind, field_of_view_deg, tmp_path, request):
    name = str(NAMES[kind](tmp_path, request.getfixturevalue))
    check_contract(open_source(SourceSettings(name, size=(320, 240), field_of_view_deg=field_of_view_deg)))


def test_recording(tmp_path):
    video = write_video(tmp_path / "video.mp4")
    assert run_command("run", video, "--box", "40,60,40,40", "--record", tmp_path / "kept").returncode == 0
    check_contract(open_source(SourceSettings(str(tmp_path / "kept"), flip="both")))


def test_scene():
    check_contract(SceneSource(SCENE))


def test_paced_source(fake_clock):
    check_contract(PacedSource(SceneSource(SCENE)))
