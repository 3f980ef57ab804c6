import itertools
import threading

import msgspec
import pytest

from edge_tracker.commands import (
    MOST_COMMANDS_A_SECOND,
    MOST_TARGETS,
    Forget,
    Learn,
    Load,
    Request,
    Save,
    SaveRecording,
    Select,
    Status,
)
from edge_tracker.runtime.inbox import Inbox
from edge_tracker.storage.saved_targets import TargetLibrary
from tests.runtime.scripts import SCENE, box_at, frames, is_on, play, replies


def test_select_replaces_or_adds_and_never_uses_an_id_again():
    script = [*frames(0, 2), Select(box_at(2, 1)), *frames(2, 4), Select(box_at(4), add=True), *frames(4, 6)]
    run = play([*script, Forget(2), *frames(6, 7), Forget(), *frames(7, 8)])
    assert [(record.frame, record.id) for record in run.records] == [
        *[(0, 1), (1, 1), (2, 2), (3, 2)],
        *[(4, 2), (4, 3), (5, 2), (5, 3), (6, 3), (7, None)],
    ]
    assert run.records[-1].state == "idle"
    assert [(reply.ok, reply.id, reply.box) for reply in run.replies[:2]] == [
        (True, 2, box_at(2, 1)),
        (True, 3, box_at(4)),
    ]


def test_the_verdict_is_in_the_reply_and_the_messages(caplog):
    caplog.set_level("INFO")
    run = play([Select((150, 200, 30, 30)), *frames(0, 1)])
    assert run.replies[0].verdict.startswith("weak: ") and "like its surroundings" in run.replies[0].verdict
    assert f"target 2 at 150,200,30,30 is {run.replies[0].verdict}" in caplog.text


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (Select((900, 900, 20, 20)), "outside"),
        (Learn(at=(-1, 5)), "outside"),
        (Forget(7), "no target 7"),
        (Save("ball", id=7), "no target 7"),
        (Save("../ball"), "slash"),
        (Load("nobody"), "no target is saved as 'nobody'"),
        (SaveRecording(), "--record"),
    ],
)
def test_a_command_that_fails_changes_nothing(command, reason):
    run = play([*frames(0, 3), command, *frames(3, 6)])
    assert [(reply.ok, reply.command) for reply in run.replies] == [(False, command.word)]
    assert reason in run.replies[0].error
    assert run.records == play(frames(0, 6)).records


def test_the_number_of_targets_is_limited():
    run = play([Select(box_at(0), add=True), *frames(0, 1)], boxes=[box_at(0)] * MOST_TARGETS)
    assert f"limit is {MOST_TARGETS}" in run.replies[0].error
    assert len(run.records) == MOST_TARGETS


def test_learn_takes_the_object_at_a_point():
    run = play([Learn(at=SCENE.box(0, 1).centre), *frames(0, 5)])
    assert run.replies[0].box == pytest.approx(box_at(0, 1), abs=4)
    assert is_on(run.records[-1], 4, thing=1)


@pytest.mark.parametrize("add", [False, True])
def test_tapping_again_offers_each_larger_size_and_then_starts_from_the_smallest(add):
    taps = [step for index in range(8) for step in (Learn(SCENE.box(index, 1).centre, add), *frames(index, index + 1))]
    run = play(taps, boxes=[], live=True)
    areas = [reply.box[2] * reply.box[3] for reply in run.replies]
    assert areas[0] * 1.7 <= areas[1] <= areas[2] / 1.7
    assert any(later < earlier for earlier, later in itertools.pairwise(areas))
    assert [record.id for record in run.records if record.frame == 7] == [8]


def test_a_tap_on_another_thing_gets_that_things_own_size():
    run = play(
        [Learn(SCENE.box(0, 1).centre), *frames(0, 1), Learn(SCENE.box(1).centre, add=True), *frames(1, 2)],
        boxes=[],
        live=True,
    )
    assert run.replies[1].box == pytest.approx(box_at(1), abs=4)
    assert len(run.of(1)) == 2


def test_a_tap_on_nothing_is_reported_as_a_guess():
    run = play([Learn(at=(300, 20)), Learn(SCENE.box(0, 1).centre), *frames(0, 1)], boxes=[], live=True)
    assert "its size is a guess" in run.replies[0].verdict
    assert run.replies[1].verdict == "good"


def test_a_target_chosen_in_an_earlier_frame_is_found_in_the_present_one():
    run = play([*frames(0, 50), (Select(box_at(5)), frames(5, 6)[0]), *frames(50, 80)], boxes=[], live=True)
    assert is_on(run.records[-1], 79)
    assert not any(record.state == "tracking" and not is_on(record, record.frame) for record in run.of(1))


def test_a_saved_target_is_found_by_a_later_run():
    first = play([*frames(0, 5), Save("<b>all"), Status(), *frames(5, 6)])
    assert first.replies[0].ok and first.replies[1].details["saved"] == ["<b>all"]
    second = play([Load("<b>all"), replies(1, frames(60, 61)[0]), *frames(61, 90)], boxes=[], live=True)
    assert second.replies[0].id == 1 and is_on(second.records[-1], 89)


def test_a_target_of_another_method_is_refused():
    play([*frames(0, 1), Save("ball"), *frames(1, 2)], {"tracker.method": "scale-space"})
    run = play([Load("ball"), *frames(0, 2)])
    assert "cannot load 'ball'" in run.replies[0].error and "method" in run.replies[0].error
    assert is_on(run.of(1)[-1], 1)


def test_a_slow_disk_holds_up_later_commands_but_no_frame(monkeypatch):
    disk = threading.Event()
    monkeypatch.setattr(TargetLibrary, "save", lambda *_: disk.wait(30))

    def free_the_disk(run):
        assert len(run.records) == 10 and not run.replies
        disk.set()

    script = [*frames(0, 1), Save("ball"), Forget(), *frames(1, 10), free_the_disk, replies(2, frames(9, 10)[0])]
    assert [(reply.command, reply.ok) for reply in play(script, live=True).replies] == [
        ("save", True),
        ("forget", True),
    ]


def test_status_is_plain_json():
    (reply,) = play([*frames(0, 3), Status(), *frames(3, 4)]).replies
    details = msgspec.json.decode(msgspec.json.encode(reply))["details"]
    assert [(target["id"], target["frame"], target["state"]) for target in details["targets"]] == [(1, 2, "tracking")]
    assert (details["size"], details["statistics"]["frames"], details["log_version"]) == ([320, 240], 3, 1)


def test_every_command_gets_one_reply_even_at_the_end():
    run = play([*frames(0, 1), Status()])
    run.submit(Status())
    assert [reply.error for reply in run.replies] == ["the run has ended"] * 2


def test_commands_past_the_rate_limit_are_refused_at_once(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("edge_tracker.runtime.inbox.time", type("Clock", (), {"monotonic": lambda: now[0]}))
    inbox, refusals = Inbox(), []
    for _ in range(MOST_COMMANDS_A_SECOND + 5):
        inbox.put(Request(Status(), refusals.append))
    assert len(refusals) == 5 and f"{MOST_COMMANDS_A_SECOND} a second" in refusals[0].error
    now[0] += 0.1
    inbox.put(Request(Status(), refusals.append))
    assert len(refusals) == 5
