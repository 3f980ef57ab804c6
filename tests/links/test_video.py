import shutil
import threading
from types import SimpleNamespace

import cv2
import pytest

from edge_tracker.errors import LinkError
from edge_tracker.frame import Frame
from edge_tracker.links import video
from tests.runtime.scripts import frames, play
from tests.support import wait_until


def read_video(path):
    capture = cv2.VideoCapture(str(path))
    images = []
    while (image := capture.read()[1]) is not None:
        images.append(image)
    return images


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi"])
def test_every_frame_is_written_with_its_box(tmp_path, suffix):
    odd = [Frame.from_image(frame.to_bgr()[:239, :319], frame.index, frame.time_ns) for frame in frames(0, 12)]
    last = play(odd, {"video.path": str(tmp_path / f"out{suffix}")}).records[-1]
    images = read_video(tmp_path / f"out{suffix}")
    assert len(images) == 12 and images[0].shape == (240, 320, 3)
    blue, green, red = images[-1][round(last.y + last.h), round(last.x + 3)].astype(int)
    assert green > max(blue, red) + 40


def test_p5_an_existing_file_is_left_alone(tmp_path):
    (tmp_path / "out.mp4").write_text("the source")
    play(frames(0, 3), {"video.path": str(tmp_path / "out.mp4")})
    assert (tmp_path / "out.mp4").read_text() == "the source"
    assert len(read_video(tmp_path / "out.0001.mp4")) == 3


def test_a_slow_encoder_drops_live_frames_and_counts_them(tmp_path, monkeypatch):
    encoder, annotated = threading.Event(), video.annotated
    monkeypatch.setattr(video, "WAITING_BYTES", 0)
    monkeypatch.setattr(video, "annotated", lambda *arguments: encoder.wait(30) and annotated(*arguments))
    run = play([*frames(0, 20), lambda _: encoder.set()], {"video.path": str(tmp_path / "out.mp4")}, live=True)
    assert (len(run.records), run.summary.statistics.links["video"].dropped) == (20, 18)


def test_p4_a_full_disk_pauses_a_live_video_and_fails_that_of_a_file(tmp_path, monkeypatch, caplog):
    disk = SimpleNamespace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    with pytest.raises(LinkError):
        play(frames(0, 5), {"video.path": str(tmp_path / "file.mp4")})
    assert not (tmp_path / "file.mp4").exists()
    caplog.clear()

    def make_room(run):
        wait_until(lambda: run.service.statistics().links["video"].dropped == 5)
        disk.free = 1 << 30

    play([*frames(0, 5), make_room, *frames(5, 9)], {"video.path": str(tmp_path / "live.mp4")}, live=True)
    assert len(read_video(tmp_path / "live.mp4")) == 4 and caplog.text.count("the disk is full") == 1
