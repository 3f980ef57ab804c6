import queue
import threading

import pytest

from edge_tracker.errors import SourceError
from edge_tracker.sources import live
from edge_tracker.sources.camera import Camera, CameraFault, Capture
from edge_tracker.sources.live import LiveSource
from tests.sources.footage import SCENE, next_frame
from tests.support import wait_until

PERIOD_NS = 10**7


class ScriptedCamera(Camera):
    """Each item of the script is a frame's number, an exception to raise, or an event to hang on."""

    name = "scripted"

    def __init__(self):
        self.script, self.calls, self.released = queue.Queue(), [], []

    def open(self):
        self.calls.append("open")

    def capture(self):
        try:
            item = self.script.get(timeout=0.01)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        if isinstance(item, threading.Event):
            item.wait()
            return None
        return Capture(SCENE.frame(0).planes, item * PERIOD_NS, PERIOD_NS, lambda: self.released.append(item))

    def close(self):
        self.calls.append("close")

    def play(self, *items):
        for item in items:
            self.script.put(item)


@pytest.fixture
def camera():
    return ScriptedCamera()


@pytest.fixture
def source(camera, monkeypatch):
    monkeypatch.setattr(live, "FIRST_RETRY_S", 0.001)
    monkeypatch.setattr(live, "SILENCE_S", 60)
    with LiveSource(camera, frame_rate=30) as source:
        yield source


def test_the_reader_gets_the_newest_frame_and_keeps_it_until_the_next_read(camera, source):
    camera.play(0)
    assert next_frame(source).index == 0
    camera.play(1, 2, 4)
    wait_until(lambda: camera.released == [1, 2])
    assert next_frame(source).index == 4
    assert camera.released == [1, 2, 0]
    assert source.frame_rate == 100


def test_numbers_start_at_the_first_frame_that_is_read(camera, source):
    camera.play(0, 1, 2)
    wait_until(lambda: camera.released == [0, 1])
    assert next_frame(source).index == 0


def test_a_silent_camera_is_reopened(camera, source, monkeypatch):
    monkeypatch.setattr(live, "SILENCE_S", 0)
    wait_until(lambda: camera.calls[:3] == ["open", "close", "open"])
    assert "no frames are coming" in source.problem


def test_the_camera_is_not_closed_under_the_reader(camera, source):
    camera.play(0)
    first = next_frame(source)
    camera.play(OSError("unplugged"), 0)
    wait_until(lambda: source.problem)
    assert camera.calls == ["open"]
    second = next_frame(source)
    assert camera.calls == ["open", "close", "open"]
    assert (second.index > first.index, second.time_ns > first.time_ns, source.problem) == (True, True, None)


def test_a_lasting_fault_is_reported_once(camera, source, caplog):
    camera.play(*[CameraFault("it is busy")] * 4, 0)
    next_frame(source)
    assert caplog.text.count("scripted: it is busy; trying again") == 1


def test_a_fault_beyond_repair_reaches_the_reader(camera, source):
    camera.play(SourceError("wrong kind of camera"))
    with pytest.raises(SourceError, match="wrong kind"):
        next_frame(source)


def test_a_hung_driver_holds_up_neither_read_nor_close(camera, source, monkeypatch):
    freed = threading.Event()
    camera.play(freed)
    wait_until(camera.script.empty)
    assert source.read(0.01) is None
    monkeypatch.setattr(live, "HUNG_S", 0)
    with pytest.raises(SourceError, match="has not answered"):
        source.read(0.01)
    source.close()
    assert camera.calls == ["open"]
    freed.set()
    wait_until(lambda: camera.calls == ["open", "close"])
