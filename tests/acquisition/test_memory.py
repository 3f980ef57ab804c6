import pytest

from edge_tracker.acquisition import memory
from edge_tracker.commands import Forget, Select
from tests.runtime.scripts import box_at, frames, is_on, play


def serve_the_square_as_target_2():
    play([*frames(0, 2), Select(box_at(2, 1)), *frames(2, 5)], endless=True)


def test_a_camera_looks_for_its_last_targets_under_their_ids():
    serve_the_square_as_target_2()
    run = play([*frames(0, 30), Select(box_at(30), add=True), *frames(30, 31)], boxes=[], endless=True)
    assert is_on(run.of(2)[-1], 30, thing=1) and run.replies[0].id == 3


def test_unchanged_boxes_in_the_settings_give_way_but_new_ones_and_flags_do_not():
    serve_the_square_as_target_2()
    assert play(frames(0, 1), endless=True).records[0].id == 2
    assert play(frames(0, 1), endless=True, fresh_targets=True).records[0].id == 1
    assert is_on(play(frames(0, 1), boxes=[box_at(0, 1)], endless=True).records[0], 0, thing=1)


def test_forgotten_targets_stay_forgotten():
    play([*frames(0, 2), Forget(), *frames(2, 3)], endless=True)
    assert play(frames(0, 1), boxes=[], endless=True).records[0].state == "idle"


def test_a_file_neither_takes_nor_overwrites_the_last_targets(state_folder):
    serve_the_square_as_target_2()
    (path,) = state_folder.glob("last-targets/*")
    before = path.read_bytes()
    assert play(frames(0, 3), boxes=[], live=True).records[0].state == "idle"
    play(frames(0, 3))
    play(frames(0, 3), {"targets.remember": True, "source.name": "clip.mp4"})
    assert path.read_bytes() == before


def test_a_damaged_file_or_another_method_only_warns(state_folder, caplog):
    serve_the_square_as_target_2()
    assert play(frames(0, 1), {"tracker.method": "scale-space"}, boxes=[], endless=True).records[0].state == "idle"
    assert "target 2 of the last run is not looked for" in caplog.text
    next(state_folder.glob("last-targets/*")).write_bytes(b"")
    assert is_on(play(frames(0, 1), endless=True).records[0], 0)
    assert "damaged" in caplog.text


def test_plain_tracking_is_written_only_at_the_start_and_the_end(monkeypatch):
    writes = []
    monkeypatch.setattr(memory, "write_targets", lambda *arguments: writes.append(arguments))
    monkeypatch.setattr(memory, "AFTER_CHANGE_S", 0)
    play(frames(0, 60), endless=True)
    assert len(writes) == 2


def test_an_unwritable_state_folder_does_not_stop_tracking(state_folder, caplog):
    state_folder.write_text("not a folder")
    assert len(play(frames(0, 5), endless=True).records) == 5
    assert caplog.text.count("will not survive a restart") == 1


@pytest.mark.parametrize("fresh_targets", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda content: content[:-9],
        lambda content: content.replace(b'"version":2', b'"version":3'),
        lambda content: content.replace(b"target_state", b"target_other"),
        lambda content: content.replace(b'"kind"', b'"sort"'),
    ],
    ids=["cut short", "later version", "other field", "other method"],
)
def test_targets_that_could_not_be_read_are_never_overwritten(state_folder, caplog, change, fresh_targets):
    serve_the_square_as_target_2()
    (path,) = state_folder.glob("last-targets/*")
    unreadable = change(path.read_bytes())
    for _ in range(2):
        path.write_bytes(unreadable)
        play(frames(0, 3), endless=True, fresh_targets=fresh_targets)
    kept = list(path.parent.glob("*.unread"))
    assert [file.read_bytes() for file in kept] == [unreadable] * 2 and f"is kept as {kept[0]}" in caplog.text
    assert play(frames(0, 1), boxes=[], endless=True).records[0].id == 1
