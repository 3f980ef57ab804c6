import time
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

import pytest

from edge_tracker import Tracker
from edge_tracker.commands import Learn, Select, Status
from edge_tracker.errors import LinkError, SettingError, SourceError
from edge_tracker.frame import Frame
from edge_tracker.runtime import meter
from tests.runtime.scripts import (
    BY_COLOUR,
    SCENE,
    Run,
    ScriptedSource,
    Until,
    box_at,
    frames,
    is_on,
    play,
    read_rows,
    replies,
)


class BrokenLink(Run):
    name = "broken"

    def publish(self, step):
        raise LinkError("it broke")


def silences(count):
    return Until(lambda run: sum(record.state == "no_signal" for record in run.records) >= count)


def test_the_records_are_those_of_the_public_tracker():
    tracker = Tracker()
    tracks = [tracker.init(frames(0, 1)[0], box_at(0)), *map(tracker.update, frames(1, 20))]
    run = play(frames(0, 20))
    assert [(record.frame, record.id) for record in run.records] == [(index, 1) for index in range(20)]
    for record, track in zip(run.records, tracks, strict=True):
        assert (*record[4:8], record.confidence) == pytest.approx((*track.box, track.confidence), abs=0.001)
        assert record.utc is None


def test_several_targets_keep_their_ids_through_a_loss():
    run = play(frames(0, 160), BY_COLOUR, boxes=[box_at(0), box_at(0, 1)])
    assert is_on(run.of(1)[-1], 159) and is_on(run.of(2)[-1], 159, thing=1)
    assert [(event.event, event.id) for event in run.events] == [
        ("acquired", 1),
        ("acquired", 2),
        ("lost", 1),
        ("acquired", 1),
    ]
    lost = [record for record in run.records if record.state == "lost"]
    assert {(record.x, record.y, record.w, record.h, record.vx, record.vy) for record in lost} == {(None,) * 6}


def test_c3_dropped_frames_are_counted_and_time_and_velocity_stay_right():
    run = play([frame for frame in frames(0, 61) if frame.index % 10 != 9], live=True)
    assert [record.frame for record in run.records] == [index for index in range(61) if index % 10 != 9]
    assert all(record.time == pytest.approx(record.frame / 30, abs=1e-5) for record in run.records)
    after_drops = [record.vx for record in run.records if record.frame in (20, 30, 40, 50, 60)]
    assert median(after_drops) == pytest.approx(60, rel=0.2)
    assert run.summary.statistics.frames_dropped == 6


def test_c1_a_gap_shows_in_the_log_and_the_target_is_found_after_it(tmp_path):
    later = [Frame(frame.planes, frame.index + 1800, frame.time_ns + 60 * 10**9) for frame in frames(60, 90)]
    run = play([*frames(0, 10), silences(3), *later], {"log.path": str(tmp_path / "log.csv")}, endless=True)
    rows = read_rows(tmp_path / "log.csv")
    gap = [row for row in rows if row["state"] == "no_signal"]
    assert [(row["frame"], row["id"], row["x"], row["confidence"]) for row in gap] == [("9", "1", "", "")] * 2
    assert 1 < float(gap[0]["time"]) - 9 / 30 < 2
    assert all(float(one["time"]) < float(other["time"]) for one, other in pairwise(rows))
    assert [event.event for event in run.events if event.id is None] == ["no_signal", "signal"]
    assert is_on(run.records[-1], 89)


def test_a_backlog_after_a_silence_does_not_turn_time_back(monkeypatch):
    # All frames were captured a minute ago.
    old = property(lambda _: time.monotonic_ns() - 60 * 10**9, lambda *_: None)
    monkeypatch.setattr(ScriptedSource, "clock_offset_ns", old)
    run = play([*frames(0, 10), silences(1), *frames(10, 160)], BY_COLOUR, endless=True)
    times = [record.time for record in run.records]
    assert times == sorted(times) and run.records[-1].frame == 159


