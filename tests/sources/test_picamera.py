import itertools
import sys
import time

import numpy as np
import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SourceError
from edge_tracker.sources.camera import CameraFault
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.picamera import PiCamera
from tests.camera_rig import run_in_rig
from tests.sources.fake_picamera2 import IMX219, IMX708, Transform
from tests.support import ROOT


def started(frames=1, **settings):
    camera = PiCamera(SourceSettings(**settings))
    camera.open()
    for _ in range(frames):
        camera.capture().release()
    return camera


def test_real_picamera2_on_the_virtual_camera(tmp_path):
    tests = ROOT / "tests/sources/inside_rig.py"
    result = run_in_rig("python3", "-m", "pytest", "-q", "-p", "no:cacheprovider", tests, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("model", "settings", "mode", "size", "angles"),
    [
        ("imx219", {}, (1640, 1232), (640, 480), (62.2, 48.8)),
        ("imx219", {"frame_rate": 90, "full_view": False}, (640, 480), (640, 480), (26.5, 20.0)),
        ("imx219", {"frame_rate": 10, "size": (2560, 1920)}, (3280, 2464), (2560, 1920), (62.2, 48.8)),
        ("imx708", {}, (2304, 1296), (640, 360), (66, 41)),
        ("imx708", {"full_view": False}, (2304, 1296), (640, 360), (66, 41)),
        ("imx708", {"size": (640, 480)}, (2304, 1296), (640, 480), (51.9, 41)),
        ("imx708", {"frame_rate": 120, "full_view": False}, (1536, 864), (640, 360), (46.8, 28.0)),
        ("imx708_wide_noir", {}, (2304, 1296), (640, 360), (102, 67)),
        ("imx708", {"field_of_view_deg": 90}, (2304, 1296), (640, 360), (90, 58.7)),
        ("imx500", {}, (2304, 1296), (640, 360), (66, 52.3)),
        ("imx477", {}, (2304, 1296), (640, 360), None),
    ],
)
def test_the_mode_the_size_and_the_angles(fake_camera, model, settings, mode, size, angles):
    fake_camera.model, fake_camera.modes = model, IMX219 if model == "imx219" else IMX708
    camera = started(**settings)
    assert fake_camera.opened.config["sensor"] == {"output_size": mode, "bit_depth": 10}
    assert fake_camera.opened.config["main"]["size"] == size
    assert camera.field_of_view_deg == (angles and pytest.approx(angles, abs=0.1))


def test_too_high_a_rate_keeps_the_full_view_and_names_the_way_out(fake_camera, caplog):
    capture = started(frame_rate=120).capture()
    assert 1e9 / capture.period_ns == pytest.approx(56.03, abs=0.01)
    assert "56.03 frames a second, not 120; `full_view = false` allows 120.13" in caplog.text


def test_the_sensor_flips_and_the_frame_is_not_copied(fake_camera):
    capture = started(flip="vertical", frame_rate=50).capture()
    assert fake_camera.opened.config["transform"] == Transform(hflip=False, vflip=True)
    assert fake_camera.opened.controls == {"FrameDurationLimits": (20_000, 20_000)}
    assert np.shares_memory(capture.planes.pixels, fake_camera.opened.allocator[-1])


def test_a_camera_that_drops_every_tenth_frame_keeps_numbers_and_times_in_step(fake_camera):
    fake_camera.drop_every = 10
    with open_source(SourceSettings("picamera", frame_rate=50)) as source:
        stamps = {frame.index: frame.time_ns for frame in itertools.islice(source, 40)}
    assert max(stamps) >= 43
    assert all(time_ns - stamps[0] == 20_000_000 * index for index, time_ns in stamps.items())


def test_exposure_stays_automatic_by_default(fake_camera):
    started(frames=60)
    assert set(fake_camera.opened.controls) == {"FrameDurationLimits"}


def test_exposure_locks_once_settled_and_survives_a_reopening(fake_camera):
    camera = started(frames=15, frame_rate=10, lock_exposure=True, analogue_gain=4)
    assert set(fake_camera.opened.controls) == {"FrameDurationLimits", "AnalogueGain"}
    for _ in range(5):
        camera.capture().release()
    locked = fake_camera.opened.controls
    assert (locked["ExposureTime"], locked["AnalogueGain"], locked["AwbEnable"]) == (1016, 4, False)
    assert locked["ColourGains"] == (1.5, 1 + 16 / 99)
    camera.close()
    camera.open()
    assert fake_camera.opened.controls is not locked
    assert fake_camera.opened.controls == locked


def test_a_monochrome_camera_is_not_sent_colour_controls(fake_camera, caplog):
    fake_camera.offered = ("AnalogueGain", "ExposureTime", "FrameDurationLimits")
    started(frames=20, frame_rate=10, lock_exposure=True, colour_gains=(1, 1))
    assert set(fake_camera.opened.controls) == set(fake_camera.offered)
    assert "source.colour_gains is ignored" in caplog.text


def test_a_missing_camera_is_named(fake_camera):
    fake_camera.global_camera_info = staticmethod(list)
    with pytest.raises(CameraFault, match="no camera is connected"):
        started()


def test_missing_picamera2_names_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(SourceError, match="apt install python3-picamera2"):
        started()


@pytest.mark.parametrize(
    ("focus", "controls"),
    [("auto", {"AfMode": 2}), (0.25, {"AfMode": 0, "LensPosition": 4}), (float("inf"), {"LensPosition": 0})],
)
def test_a_lens_with_a_motor_is_focused(fake_camera, focus, controls):
    fake_camera.offered += ("AfMode", "LensPosition")
    started(focus=focus)
    assert controls.items() <= fake_camera.opened.controls.items()


def test_a_slow_camera_is_given_time_for_its_first_frame(fake_camera, monkeypatch):
    monkeypatch.setattr("edge_tracker.sources.live.SILENCE_S", 0.1)
    wait = fake_camera.wait

    def after_ten_discarded_frames(self, job, timeout):
        if time.monotonic_ns() - self.start_ns < 11 * 10**8:
            time.sleep(timeout)
            raise TimeoutError
        return wait(self, job, timeout)

    fake_camera.wait = after_ten_discarded_frames
    with open_source(SourceSettings("picamera", frame_rate=10)) as source:
        assert source.read(10) is not None
