import cv2
import numpy as np
import pytest

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SettingError, SourceError
from edge_tracker.sources.folders import list_clips
from edge_tracker.sources.opening import open_source
from tests.sources.footage import SCENE, scene_index_of, write_images, write_video


def open_path(path, **settings):
    return open_source(SourceSettings(str(path), **settings))


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def test_images_come_in_natural_order_whatever_their_case(tmp_path):
    write_images(tmp_path, ["Frame1.JPG", "frame2.png", "FRAME9.Jpeg", "frame10.bmp", "frame0100.jpg"])
    (tmp_path / "._frame2.png").write_text("from macOS")
    (tmp_path / "notes.txt").write_text("not a frame")
    assert [scene_index_of(frame) for frame in open_path(tmp_path)] == [0, 1, 2, 3, 4]


def test_odd_sizes_and_grey_images_are_read(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), SCENE.frame(0).y[:101, :75])
    assert [(frame.width, frame.height) for frame in open_path(tmp_path)] == [(75, 101)]


def test_a_video_keeps_its_own_times_unless_a_rate_is_set(tmp_path):
    video = write_video(tmp_path / "slow.mkv", frame_rate=10)
    assert [frame.time_ns for frame in open_path(video)] == [index * 10**8 for index in range(30)]
    assert [frame.time_ns for frame in open_path(video, frame_rate=200)] == [index * 5 * 10**6 for index in range(30)]


@pytest.mark.parametrize(
    ("frames", "truth", "first_box"),
    [
        ("img", "groundtruth_rect.txt", (9, 19, 30, 40)),
        ("img", "groundtruth_rect.2.txt", (9, 19, 30, 40)),
        ("color", "groundtruth.txt", (10, 20, 30, 40)),
        (".", "GroundTruth.TXT", (10, 20, 30, 40)),
    ],
)
def test_a_sequence_brings_its_ground_truth(tmp_path, frames, truth, first_box):
    write_images(tmp_path / frames, ["1.jpg", "2.jpg"])
    (tmp_path / "groundtruth_rect.1.txt").touch()
    (tmp_path / truth).write_text("10,20,30,40\nNaN,NaN,NaN,NaN\n")
    assert open_path(tmp_path).truth == [first_box, None]


def test_short_ground_truth_is_reported_and_filled(tmp_path, caplog):
    video = write_video(tmp_path / "video.mp4")
    (tmp_path / "groundtruth.txt").write_text("1,2,3,4")
    assert open_path(tmp_path).truth == [(1, 2, 3, 4)] + [None] * 29
    assert "1 rows for 30 frames" in caplog.text
    assert open_path(video).truth is None


def test_a_sequence_that_is_annotated_from_a_later_frame_starts_there(tmp_path):
    folder = write_images(tmp_path / "David" / "img", ["0001.jpg", "0300.jpg"])
    for number in {*range(2, 771)} - {300}:
        (folder / f"{number:04}.jpg").touch()
    (folder.parent / "groundtruth_rect.txt").write_text("1,1,9,9\n" * 471)
    source = open_path(folder.parent)
    assert (source.frame_count, scene_index_of(source.read(0))) == (471, 1)


@pytest.mark.parametrize(("sequence", "clip"), [("otb/Dog", "Dog"), ("vot/bag", "vot_bag")])
def test_published_layouts_match_their_clips(layouts, clips, sequence, clip):
    with open_path(layouts / sequence) as published, open_path(clips / clip) as encoded:
        assert published.truth[0] == pytest.approx(encoded.truth[0], abs=0.006)
        for image, frame in zip(published, encoded, strict=True):
            assert np.abs(image.y.astype(int) - frame.y).mean() < 4


def test_lists_clips(tmp_path):
    clips = [write_video(tmp_path / "b2" / "video.mp4").parent, write_images(tmp_path / "B10/img", ["1.png"]).parent]
    clips.append(write_video(tmp_path / "c.MP4"))
    (tmp_path / "empty").mkdir()
    assert list_clips(tmp_path) == clips
    assert list_clips(clips[1]) == [clips[1]]
    assert list_clips(tmp_path / "empty") == []
    write_images(tmp_path, ["plot.png", "poster.png"])
    (clips[0] / "groundtruth.txt").write_text("1,2,3,4")
    assert list_clips(tmp_path) == clips
    assert list_clips(clips[0]) == [clips[0]]


@pytest.mark.parametrize(("name", "codec"), [("cut.avi", "mjpeg"), ("cut.mkv", "mjpeg")])
def test_a_cut_video_gives_what_it_has_and_says_so(tmp_path, capfd, name, codec):
    video = cut_in_half(write_video(tmp_path / name, codec=codec, frame_rate=10))
    capfd.readouterr()
    source = open_path(video)
    count = len(list(source))
    assert 5 < count < 20
    assert f"ended early, after {count} of its 30 frames" in source.ended_early
    assert capfd.readouterr() == ("", "")


def _file(path, content):
    path.write_bytes(content)
    return path


def _second_image(folder, name, spoil):
    spoil(write_images(folder, ["1.png", name]) / name)
    return folder


BAD_INPUTS = {
    "no such file or folder": lambda folder: folder / "absent.mp4",
    r"rtsp:/me:\*\*\*@cam": lambda folder: "rtsp:/me:hunter2@cam",
    r"empty\.mp4 is empty": lambda folder: _file(folder / "empty.mp4", b""),
    r"noise\.mp4: it is not a video": lambda folder: _file(folder / "noise.mp4", bytes(range(256)) * 40),
    r"notes\.txt: it is not a video": lambda folder: _file(folder / "notes.txt", b"10,20,30,40\n" * 400),
    r"cut\.mp4: .* cut short": lambda folder: cut_in_half(write_video(folder / "cut.mp4")),
    "holds no images and no video": lambda folder: folder,
    "holds clips, not frames": lambda folder: write_video(folder / "a" / "video.mp4").parent.parent,
    "holds 2 videos": lambda folder: [write_video(folder / name) for name in ("a.mp4", "b.mp4")][0].parent,  # noqa: RUF015
    r"2\.png is empty": lambda folder: _second_image(folder, "2.png", lambda path: path.write_text("")),
    r"2\.png: it is cut short": lambda folder: _second_image(folder, "2.png", cut_in_half),
    r"2\.jpg: .*cut short": lambda folder: _second_image(folder, "2.jpg", cut_in_half),
    r"2\.bmp: it is not an image": lambda folder: _second_image(folder, "2.bmp", lambda path: path.write_text("text")),
    r"size changes: .*2\.png is 16x9": lambda folder: _second_image(
        folder, "2.png", lambda path: cv2.imwrite(str(path), np.zeros((9, 16), np.uint8))
    ),
}


@pytest.mark.parametrize("cause", BAD_INPUTS)
def test_bad_input_names_its_cause_and_nothing_else(tmp_path, capfd, cause):
    path = BAD_INPUTS[cause](tmp_path)
    capfd.readouterr()
    with pytest.raises(SourceError, match=cause):
        list(open_path(path))
    assert capfd.readouterr() == ("", "")


def test_a_source_must_be_named():
    with pytest.raises(SettingError, match="name a source"):
        open_source(SourceSettings())
