import time

import cv2
import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.sources.camera import CameraFault
from edge_tracker.sources.live import LiveSource
from edge_tracker.sources.usb import UsbCamera, is_video_device
from tests.sources.contract import check_contract
from tests.sources.footage import SCENE, next_frame
from tests.support import wait_until


class FakeDevice:
    """No video device can be had without kernel support, so this stands in for OpenCV's."""

    def __init__(self):
        self.asked, self.is_streaming = [], True

    def isOpened(self):
        return True

    def set(self, name, value):
        self.asked.append((name, value))

    def get(self, name):
        assert name == cv2.CAP_PROP_POS_MSEC
        return time.monotonic() * 1000

    def read(self):
        time.sleep(0.005)
        return (True, SCENE.frame(0).to_bgr()) if self.is_streaming else (False, None)

    def release(self):
        pass


@pytest.fixture
def node(tmp_path):
    (tmp_path / "video0").touch()
    return tmp_path / "video0"


@pytest.fixture
def device(monkeypatch):
    device = FakeDevice()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device)
    return device


def test_contract(node, device):
    check_contract(LiveSource(UsbCamera(str(node), SourceSettings()), 30))


def test_an_unplugged_camera_is_named_and_found_again(node, device):
    with LiveSource(UsbCamera(str(node), SourceSettings()), 30) as source:
        next_frame(source)
        node.unlink()
        device.is_streaming = False
        wait_until(lambda: source.read(0.01) is None and "no such device" in (source.problem or ""))
        device.is_streaming = True
        node.touch()
        assert next_frame(source).index > 1


def test_a_large_picture_is_asked_for_compressed(node, device):
    UsbCamera(str(node), SourceSettings(size=(1280, 720), frame_rate=60)).open()
    assert device.asked == [
        (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
        (cv2.CAP_PROP_FRAME_WIDTH, 1280),
        (cv2.CAP_PROP_FRAME_HEIGHT, 720),
        (cv2.CAP_PROP_FPS, 60),
    ]


def test_real_opencv_refuses_a_non_camera_quietly(node, capfd):
    with pytest.raises(CameraFault, match="not a camera"):
        UsbCamera(str(node), SourceSettings()).open()
    assert capfd.readouterr() == ("", "")


def test_a_number_is_a_device_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").mkdir()
    assert [is_video_device(name) for name in ("0", "1", "/dev/video2", "video0")] == [True, False, True, False]
