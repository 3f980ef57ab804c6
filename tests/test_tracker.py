"""What the public Tracker promises, whatever the method."""

import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from edge_tracker import Frame, State, Tracker
from edge_tracker.errors import BoxError, FrameError, SettingError
from edge_tracker.simulator import Camera, Key, Scene, Thing
from tests.methods import (
    VARIANTS,
    both_arithmetics,
    each_of,
    eventful_scene,
    every_method,
    every_method_by_looks,
    follow,
    same_snapshots,
    started,
)

SCENE = eventful_scene()
FRAMES = list(SCENE.frames())
GLIDE = Scene([Thing(x=60, y=200, path=[Key(40, x=220, y=120)])], width=320, height=240, frame_count=40)


def test_importing_the_package_loads_no_numba():
    code = "import sys; from edge_tracker import Box, Frame; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@each_of(VARIANTS)
@both_arithmetics
def test_a_tracker_restored_at_any_frame_goes_on_with_the_same_bits(options, arithmetic):
    tracker = started(SCENE, **options, arithmetic=arithmetic)
    for frame in FRAMES[1:]:
        restored = Tracker.from_settings(tracker.settings)
        restored.restore(tracker.snapshot())
        assert restored.update(frame) == tracker.update(frame)
        assert same_snapshots(restored.snapshot(), tracker.snapshot())
    assert restored.verdict == tracker.verdict


@every_method
def test_a_second_init_leaves_nothing_of_the_first_target(method):
    tracker = started(SCENE, (10, 150, 90, 60), method=method)
    tracker.update(FRAMES[20])
    tracks = [tracker.init(FRAMES[0], SCENE.box(0)), *map(tracker.update, FRAMES[1:])]
    assert tracks == follow(SCENE, method=method)


@every_method
def test_padded_rows_give_the_same_track(method):
    def padded(frame):
        planes = [np.pad(frame.y, ((0, 0), (0, 64)), constant_values=255)]
        planes += [np.pad(plane, ((0, 0), (0, 32)), constant_values=255) for plane in (frame.u, frame.v)]
        buffer = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, frame.width + 64)
        return Frame.from_i420(buffer, frame.width, frame.height, frame.index, frame.time_ns)

    tracker = Tracker(method)
    tracks = [tracker.init(padded(FRAMES[0]), SCENE.box(0)), *(tracker.update(padded(frame)) for frame in FRAMES[1:])]
    assert tracks == follow(SCENE, method=method)


@every_method
@pytest.mark.parametrize("picture", [Frame.to_bgr, lambda frame: frame.y], ids=["bgr", "grey"])
def test_odd_sizes_and_views_of_larger_images_are_tracked(method, picture):
    bright = Thing(x=60, y=200, path=[Key(40, x=220, y=120)], colour=(255, 230, 200), accent=(0, 0, 0))
    first, *rest = (picture(frame)[:237, :315] for frame in GLIDE.replace(things=[bright]).frames())
    tracker = Tracker(method)
    tracker.init(first, GLIDE.box(0))
    last = [tracker.update(image) for image in rest][-1]
    assert last.state == State.TRACKING
    assert math.dist(last.box.centre, GLIDE.box(39).centre) < 8


@every_method
def test_updates_leave_no_memory_behind_and_copy_no_image(method):
    tracker = started(SCENE, method=method)
    tracker.update(FRAMES[1])
    tracemalloc.start()
    for frame in FRAMES * 5:
        tracker.update(frame)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4096


@every_method
@pytest.mark.parametrize("drop_every", [None, 4])
def test_velocity_comes_from_capture_times(method, drop_every):
    tracks = follow(GLIDE.replace(frame_rate=50, camera=Camera(drop_every=drop_every)), method=method)
    assert np.mean([track.velocity for track in tracks[8:]], axis=0) == pytest.approx((200, -100), abs=12)


