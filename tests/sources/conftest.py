import sys

import pytest

from tests.sources import fake_picamera2
from tests.sources.footage import StreamServer


@pytest.fixture
def fake_camera(monkeypatch):
    """The class that `import picamera2` now gives; a test may change its attributes."""
    kind = type("Picamera2", (fake_picamera2.Picamera2,), {})
    monkeypatch.setattr(fake_picamera2, "Picamera2", kind)
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2)
    monkeypatch.setitem(sys.modules, "libcamera", fake_picamera2.libcamera)
    return kind


@pytest.fixture
def stream_server():
    with StreamServer() as server:
        yield server


class FakeClock:
    now_ns = 7_000_000_000

    def monotonic_ns(self):
        return self.now_ns

    def sleep(self, seconds):
        self.now_ns += round(seconds * 1e9)


@pytest.fixture
def fake_clock(monkeypatch):
    """Paced sources wait on this clock, so a loaded machine changes nothing."""
    clock = FakeClock()
    monkeypatch.setattr("edge_tracker.sources.paced.time", clock)
    return clock
