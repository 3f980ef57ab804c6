import hashlib
import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from edge_tracker.simulator import (
    Background,
    Camera,
    Cut,
    Key,
    Light,
    Scene,
    Span,
    Thing,
    Wave,
    load_scene,
    scene_names,
)
from edge_tracker.simulator.numbers import ONE, sine_q16

CHECKSUMS = {
    "blur": "a3bcfc67537763de",
    "demo": "61a88dfd24ee773f",
    "dropped-frames": "a17c05881283a044",
    "light": "f795a953fa2d83d0",
    "look-alike": "cc7772f15d0324cb",
    "monochrome": "ce6c9a8eeeaf9071",
    "noise": "a5b1dcfc3058faa4",
    "occlusion": "99ee78fcd2868c0b",
    "pan-tilt": "ba156d7ce4ff5b3e",
    "return": "e23fe24aab2df995",
    "rotation": "a62c44408480252d",
    "shake": "7fc750e6078c574c",
    "size": "3b21421a22d2f404",
    "translation": "5ee172dac092ca4d",
}
BLACK = Background("plain", (0, 0, 0))
CLEAN = Camera(noise=0)


def checksum(scene):
    digest = hashlib.sha256()
    for index in range(0, scene.frame_count, 17):
        digest.update(scene.i420(index).tobytes() + repr(tuple(scene.truth(index))).encode())
    return digest.hexdigest()[:16]


def white(**options):
    return Thing(pattern="plain", colour=(255, 255, 255), **options)


def coverage(thing, index=0, camera=CLEAN):
    scene = Scene([thing], width=160, height=120, background=BLACK, camera=camera)
    return (scene.frame(index).y - 16.0) / 219, scene


def centroid(weights):
    rows, columns = np.indices(weights.shape) + 0.5
    return np.average(columns, weights=weights), np.average(rows, weights=weights)


@pytest.mark.parametrize("name", scene_names())
def test_the_named_scenes_are_the_same_on_every_machine(name):
    assert checksum(load_scene(name)) == CHECKSUMS[name]


@given(st.integers(-720 * ONE, 720 * ONE))
def test_the_sine_is_right_to_its_last_bit(degrees_q16):
    assert sine_q16(degrees_q16) == pytest.approx(math.sin(math.radians(degrees_q16 / ONE)) * ONE, abs=0.51)


@given(
    st.sampled_from(["ellipse", "rectangle"]),
    st.tuples(st.floats(60, 100), st.floats(50, 70)),
    st.tuples(st.floats(20, 60), st.floats(20, 60)),
    st.floats(-180, 180),
)
@example("rectangle", (60, 50.25), (20, 20), 44)
def test_a_thing_is_drawn_where_and_as_large_as_the_truth_says(shape, centre, size, angle):
    drawn, scene = coverage(white(shape=shape, x=centre[0], y=centre[1], width=size[0], height=size[1], angle=angle))
    box = scene.box(0)
    assert box.centre == pytest.approx(centre, abs=1e-4)
    assert centroid(drawn) == pytest.approx(centre, abs=0.02)
    assert drawn.sum() == pytest.approx(math.prod(size) * (1 if shape == "rectangle" else math.pi / 4), rel=0.005)
    rows, columns = np.nonzero(drawn > 0.3)
    edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    assert edges == pytest.approx((box.x, box.y, box.x + box.w, box.y + box.h), abs=1.5)


def test_a_creep_of_a_twentieth_of_a_pixel_shows_in_every_frame():
    thing = white(x=80, y=60, path=[Key(20, x=81)])
    found = [centroid(coverage(thing, index)[0])[0] for index in range(21)]
    assert np.diff(found) == pytest.approx(0.05, abs=0.005)


def test_markings_move_with_the_thing():
    scene = Scene([Thing(x=40, y=40, path=[Key(1, 100, 70)])], width=160, height=120, background=BLACK, camera=CLEAN)
    np.testing.assert_array_equal(np.roll(scene.frame(0).y, (30, 60), (0, 1)), scene.frame(1).y)
    assert scene.frame(0).y[30:50, 30:50].std() > 10


def test_blur_smears_along_the_motion_and_keeps_the_centre_and_the_light():
    thing = white(x=20, y=60, width=10, shape="rectangle", path=[Key(2, x=140)])
    drawn, _ = coverage(thing, 1, Camera(noise=0, shutter=0.5))
    assert centroid(drawn) == pytest.approx((80, 60), abs=0.05)
    assert drawn.sum() == pytest.approx(100, rel=0.01)
    assert np.count_nonzero(drawn.any(axis=0)) == pytest.approx(10 + 30, abs=1)
    assert np.count_nonzero(drawn.any(axis=1)) == 10


def test_a_panning_camera_moves_the_background_and_the_truth_alike():
    scene = Scene(camera=Camera(noise=0, path=[Key(1, x=10, y=-6), Key(2, x=-5000, y=9000)]))
    np.testing.assert_array_equal(scene.frame(0).y[:-6, 10:], scene.frame(1).y[6:, :-10])
    assert scene.box(1).centre == (310, 246)
    assert scene.frame(2).y.std() > 10


