import shutil
from pathlib import Path

import pytest

from edge_tracker.commands import Forget, Learn, Load, Save, SaveRecording, Select
from edge_tracker.config import load_settings
from edge_tracker.frame import Frame
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.sources.recording import RecordingSource
from edge_tracker.storage.change import Add
from edge_tracker.storage.recording import RecordingFile, write_recording
from tests.runtime.scripts import SCENE, Until, box_at, frames, is_on, play, read_rows


def record(folder, script, settings=None, **options):
    play(script, {"record.folder": str(folder), **(settings or {})}, **options)
    return max(folder.glob("*.etrec"))


def replay(path, settings=None):
    return replay_recording(RecordingSource(path), load_settings(None, settings or {}))


def tamper(path, index, change):
    recording = RecordingFile(path)
    steps = [change(step) if step.frame.index == index else step for step in recording.steps()]
    recording.close()
    with path.open("wb") as file:
        write_recording(file, recording.heading, steps)


@pytest.mark.parametrize("tracker", [{}, {"method": "scale-space"}, {"arithmetic": "float"}])
def test_a_recording_that_begins_in_the_middle_of_a_track_gives_the_same_log(tmp_path, tracker):
    settings = {"tracker": tracker, "record.seconds": 0.5, "log.path": str(tmp_path / "run.csv")}
    path = record(tmp_path, frames(0, 60), settings, boxes=[box_at(0), box_at(0, 1)])
    assert replay(path, {"tracker": tracker, "log.path": str(tmp_path / "again.csv")}).identical
    again = read_rows(tmp_path / "again.csv")
    assert 2 * 15 <= len(again) <= 2 * 22
    assert again == read_rows(tmp_path / "run.csv")[-len(again) :]


def test_commands_replay_with_their_frozen_frame_and_loaded_target(tmp_path, state_folder):
    script = [
        *[*frames(0, 5), Save("ball"), Forget(), *frames(5, 10), Load("ball"), *frames(10, 20)],
        *[Learn(at=SCENE.box(0, 1).centre, add=True), Select((900, 0, 9, 9)), *frames(20, 30)],
        *[(Select(box_at(3), add=True), frames(3, 4)[0]), Forget(2), *frames(30, 45)],
    ]
    path = record(tmp_path, script)
    shutil.rmtree(state_folder)
    assert replay(path, {"log.path": str(tmp_path / "again.csv")}).identical
    assert {row["id"] for row in read_rows(tmp_path / "again.csv")} == {"", "1", "2", "3", "4"}


def test_remembered_targets_and_a_gap_in_the_signal_replay(tmp_path):
    play(frames(0, 3), endless=True)
    silence = Until(lambda run: run.records[-1].state == "no_signal")
    path = record(tmp_path, [*frames(0, 20), silence, *frames(70, 90)], boxes=[], endless=True)
    comparison = replay(path)
    assert comparison.identical and comparison.steps == 41


def test_padded_odd_and_grey_frames_replay(tmp_path):
    kinds = {
        "padded": lambda index: Frame.from_i420(SCENE.i420(index), 301, 240, index, SCENE.time_ns(index)),
        "odd": lambda index: Frame.from_image(SCENE.frame(index).to_bgr()[:201, :301], index, SCENE.time_ns(index)),
        "grey": lambda index: Frame.from_image(SCENE.frame(index).y[:201, :301], index, SCENE.time_ns(index)),
    }
    for name, make in kinds.items():
        assert replay(record(tmp_path / name, [make(index) for index in range(8)])).identical


def test_the_first_frame_that_differs_is_named(tmp_path):
    path = record(tmp_path, frames(0, 20))
    tamper(path, 12, lambda step: step._replace(frame=Frame(SCENE.frame(15).planes, 12, step.frame.time_ns)))
    comparison = replay(path)
    assert not comparison.identical and "first at frame 12: x of target 1 was" in str(comparison)


def test_a_difference_too_small_for_the_records_is_found(tmp_path):
    path = record(tmp_path, frames(0, 20))
    tamper(path, 19, lambda step: step._replace(state_checksum=step.state_checksum ^ 1))
    assert "frame 19: the records agree, but the tracker's inner state does not" in str(replay(path))


def test_another_method_learns_afresh_from_the_recorded_box(tmp_path):
    path = record(tmp_path, frames(0, 60), {"record.seconds": 0.5})
    comparison = replay(path, {"tracker.method": "scale-space", "log.path": str(tmp_path / "again.csv")})
    assert comparison.complete and not comparison.identical
    last = read_rows(tmp_path / "again.csv")[-1]
    assert (last["id"], last["state"]) == ("1", "tracking")
    assert float(last["x"]) == pytest.approx(box_at(59)[0], abs=10)


def test_a_recording_serves_as_a_source_with_its_starting_trackers(tmp_path):
    run = play(
        [*frames(0, 40), SaveRecording(), *frames(40, 41)], {"record": {"folder": str(tmp_path), "seconds": 0.5}}
    )
    with RecordingSource(tmp_path / "000001-command.etrec") as source:
        assert run.replies[0].details == {"path": source.name}
        index, box = source.first_box()
        assert index > 20 and box == run.records[index][4:8]
        tracker = source.recording.start_trackers()[1]
        tracks = [tracker.update(frame) for frame in source]
    assert len(tracks) == source.frame_count == 41 - index
    assert tracks[-1].box == pytest.approx(run.records[-1][4:8], abs=0.001) and is_on(run.records[-1], 40)


def test_a_tap_replays_from_its_recorded_box_whatever_a_later_release_would_find(tmp_path, monkeypatch):
    tap = Learn(at=SCENE.box(0, 1).centre)
    path = record(tmp_path, [*frames(0, 3), tap, *frames(3, 6), (tap, frames(1, 2)[0]), *frames(6, 9)])
    monkeypatch.setattr("edge_tracker.acquisition.targets.extent_at", None)
    assert replay(path).identical
    with RecordingSource(Path(__file__).parents[1] / "stored/0.1.0/fused") as version_1:
        [change] = [change for _ in version_1 for change in version_1.step.changes]
    assert isinstance(change, Add) and (change.id, change.replaces_all) == (2, False)
