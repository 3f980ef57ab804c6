"""Packed colours that are read in place give the same bits as OpenCV's conversion of the whole image."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_tracker import Frame, State, Tracker
from edge_tracker.core.background.grid import VIEW, sample
from edge_tracker.core.records import new_record
from tests.methods import VARIANTS, each_of, eventful_scene, same_snapshots

FORMATS = {"RGB888": [0, 1, 2], "BGR888": [2, 1, 0], "XRGB8888": [0, 1, 2, 1], "XBGR8888": [2, 1, 0, 1]}
layouts = st.tuples(st.sampled_from(list(FORMATS)), st.integers(0, 3))


def packed(bgr, pixel_format, padding):
    """The image in one of picamera2's formats, with this many unused pixels after each row."""
    height, width, _ = bgr.shape
    array = np.pad(bgr[..., FORMATS[pixel_format]], ((0, 0), (0, padding), (0, 0))).copy()[:, :width]
    frame = Frame.from_picamera2(array, {"format": pixel_format, "size": (width, height)})
    assert np.shares_memory(frame.planes.pixels, array)
    return frame


def states_if_the_same(options, images, boxes, layout):
    """Follow each box in both kinds of frame, which its trackers share. Gives the states that occurred."""
    pairs, states = [(Tracker(**options), Tracker(**options)) for _ in boxes], set()
    for index, image in enumerate(images):
        in_place, converted = packed(image, *layout), Frame.from_image(image)
        for (first, second), box in zip(pairs, boxes, strict=True):
            track = first.update(in_place) if index else first.init(in_place, box)
            assert track == (second.update(converted) if index else second.init(converted, box))
            states.add(track.state)
    assert all(same_snapshots(first.snapshot(), second.snapshot()) for first, second in pairs)
    return states


@pytest.fixture(scope="module")
def eventful():
    scene = eventful_scene()
    return [frame.to_bgr() for frame in scene.frames()], scene.box(0)


@each_of(VARIANTS)
@settings(max_examples=6)
@given(layout=layouts, width=st.integers(300, 320), height=st.integers(220, 240))
def test_targets_that_are_followed_lost_and_searched_for(eventful, options, layout, width, height):
    images, box = eventful
    blank = [np.zeros_like(images[0])] * 20
    cut = [image[:height, :width] for image in [*images[:13], *blank, *images[27:]]]
    states = states_if_the_same(options, cut, [box, (width - 90, height - 70, 90, 70)], layout)
    assert {State.TRACKING, State.LOST} <= states


@each_of(VARIANTS)
@settings(max_examples=12)
@given(layout=layouts, width=st.integers(8, 150), height=st.integers(8, 150), seed=st.integers(0, 99))
def test_noise_of_every_colour_up_to_the_frames_edges(options, layout, width, height, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    images = [np.roll(noise, step, axis=1) for step in range(4)]
    states_if_the_same(options, images, [(0, 0, width, height), (width - 6, height - 6, 6, 6)], layout)


@pytest.mark.parametrize("size", [(641, 481), (1281, 720), (1920, 1080), (8192, 8)], ids=str)
def test_the_backgrounds_grid_at_each_size_of_cell(size):
    image = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    in_place, converted = new_record(VIEW), new_record(VIEW)
    sample(in_place, Frame.from_bgr(image).planes)
    sample(converted, Frame.from_image(image).planes)
    cells = converted.columns * converted.rows
    assert cells and np.array_equal(in_place.samples[:, :cells], converted.samples[:, :cells])


def test_every_colour_has_opencvs_levels():
    view, image = new_record(VIEW), np.empty((256, 256, 3), np.uint8)
    image[..., 0], image[..., 1] = np.indices((256, 256))
    for red in range(256):
        image[..., 2] = red
        blocks = cv2.resize(image, (512, 512), interpolation=cv2.INTER_NEAREST)
        sample(view, Frame.from_bgr(blocks).planes)
        converted = Frame.from_image(blocks)
        expected = np.stack([converted.y[::2, ::2], converted.u, converted.v])
        assert np.array_equal(view.samples[:, : 256 * 256].reshape(3, 256, 256), expected)