def test_a_shaking_camera_keeps_the_truth_exact():
    positions = []
    for index in range(12):
        drawn, scene = coverage(white(x=80, y=60), index, Camera(noise=0, shake=8))
        positions.append(scene.box(index).centre)
        assert centroid(drawn) == pytest.approx(positions[-1], abs=0.02)
    assert 1 < np.abs(np.subtract(positions, (80, 60))).max() <= 8


@pytest.mark.parametrize(
    ("things", "visibility"),
    [
        ([Thing()], 1),
        ([Thing(x=0)], 0.5),
        ([Thing(x=640, y=480, shape="rectangle")], 0.25),
        ([Thing(x=-30)], 0),
        ([Thing(hidden=[Span(0, 0)])], 0),
        ([Thing(), Thing(x=370, width=100, shape="rectangle")], 0.5),
        ([Thing(), Thing(width=100)], 0),
        ([Thing(), Thing(width=100, layer=-1)], 1),
    ],
)
def test_visibility_is_the_share_in_view_and_uncovered(things, visibility):
    assert Scene(things).truth(0).visibility == pytest.approx(visibility, abs=0.002)


def test_cuts_show_black_or_another_place():
    scene = Scene(cuts=[Cut(1, 1), Cut(2, 2, "elsewhere")])
    assert not scene.frame(1).to_bgr().any()
    assert abs(np.corrcoef(scene.frame(0).y.ravel(), scene.frame(2).y.ravel())[0, 1]) < 0.3
    assert [scene.truth(index).visibility for index in range(4)] == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("light", "expected_rgb"),
    [({}, (160, 120, 100)), ({"brightness": 0.5}, (80, 60, 50)), ({"red": 1.15, "blue": 0.85}, (184, 120, 85))],
)
def test_light_multiplies_red_green_and_blue(light, expected_rgb):
    scene = Scene(background=Background("plain", (160, 120, 100)), camera=CLEAN, light=[Light(0, **light)])
    assert scene.frame(0).to_bgr()[0, 0, ::-1].tolist() == pytest.approx(expected_rgb, abs=2)


@pytest.mark.parametrize("deviation", [2, 20])
def test_noise_has_its_stated_strength_and_does_not_repeat(deviation):
    scene = Scene([Thing(x=-99)], background=Background("plain"), camera=Camera(noise=deviation))
    clean = scene.replace(camera=CLEAN).frame(0).y
    noise = np.array([frame.y.astype(np.float32) - clean for frame in scene.replace(frame_count=40).frames()])
    assert noise.std() == pytest.approx(deviation, rel=0.02)
    assert abs(noise.mean()) < 0.1
    assert np.abs(np.corrcoef(noise.reshape(40, -1)) - np.eye(40)).max() < 0.02
    assert noise.mean(axis=0).std() == pytest.approx(deviation / math.sqrt(40), rel=0.05)


def test_a_monochrome_camera_gives_grey_frames():
    frame = Scene(camera=Camera(monochrome=True)).frame(3)
    assert not frame.has_colour
    np.testing.assert_array_equal(frame.y, Scene().frame(3).y)


def test_dropped_frames_leave_gaps_in_number_and_time():
    frames = list(Scene(frame_count=7, frame_rate=50, camera=Camera(drop_every=3)).frames())
    assert [(frame.index, frame.time_ns) for frame in frames] == [(n, n * 20_000_000) for n in (0, 1, 3, 4, 6)]


def test_a_frame_does_not_depend_on_what_was_drawn_before():
    in_order = [frame.planes.pixels for frame in load_scene("shake").replace(frame_count=6).frames()]
    scene = load_scene("shake")
    for index in (5, 0, 3, 3):
        np.testing.assert_array_equal(scene.frame(index).planes.pixels, in_order[index])


def test_the_seed_changes_the_picture_and_not_the_motion():
    first, second = (Scene([Thing(waves=[Wave(period=9, x=50)])], seed=seed) for seed in (1, 2))
    assert first.box(4) == second.box(4)
    assert (first.frame(4).y != second.frame(4).y).mean() > 0.9


def test_keys_set_each_value_on_its_own():
    scene = Scene([Thing(x=0, y=0, path=[Key(10, x=100), Key(20, y=40, scale=2)])])
    assert [(*scene.box(n).centre, scene.box(n).w) for n in (5, 10, 50)] == [(50, 10, 50), (100, 20, 60), (100, 40, 80)]


@given(
    st.sampled_from(["ellipse", "rectangle"]),
    st.lists(st.sampled_from([1, 1.5, 30, 4096]), min_size=2, max_size=2),
    st.sampled_from([0.05, 1, 20]),
    st.sampled_from([-1e6, 0, 8, 1e6]),
    st.sampled_from([0, 45, 1e6]),
)
def test_the_extremes_of_every_range_render(shape, size, scale, x, angle):
    thing = white(shape=shape, width=size[0], height=size[1], x=8, y=8, path=[Key(2, x=x, scale=scale, angle=angle)])
    camera = Camera(noise=64, shutter=1, shake=200)
    scene = Scene([thing], width=16, height=16, camera=camera, light=[Light(0, 4, 4, 0)], background=BLACK)
    with np.errstate(all="raise"):
        assert scene.i420(1).shape == (24, 16)
        assert 0 <= scene.truth(1).visibility <= 1
    assert min(scene.box(1)[2:]) > 0.99
