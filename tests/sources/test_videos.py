import logging
import os
from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.opening import open_source
from tests.sources.footage import SCENE, scene_index_of, write_video


def open_path(path, **settings):
    return open_source(SourceSettings(str(path), **settings))


def times_ms(path, **settings):
    return [frame.time_ns / 1e6 for frame in open_path(path, **settings)]


def remux(original, path, stamp=lambda pts: pts, prepare=lambda stream: None, **options):
    with av.open(str(original)) as source, av.open(str(path), "w", options=options) as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        stream.time_base = source.streams.video[0].time_base
        prepare(stream)
        for packet in source.demux():
            if packet.size:
                packet.pts, packet.dts, packet.stream = stamp(packet.pts), stamp(packet.dts), stream
                copy.mux(packet)
    return path


def test_a_bare_stream_has_its_own_rate_or_the_times_beside_it(tmp_path):
    video = write_video(tmp_path / "pi.h264", codec="libx264", frame_rate=90)
    assert times_ms(video) == pytest.approx([index * 1000 / 90 for index in range(30)])
    (tmp_path / "pi.pts").write_text(
        "\ufeff# timecode format v2\r\n" + "".join(f"{5 + i * i},5\r\n\r\n" for i in range(30))
    )
    assert times_ms(video) == [index * index for index in range(30)]
    assert times_ms(video, frame_rate=10)[-1] == 2900
    (tmp_path / "pi.pts").write_text("0\n10\n5\n20\n")
    with pytest.raises(SourceError, match=r"pi\.pts, line 3"):
        open_path(video)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mjpeg", "mjpeg", None), ("a.hevc", "libx265", {"x265-params": "vui-timing-info=0:log-level=none"})],
)
def test_a_file_with_no_rate_needs_one(tmp_path, name, codec, options):
    video = write_video(tmp_path / name, codec=codec, options=options)
    with pytest.raises(SourceError, match=r"source\.frame_rate"):
        open_path(video)
    assert times_ms(video, frame_rate=10)[-1] == 2900


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        (os.fsdecode(b"caf\xe9: 1.mp4"), "libx264", "yuv420p"),
        ("deep.mkv", "libx264", "yuv420p10le"),
        ("reordered.avi", "libx264", "yuv420p"),
        ("a.ts", "libx264", "yuv444p"),
        ("a.flv", "libx264", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
        ("a.mov", "png", "rgb24"),
    ],
)
def test_a_sound_file_gives_every_frame_at_its_time(tmp_path, name, codec, pixels):
    source = open_path(write_video(tmp_path / name, codec=codec, pixels=pixels, frame_rate=10))
    assert [(scene_index_of(frame), frame.time_ns) for frame in source] == [(i, i * 10**8) for i in range(30)]
    assert source.ended_early is None


@pytest.mark.parametrize("rate", [240, 900, 2000, 10_000])
def test_a_fast_camera_has_even_times_in_a_file_of_whole_milliseconds(tmp_path, rate):
    video = write_video(tmp_path / "a.mkv", codec="libx264", frame_rate=rate, options={"bf": "0"})
    assert times_ms(video) == pytest.approx([index * 1000 / rate for index in range(30)], rel=1e-4)


def test_uneven_times_are_kept_and_the_rate_is_not_that_of_their_clock(tmp_path):
    original = write_video(tmp_path / "a.ts", codec="libx264", frame_rate=90_000, options={"bf": "0"})
    source = open_path(remux(original, tmp_path / "b.ts", lambda pts: 3000 * pts + pts * pts * 77 % 901))
    assert source.frame_rate == pytest.approx(30, rel=0.1)
    assert [round(frame.time_ns * 9e-5) for frame in source] == [3000 * i + i * i * 77 % 901 for i in range(30)]


def test_trimmed_and_skipped_frames_are_no_damage(tmp_path):
    trimmed = open_path(remux(write_video(tmp_path / "a.mp4"), tmp_path / "b.mp4", lambda pts: pts - 5 * 512))
    assert (len(list(trimmed)), trimmed.frame_count, trimmed.ended_early) == (25, 25, None)
    skipping = open_path(remux(write_video(tmp_path / "a.avi", codec="mjpeg"), tmp_path / "b.avi", lambda pts: 3 * pts))
    assert [frame.time_ns for frame in skipping] == [index * 10**8 for index in range(30)]
    assert (skipping.frame_count, skipping.ended_early) == (30, None)


def test_an_mp4_that_is_cut_between_two_frames_says_so(tmp_path):
    video = remux(write_video(tmp_path / "a.mp4"), tmp_path / "b.mp4", movflags="faststart")
    with av.open(str(video)) as container:
        os.truncate(video, container.streams.video[0].index_entries[29].pos)
    source = open_path(video)
    assert len(list(source)) == 29 and "after 29 of its 30 frames" in source.ended_early


def test_a_phones_video_is_turned_upright(tmp_path):
    video = remux(write_video(tmp_path / "a.mp4"), tmp_path / "b.mp4", prepare=lambda s: s.set_display_rotation(90))
    assert np.abs(open_path(video).read(0).y - np.rot90(SCENE.frame(0).y).astype(int)).mean() < 4


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mkv", "ffv1", "gray16le"),
        ("a.avi", "ffv1", "gray12le"),
        ("a.mov", "png", "gray16be"),
        ("a.nut", "rawvideo", "gray10le"),
    ],
)
def test_deep_grey_video_has_one_scale(tmp_path, caplog, name, codec, pixels):
    caplog.set_level(logging.INFO)
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 30, width=16, height=16, pix_fmt=pixels)
        for brightest in [20] * 20 + [100] * 20:
            image = np.full((16, 16), 700, np.uint16)
            image[:, 8:], image[3, 3] = 700 + brightest, 1023
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, pixels)))
        container.mux(stream.encode(None))
    assert [(frame.y[0, 0], frame.y[0, 15]) for frame in open_path(tmp_path / name)][19:21] == [(16, 60), (16, 235)]
    assert "source.levels = [700, 800]" in caplog.text
    assert open_path(tmp_path / name, levels=(700, 720)).read(0).y[0, 15] == 235


@pytest.mark.parametrize("matrix", [Colorspace.ITU601, Colorspace.ITU709])
@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
def test_colours_are_those_of_an_image_whatever_the_coding(tmp_path, matrix, levels):
    colours = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    image = Frame.from_image(colours.repeat(16, 0).repeat(16, 1))
    still = type("Still", (), {"width": 64, "height": 64, "frames": lambda: [image]})
    tags = {"dst_colorspace": matrix, "dst_color_range": levels}
    frame = open_path(
        write_video(tmp_path / "a.mkv", still, "libx264", Fraction(30), options={"qp": "0"}, **tags)
    ).read(0)
    for ours, theirs, step in ((frame.y, image.y, 16), (frame.u, image.u, 8), (frame.v, image.v, 8)):
        assert np.abs(ours.astype(int) - theirs)[4::step, 4::step].max() <= 2


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.h264", "libx264"), ("a.mjpeg", "mjpeg")])
def test_a_frame_past_the_limit_is_refused_at_the_opening(tmp_path, name, codec):
    image = type("Wide", (), {"to_bgr": lambda: np.zeros((16, 8200, 3), np.uint8)})
    wide = type("Still", (), {"width": 8200, "height": 16, "frames": lambda: [image]})
    with pytest.raises(SourceError, match="8192 pixels a side, not 8200x16"):
        open_path(write_video(tmp_path / name, wide, codec), frame_rate=30)
