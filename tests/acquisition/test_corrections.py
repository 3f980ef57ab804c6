"""`Tracker.correct`, `select` with an id, outside detections, late boxes, and their replay."""

import pytest

from edge_tracker import Tracker
from edge_tracker.acquisition import history
from edge_tracker.commands import Detections, Select, parse_command
from edge_tracker.config import load_settings
from edge_tracker.errors import BoxError, CommandError, FrameError, SettingError
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.sources.recording import RecordingSource
from tests.methods import both_arithmetics, every_method, same_snapshots, started
from tests.runtime.scripts import SCENE, box_at, frames, is_on, play
from tools.rigs.fixed_camera import ARENA, Unit

ELSEWHERE = (200, 20, 30, 30)


def keep_frames(run):
    run.service.keep_frames(10, 60)


@every_method
@both_arithmetics
def test_a_correction_moves_the_target_and_keeps_its_velocity(method, arithmetic):
    tracker = started(SCENE, method=method, arithmetic=arithmetic)
    velocity = [tracker.update(frame) for frame in frames(1, 8)][-1].velocity
    track = tracker.correct(frames(7, 8)[0], box_at(7, 1))
    assert track == (box_at(7, 1), "tracking", 1, velocity) and velocity[0] > 10
    last = [tracker.update(frame) for frame in frames(8, 14)][-1]
    assert last.state == "tracking" and last.box.centre == pytest.approx((250, 180), abs=8)


def test_a_bad_correction_changes_nothing():
    with pytest.raises(SettingError, match="no target"):
        Tracker().correct(frames(0, 1)[0], box_at(0))
    tracker = started(SCENE)
    before = tracker.snapshot()
    with pytest.raises(BoxError):
        tracker.correct(frames(1, 2)[0], (900, 0, 9, 9))
    with pytest.raises(FrameError, match="size changed"):
        tracker.correct(frames(1, 2)[0].y[:100], (0, 0, 9, 9))
    assert same_snapshots(before, tracker.snapshot())


def test_select_with_an_id_corrects_that_target_alone():
    script = [*frames(0, 5), Select(box_at(5), id=2), Select(box_at(5), id=9), *frames(5, 12)]
    run = play(script, boxes=[box_at(0, 1), ELSEWHERE])
    assert (run.replies[0].id, run.replies[1].error) == (2, "there is no target 9; the ids are 1, 2")
    assert is_on(run.of(1)[-1], 11, thing=1) and is_on(run.of(2)[-1], 11)


@pytest.mark.parametrize("method", ["fused", "background"])
def test_a_late_box_catches_up_and_replays(tmp_path, method):
    script = [keep_frames, *frames(0, 60), Select(box_at(20), frame=20), *frames(60, 63)]
    script += [
        Detections(55, boxes=(box_at(55), box_at(55, 1))),
        *frames(63, 66),
        Select(box_at(66), id=2),
        *frames(66, 70),
    ]
    settings = {"tracker.method": method, "record.folder": str(tmp_path), "record.seconds": 1, "acquire.most": 2}
    run = play(script, settings, boxes=[box_at(0, 1)])
    assert all(reply.ok for reply in run.replies) and run.replies[1].details == {"ids": [2, 3]}
    assert [is_on(record, record.frame) for record in run.of(2)] == [True] * 10
    recording = RecordingSource(max(tmp_path.glob("*-exit.etrec")))
    assert replay_recording(recording, load_settings(None, {"tracker.method": method})).identical


def test_a_run_with_no_box_replays_without_its_detector(tmp_path):
    run = play(frames(0, 70), {**ARENA, "record.folder": str(tmp_path), "record.seconds": 1.5}, boxes=[])
    assert is_on(run.records[-1], 69) and run.records[-1].angle_deg is not None
    recording = RecordingSource(max(tmp_path.glob("*-exit.etrec")))
    assert not recording.recording.targets
    assert replay_recording(recording, load_settings(None, {"tracker.method": "background"})).identical


def test_a_pick_that_has_gone_leaves_the_old_targets():
    script = [keep_frames, *frames(90, 112), (Select(box_at(92)), frames(92, 93)[0]), *frames(112, 114)]
    run = play(script, boxes=[box_at(0, 1)])
    assert "no longer in view" in run.replies[0].error
    assert {record.id for record in run.records} == {1} and is_on(run.records[-1], 113, thing=1)


def test_detections_start_a_target_and_bring_back_one_that_strayed():
    script = [*frames(0, 2), Detections(boxes=(box_at(2, 1),)), *frames(2, 4)]
    for index in 4, 5:
        script += [Detections(boxes=(box_at(index),)), *frames(index, index + 1)]
    run = play([*script, *frames(6, 10)], boxes=[], live=True)
    assert [reply.details["ids"] for reply in run.replies] == [[1], [None], [1]]
    assert is_on(run.records[3], 3, thing=1) and is_on(run.records[-1], 9)


def test_bad_and_too_frequent_detections_are_refused_and_tracking_goes_on():
    good = (box_at(3),)
    commands = [Detections(boxes=(ELSEWHERE, (0, 0, -1, 5))), Detections(99, boxes=good), Detections(1, boxes=good)]
    run = play([*frames(0, 3), *commands, Detections(boxes=good), Detections(boxes=good), *frames(3, 8)])
    reasons = ["is empty", "has not come yet", "was not kept", "None", "too many"]
    assert [reason in str(reply.error) for reason, reply in zip(reasons, run.replies, strict=True)] == [True] * 5
    assert all(is_on(record, record.frame) for record in run.records)


@pytest.mark.parametrize(
    "boxes", ["[[1,2,3]]", '[["a",2,3,4]]', "[[1,2,3,1e999]]", str([[1, 2, 3, 4]] * 33), "[" * 2000]
)
def test_malformed_and_huge_detections_are_not_read(boxes):
    with pytest.raises(CommandError):
        parse_command(f'{{"command": "detections", "boxes": {boxes}}}')


def test_frames_are_kept_only_on_request_and_within_the_byte_limit(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 20 * frames(0, 1)[0].planes.pixels.size)
    unit = Unit({})
    unit.step(frames(0, 1)[0])
    assert not unit.history.past
    unit.history.keep(10, lease_s=600)
    for frame in frames(1, 41):
        unit.step(frame)
    kept = [past.frame.index for past in unit.history.past]
    assert len(kept) == 20 and kept[0] == 1 and kept[-10:] == list(range(31, 41))
    unit.history.keep(10, lease_s=0)
    unit.step(frames(41, 42)[0])
    assert not unit.history.past
