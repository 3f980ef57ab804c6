import numpy as np
import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.paced import PacedSource
from edge_tracker.sources.scene import SceneSource
from tests.sources.footage import SCENE


@pytest.fixture
def source(fake_clock):
    return PacedSource(SceneSource(SCENE))


def test_the_same_frames_come_each_at_its_time(source, fake_clock):
    fake_clock.sleep(5)
    for frame, unpaced in zip(source, SceneSource(SCENE), strict=True):
        assert (frame.index, frame.time_ns) == (unpaced.index, unpaced.time_ns)
        assert np.array_equal(frame.planes.pixels, unpaced.planes.pixels)
        assert fake_clock.now_ns == frame.time_ns + source.clock_offset_ns


def test_a_slow_reader_gets_the_newest_frame_and_the_last(source, fake_clock):
    indices = []
    for frame in source:
        indices.append(frame.index)
        fake_clock.sleep(0.351)
    assert indices == [0, 10, 21, 29]


def test_a_short_timeout_loses_nothing(source, fake_clock):
    source.read(0.02)
    assert source.read(0.02) is None
    assert source.read(0.02).index == 1


def test_a_pause_drops_nothing_once_the_clock_is_restarted(source, fake_clock):
    source.read(1)
    fake_clock.sleep(60)
    source.restart_clock()
    assert source.read(1).index == 1


def test_the_setting_makes_a_scene_live():
    assert open_source(SourceSettings("sim:translation", realtime=True)).live
