"""What a script written for `cv2.TrackerCSRT` relies on."""

import pickle

import pytest

from edge_tracker import OpenCVTracker, State, Tracker
from edge_tracker.errors import BoxError, FrameError, SettingError
from edge_tracker.simulator import Key, Scene, Thing
from tests.methods import eventful_scene

SCENE = eventful_scene()
IMAGES = [frame.to_bgr() for frame in SCENE.frames()]
BOX = tuple(map(round, SCENE.box(0)))


@pytest.mark.parametrize("make", [OpenCVTracker, OpenCVTracker.create])
def test_update_gives_a_bool_and_four_ints_through_a_loss_and_a_return(make):
    tracker = make()
    assert tracker.init(image=IMAGES[0], boundingBox=BOX) is True
    results = {index: tracker.update(image) for index, image in enumerate(IMAGES[1:], 1)}
    for ok, box in results.values():
        assert (type(ok), type(box), *map(type, box)) == (bool, tuple, int, int, int, int)
    for index in 1, 12, 44:
        assert results[index][0]
        assert results[index][1] == pytest.approx(SCENE.box(index), abs=5)
    assert {results[index] for index in range(18, 28)} == {(False, (0, 0, 0, 0))}
    assert tracker.track.state == State.TRACKING


@pytest.mark.parametrize("way_out", [Key(30, x=-20, y=-20), Key(30, x=180, y=140)])
def test_the_box_of_a_target_that_leaves_stays_within_the_image(way_out):
    scene = Scene([Thing(x=80, y=60, path=[way_out])], width=160, height=120, frame_count=30)
    tracker, overhangs = OpenCVTracker(), 0
    tracker.init(scene.frame(0), scene.box(0))
    for frame in scene.frames():
        ok, (x, y, w, h) = tracker.update(frame)
        assert frame.y[y : y + h, x : x + w].shape == (h, w)
        overhangs += ok and 0 < w * h < 0.9 * tracker.track.box.w * tracker.track.box.h
    assert overhangs


def test_it_takes_another_method_and_pickles():
    tracker = OpenCVTracker(Tracker("histogram", feature="colour"))
    tracker.init(IMAGES[0], BOX)
    twin = pickle.loads(pickle.dumps(tracker))
    assert twin.tracker.settings.feature == "colour"
    assert twin.update(IMAGES[1]) == tracker.update(IMAGES[1])


def test_the_usual_slips_are_named():
    with pytest.raises(SettingError, match="takes a Tracker"):
        OpenCVTracker("histogram")
    with pytest.raises(SettingError, match="call init"):
        OpenCVTracker().update(IMAGES[0])
    with pytest.raises(BoxError, match="empty"):  # This is what a cancelled `cv2.selectROI` gives.
        OpenCVTracker().init(IMAGES[0], (0, 0, 0, 0))
    with pytest.raises(FrameError, match="None"):  # This is what `read` gives after a video's last frame.
        OpenCVTracker().init(None, BOX)
