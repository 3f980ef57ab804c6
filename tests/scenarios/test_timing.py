import pytest

from edge_tracker import Tracker
from edge_tracker.frame import Frame
from edge_tracker.simulator import Key, Scene, Thing

SCENE = Scene(width=320, height=240, frame_count=90, things=[Thing(x=60, y=80, width=40, path=[Key(frame=89, x=238)])])


def tracks_at(time_ns):
    tracker = Tracker()
    frames = (Frame(frame.planes, frame.index, time_ns(frame.index)) for frame in SCENE.frames())
    tracker.init(next(frames), SCENE.box(0))
    tracks = [tracker.update(frame) for frame in frames]
    assert {track.state for track in tracks} == {"tracking"}
    assert [track.box.x for track in tracks] == pytest.approx([SCENE.box(index).x for index in range(1, 90)], abs=4)
    return tracks


@pytest.mark.parametrize(("bunch", "within_us"), [(3, 0), (3, 50), (3, 2000), (5, 300)])
def test_c6_bunched_or_equal_times_keep_the_target(bunch, within_us):
    tracks_at(lambda index: index // bunch * bunch * 10**9 // 30 + index % bunch * within_us * 1000)


def test_a_fast_camera_gets_its_true_speed():
    assert tracks_at(lambda index: index * 500_000)[-1].velocity[0] == pytest.approx(4000, rel=0.15)