def test_commands_are_answered_before_any_frame_has_come():
    run = play([Status(), Learn(), replies(2), *frames(0, 1)], boxes=[], endless=True)
    assert run.replies[0].ok and "no signal" in run.replies[1].error
    assert run.records[0][:4] == (0, 0.0, None, "no_signal") and run.records[-1][:4] == (0, 0.0, None, "idle")


def test_p3_a_step_of_the_wall_clock_moves_only_utc(monkeypatch):
    real = time.time_ns
    step_back = lambda _: monkeypatch.setattr(time, "time_ns", lambda: real() - 3600 * 10**9)  # noqa: E731
    run = play([*frames(0, 5), step_back, *frames(5, 10)], live=True)
    assert [record.time for record in run.records] == pytest.approx([index / 30 for index in range(10)], abs=1e-5)
    before, after = (datetime.fromisoformat(run.records[index].utc) for index in (4, 5))
    assert (before - after).total_seconds() == pytest.approx(3600, abs=30)
    assert abs((datetime.now(UTC) - before).total_seconds()) < 30


def test_a_file_whose_frames_change_size_fails_and_keeps_its_records(tmp_path):
    script = [*frames(0, 5), SCENE.replace(width=160).frame(5)]
    with pytest.raises(SourceError, match="from 320x240 to 160x240 at frame 5"):
        play(script, {"log.path": str(tmp_path / "log.csv")})
    assert len(read_rows(tmp_path / "log.csv")) == 5


def test_a_stream_that_changes_size_goes_on():
    wider = SCENE.replace(width=400)
    run = play([*frames(0, 5), *map(wider.frame, range(5, 30))], endless=True)
    assert is_on(run.records[-1], 29)


def test_a_failing_link_stops_a_file_but_not_a_live_run(caplog):
    with pytest.raises(LinkError):
        play(frames(0, 5), links=[BrokenLink()])
    run = play(frames(0, 5), links=[BrokenLink()], live=True)
    assert len(run.records) == 5
    health = run.summary.statistics.links["broken"]
    assert (health.ok, health.dropped, health.problem) == (False, 5, "it broke")
    assert caplog.text.count("it broke") == 1


def test_a_file_with_no_way_to_get_a_target_is_a_wrong_call():
    with pytest.raises(SettingError, match="--box"):
        play(frames(0, 5), boxes=[])


def test_statistics_give_the_rate_latency_and_temperature(tmp_path, monkeypatch):
    (tmp_path / "temp").write_text("48312\n")
    monkeypatch.setattr(meter, "THERMOMETER", tmp_path / "temp")
    clock = iter(range(100))
    counter = meter.Meter()
    records = play(frames(0, 11), live=True).records
    monkeypatch.setattr(meter, "time", type("Clock", (), {"monotonic": staticmethod(lambda: next(clock) / 20)}))
    for record in records:
        counter.count([record._replace(latency_ms=float(record.frame))])
    statistics = counter.statistics({})
    assert (statistics.frames, statistics.frame_rate) == (11, 20)
    assert (statistics.latency_ms, statistics.temperature_c) == (5, 48.3)


@pytest.mark.parametrize("live", [False, True])
def test_a_watched_file_waits_for_a_target_and_then_plays_at_its_rate(live, monkeypatch):
    class Viewer(Run):
        def preview(self, frame):
            super().preview(frame)
            if self.previews == 3:
                assert not self.records
                self.chosen_at = time.monotonic()
                self.submit(Select(box_at(0)), seen_in=frame.copy())

    monkeypatch.setattr("tests.runtime.scripts.make_links", lambda _: [])
    run = play(frames(0, 16), {"web.listen": "8080"}, boxes=[], run=Viewer(), live=live)
    assert live or time.monotonic() - run.chosen_at >= 15 / 30
    assert run.previews == 3
    assert [record[:11] for record in run.records] == [record[:11] for record in play(frames(0, 16)).records]
