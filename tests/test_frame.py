"""The kinds of array that a frame is made from."""

import re

import numpy as np
import pytest

from edge_tracker import Frame, OpenCVTracker, Tracker
from edge_tracker.errors import FrameError
from edge_tracker.simulator import Scene, Thing, load_scene

SCENE = Scene([Thing(x=40, y=30, width=20)], width=96, height=64)
PICTURE = SCENE.frame(0)
BGR = PICTURE.to_bgr()
FOURTH = np.random.default_rng(0).integers(0, 256, (64, 96, 1), np.uint8)


def same_planes(first, second):
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in "yuv")


def configuration(pixel_format, size=(96, 64)):
    return {"main": {"format": pixel_format, "size": size}, "lores": None}


@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[:63, :91]], ids=["whole", "odd view"])
def test_a_fourth_channel_changes_nothing(part):
    three, four, tracks = BGR[part], np.dstack([BGR, FOURTH])[part], []
    assert same_planes(Frame.from_image(four), Frame.from_image(three))
    for image in three, four:
        tracker = Tracker()
        tracker.init(image, SCENE.box(0))
        tracks.append(tracker.update(np.roll(image, 3, axis=1)))
    assert tracks[0] == tracks[1]


@pytest.mark.parametrize(
    ("pixel_format", "array"),
    [
        ("RGB888", BGR),
        ("BGR888", BGR[..., ::-1]),
        ("XRGB8888", np.dstack([BGR, FOURTH])),
        ("XBGR8888", np.dstack([BGR[..., ::-1], FOURTH])),
    ],
)
def test_picamera2s_channels_are_read_in_their_order(pixel_format, array):
    frame = Frame.from_picamera2(array, configuration(pixel_format), index=3, time_ns=4)
    assert same_planes(frame, Frame.from_image(BGR))
    assert (frame.index, frame.time_ns) == (3, 4)


def padded_planes(frame, order="uv", padding=32):
    planes = [np.pad(getattr(frame, name), ((0, 0), (0, padding // (1 if name == "y" else 2)))) for name in "y" + order]
    return np.concatenate([plane.ravel() for plane in planes]).reshape(-1, frame.width + padding)


@pytest.mark.parametrize(("pixel_format", "order"), [("YUV420", "uv"), ("YVU420", "vu")])
def test_picamera2s_padded_planes_are_read_in_place_from_any_stream(pixel_format, order):
    array = padded_planes(PICTURE, order)
    stream = configuration(pixel_format)["main"]
    for arguments in [configuration(pixel_format)], [stream], [configuration("RGB888") | {"lores": stream}, "lores"]:
        frame = Frame.from_picamera2(array, *arguments)
        assert same_planes(frame, PICTURE)
        assert np.shares_memory(frame.y, array)


@pytest.mark.parametrize("padding", [0, 64])
@pytest.mark.parametrize("size", [(320, 240), (640, 360), (640, 480)], ids=str)
def test_a_bare_yuv420_array_is_refused_with_the_calls_that_take_it(size, padding):
    frame = load_scene("translation").replace(width=size[0], height=size[1]).frame(0)
    array, box = padded_planes(frame, padding=padding), (100, 100, 40, 40)
    for tracker in Tracker(), OpenCVTracker():
        with pytest.raises(FrameError, match=f"YUV420 of {size[1]} rows.*from_picamera2.*from_image"):
            tracker.init(array, box)
        tracker.init(Frame.from_image(array), box)


def test_no_grey_picture_is_taken_for_yuv420():
    """The drawn ones have a floor in just the bottom third, or a pattern that repeats across the whole picture."""
    random, view = np.random.default_rng(0), load_scene("translation").frame(0).y
    pictures = [view[: 3 * random.integers(8, 160), : 2 * random.integers(12, 320)] for _ in range(30)]
    rows, columns = np.indices((240, 160))
    for drawn in np.where(rows < 160, 200, 128), np.where(rows < 160, view[:240, :160], 128), columns % 80 * 3:
        pictures += [drawn.astype(np.uint8), (drawn + random.integers(0, 9, drawn.shape)).astype(np.uint8)]
    tracker = Tracker()
    for picture in pictures:
        assert tracker.init(picture, (4, 4, 16, 16)).box == (4, 4, 16, 16)


@pytest.mark.parametrize(
    ("array", "arguments", "reason"),
    [
        (BGR, [None], "no main stream"),
        (BGR, [configuration("RGB888"), "lores"], "no lores stream"),
        (BGR, [configuration("RGB888"), "lorez"], "no lorez stream"),
        (BGR, [configuration("SBGGR10")], "SBGGR10: configure one of YUV420"),
        (BGR, [configuration("XBGR8888")], r"shape \(64, 96, 4\), not \(64, 96, 3\)"),
        (SCENE.i420(0), [configuration("YUV420", (640, 480))], "640x480 needs the shape"),
    ],
)
def test_an_array_that_does_not_match_its_configuration_is_refused(array, arguments, reason):
    with pytest.raises(FrameError, match=reason):
        Frame.from_picamera2(array, *arguments)


@pytest.mark.parametrize(
    "image",
    [BGR.astype(np.uint16) << 8, BGR.astype(np.uint16) << 4, BGR / 255, BGR.astype(np.float32), BGR.astype(int)],
    ids=["16 bits", "12 bits", "0 to 1", "0 to 255", "int64"],
)
def test_the_fix_in_the_message_for_a_wider_type_gives_the_picture_back(image):
    with pytest.raises(FrameError, match=str(image.dtype)) as error:
        Frame.from_image(image)
    fix = re.search(r"np\.clip\(.*np\.uint8\)", str(error.value))[0]
    assert np.abs(eval(fix, {"np": np, "image": image}).astype(int) - BGR).max() <= 1
