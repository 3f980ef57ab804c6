import errno
import shutil
import threading
import tracemalloc
from pathlib import Path

import pytest

from edge_tracker.commands import SaveRecording
from edge_tracker.config import Settings
from edge_tracker.errors import LinkError
from edge_tracker.links import recorder
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.simulator import Scene
from edge_tracker.sources.recording import RecordingSource
from tests.runtime.scripts import BY_COLOUR, ScriptedSource, frames, play, replies
from tests.support import ROOT


def settings(folder, **options):
    return {"record": {"folder": str(folder), **options}}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_loss_and_the_exit_are_saved(tmp_path):
    run = play(frames(0, 115), settings(tmp_path / "kept", seconds=1) | BY_COLOUR)
    assert names(tmp_path / "kept") == ["000001-lost.etrec", "000002-exit.etrec"]
    with RecordingSource(tmp_path / "kept/000001-lost.etrec") as source:
        indices = [frame.index for frame in source]
    assert indices[-1] == run.events[-1].frame and 30 <= len(indices) <= 40


def test_a_flickering_target_is_not_saved_at_every_loss(tmp_path):
    run = play([*frames(0, 99), *frames(99, 135) * 4], settings(tmp_path / "kept", seconds=10) | BY_COLOUR)
    assert sum(event.event == "lost" for event in run.events) == 4
    assert names(tmp_path / "kept") == ["000001-lost.etrec", "000002-exit.etrec"]


def test_a_stalled_disk_stalls_no_frame_and_memory_stays_bounded(tmp_path, monkeypatch):
    disk, write = threading.Event(), recorder.write_recording
    monkeypatch.setattr(recorder, "write_recording", lambda *arguments: disk.wait(30) and write(*arguments))
    peaks = []

    def free_the_disk(run):
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(run.records) == 200 and not run.replies
        disk.set()

    script = [*frames(0, 1), lambda _: tracemalloc.start(), *frames(1, 80), SaveRecording(), *frames(80, 90) * 12]
    run = play([*script, free_the_disk, replies(1)], settings(tmp_path / "kept", memory_mb=6), live=True)
    assert 4e6 < peaks[0] < 6.5e6
    assert run.replies[0].ok
    for path in (tmp_path / "kept").iterdir():
        assert replay_recording(RecordingSource(path), Settings()).identical


def test_the_quota_deletes_old_recordings_and_nothing_else(tmp_path):
    folder, limits = tmp_path / "kept", {"memory_mb": 2, "quota_mb": 4}
    folder.mkdir()
    (folder / "mine.etrec").write_text("renamed, so it is kept")
    play([*frames(0, 20), SaveRecording(), *frames(20, 21)], settings(folder, **limits))
    for _ in range(3):
        play(frames(0, 20), settings(folder, **limits))
    assert {"000001-command.etrec", "000005-exit.etrec", "mine.etrec"} <= set(names(folder))
    assert "000002-exit.etrec" not in names(folder)
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 4e6


def test_p4_a_full_disk_is_one_error_and_leaves_no_part_of_a_file(tmp_path, monkeypatch, caplog):
    def fill(file, *_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recorder, "write_recording", fill)
    script = [*frames(0, 3), SaveRecording(), replies(1, frames(3, 4)[0]), *frames(4, 9)]
    run = play(script, settings(tmp_path / "kept"), live=True)
    assert "No space left" in run.replies[0].error and names(tmp_path / "kept") == []
    assert [record.levelname for record in caplog.records].count("ERROR") == 1


def test_frames_too_large_for_the_memory_are_refused(tmp_path):
    with pytest.raises(LinkError, match="memory_mb is too small for frames of 1280x720"):
        play([Scene(width=1280, height=720).frame(0)], settings(tmp_path, memory_mb=1))


def test_a_recording_holds_no_password(tmp_path, monkeypatch):
    url = "rtsp://admin:hunter2@camera.invalid/stream"
    monkeypatch.setattr(ScriptedSource, "name", url)
    play(frames(0, 2), {**settings(tmp_path), "source.name": url, "mqtt.password": "hunter2", "mqtt.username": "me"})
    content = (tmp_path / "000001-exit.etrec").read_bytes()
    assert b"camera.invalid" in content and b"hunter2" not in content


def test_p6_nothing_deletes_a_requested_recording_and_a_full_quota_refuses_more(tmp_path, caplog):
    folder = tmp_path / "kept"
    limits = settings(folder, memory_mb=2, quota_mb=3)
    run = play([*frames(0, 20), *[SaveRecording(), *frames(20, 22)] * 4], limits)
    saved = [Path(reply.details["path"]).name for reply in run.replies if reply.ok]
    assert 0 < len(saved) < 4 and "record.quota_mb (3)" in run.replies[-1].error
    play(frames(0, 115), limits | BY_COLOUR)
    assert names(folder) == saved and "are never deleted" in caplog.text


@pytest.mark.parametrize("name", ["20261224-exit.etrec", "261224-lost.etrec", "000000-exit.etrec"])
def test_p6_a_users_copy_is_kept_and_each_deleted_recording_is_named(tmp_path, caplog, name):
    caplog.set_level("INFO")
    folder = tmp_path / "kept"
    limits = settings(folder, memory_mb=2, quota_mb=3.5)
    play(frames(0, 20), limits)
    shutil.copy(folder / "000001-exit.etrec", folder / name)
    for _ in range(3):
        play(frames(0, 20), limits)
    assert {name, "000004-exit.etrec"} <= set(names(folder))
    assert f"deleted {folder / '000001-exit.etrec'}" in caplog.text and "000001-exit.etrec" not in names(folder)


def test_p6_a_recording_that_cannot_be_read_is_kept_and_the_first_releases_is_known(tmp_path, caplog):
    folder = shutil.copytree(ROOT / "tests/stored/0.1.0/fused", tmp_path / "kept")
    (folder / "000000-lost.etrec").write_text("of a later release")
    for _ in range(2):
        play(frames(0, 20), settings(folder, memory_mb=2, quota_mb=2))
    assert names(folder) == ["000000-lost.etrec", "000003-exit.etrec"] and "000000-lost.etrec" in caplog.text