@every_method
def test_bare_images_are_consecutive_at_the_stated_rate(method):
    first, *rest = (frame.to_bgr() for frame in GLIDE.frames())
    tracker = Tracker(method, frame_rate=10)
    tracker.init(first, GLIDE.box(0))
    assert np.mean([tracker.update(image).velocity for image in rest][8:], axis=0) == pytest.approx((40, -20), abs=3)


@every_method_by_looks
@both_arithmetics
def test_a_resumed_tracker_finds_its_target_in_a_frame_of_another_size(method, arithmetic):
    tracker = started(SCENE, method=method, arithmetic=arithmetic)
    tracker.update(FRAMES[1])
    tracker.resume()
    later = Scene([Thing(x=330, y=210, width=32)], width=400, height=300, frame_count=30, seed=1)
    last = [tracker.update(frame) for frame in later.frames()][-1]
    assert last.state == State.TRACKING
    assert math.dist(last.box.centre, (330, 210)) < 6
    with pytest.raises(FrameError, match="400x300 to 320x240"):
        tracker.update(FRAMES[2])


@each_of(VARIANTS)
def test_pictures_of_the_model_change_no_state(options):
    tracker = started(SCENE, **options)
    before = tracker.snapshot()
    image, histograms = tracker.weight_image(FRAMES[0]), tracker.histograms()
    assert same_snapshots(before, tracker.snapshot())
    assert (image.dtype, image.shape) == (np.uint8, (120, 160))
    assert [shares.sum() for shares in histograms.values()] == pytest.approx([1] * max(len(histograms), 1))


@every_method
def test_the_weight_image_is_brightest_on_the_target(method):
    image = started(SCENE, method=method).weight_image(FRAMES[0])
    assert image[40:50, 35:45].mean() > image.mean() + 10


@every_method
@pytest.mark.parametrize(
    ("box", "reason"),
    [
        ((10, 10, 1, 1), "too small"),
        ((319, 10, 50, 50), "too small"),
        ((10, 10, 0, 20), "empty"),
        ((50, 50, -20, -20), "empty"),
        ((10, math.nan, 20, 20), "finite"),
        ((10, 10, math.inf, 20), "finite"),
        ((400, 10, 20, 20), "outside the 320x240 frame"),
        ((-30, -30, 20, 20), "outside"),
        ((1e308, 0, 1e308, 20), "outside"),
        ((1, 2, 3), "four numbers"),
        ("1234", "four numbers"),
        (None, "four numbers"),
    ],
)
def test_a_bad_box_is_refused_with_the_reason_and_the_old_target_stays(method, box, reason):
    tracker = started(SCENE, method=method)
    before = tracker.snapshot()
    with pytest.raises(BoxError, match=reason):
        tracker.init(FRAMES[0], box)
    assert same_snapshots(before, tracker.snapshot())


@every_method
def test_a_box_partly_outside_is_cut_to_the_frame(method):
    assert Tracker(method).init(FRAMES[0], np.array([-10, 200, 50, 60])).box == (0, 200, 40, 40)


@every_method
@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (None, "NumPy array"),
        (np.zeros((240, 320), np.float32), "float32"),
        (np.zeros((240, 320, 2), np.uint8), "grey .* or BGR"),
        (np.zeros((0, 0), np.uint8), "pixels a side"),
        (np.zeros((120, 160), np.uint8), "changed from 320x240 to 160x120"),
        (Frame(FRAMES[1].planes, 1, 0.5), "time_ns"),
        (Frame(FRAMES[1].planes, 1, 2**63), "time_ns"),
    ],
)
def test_a_bad_image_is_refused_with_the_reason_and_changes_nothing(method, image, reason):
    tracker = started(SCENE, method=method)
    before = tracker.snapshot()
    with pytest.raises(FrameError, match=reason):
        tracker.update(image)
    assert same_snapshots(before, tracker.snapshot())


@pytest.mark.parametrize("call", [lambda tracker: tracker.update(FRAMES[0]), Tracker.snapshot, Tracker.resume])
def test_a_tracker_with_no_target_says_so(call):
    with pytest.raises(SettingError, match="call init"):
        call(Tracker())
