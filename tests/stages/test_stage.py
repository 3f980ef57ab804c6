"""What any new stage gets from the loop: its columns, its events, and its state in recordings."""

import msgspec
import pytest
from msgspec.structs import replace

from edge_tracker.commands import Event
from edge_tracker.errors import StorageError
from edge_tracker.runtime import loop
from edge_tracker.stages.stage import Stage, Stages
from edge_tracker.storage.recording import RecordingFile, write_recording
from tests.runtime.scripts import frames, play, read_rows
from tests.runtime.test_replay import record, replay


class Counter(Stage):
    """Writes the number of steps so far into a column that it borrows."""

    name = "counter"
    steps = 0

    def columns(self):
        return ("tilt_deg",)

    def apply(self, frame, tracks, records):
        self.steps += 1
        records[:] = [one._replace(tilt_deg=float(self.steps)) for one in records]
        return [Event("third", frame.index, records[0].time)] if self.steps == 3 else ()

    def snapshot(self):
        return self.steps

    def restore(self, snapshot):
        self.steps = msgspec.convert(snapshot, int)


def add_counter(monkeypatch):
    monkeypatch.setattr(loop, "make_stages", lambda source, _: Stages([Counter()], source.live))


def rewrite_heading(path, change):
    recording = RecordingFile(path)
    steps = list(recording.steps())
    recording.close()
    with path.open("wb") as file:
        write_recording(file, change(recording.heading), steps)


def test_a_stages_column_and_events_reach_the_links(tmp_path, monkeypatch):
    add_counter(monkeypatch)
    run = play(frames(0, 4), {"log.path": str(tmp_path / "run.csv")})
    assert [(event.event, event.frame) for event in run.events] == [("third", 2)]
    assert list(read_rows(tmp_path / "run.csv")[-1].items())[-1] == ("tilt_deg", "4.0")


def test_a_stage_goes_on_from_its_state_in_a_recording_that_begins_later(tmp_path, monkeypatch):
    add_counter(monkeypatch)
    path = record(tmp_path, frames(0, 40), {"record.seconds": 0.3})
    comparison = replay(path)
    assert comparison.identical and comparison.steps < 20
    rewrite_heading(path, lambda heading: replace(heading, stages={"counter": "many"}))
    with pytest.raises(StorageError, match="cannot be replayed"):
        replay(path)


def test_only_the_fields_that_a_recording_names_are_compared_in_whatever_order(tmp_path, monkeypatch):
    path = record(tmp_path, frames(0, 5))
    add_counter(monkeypatch)
    assert "tilt_deg of target 1 was None" in str(replay(path))
    rewrite_heading(path, lambda heading: replace(heading, fields=sorted({*heading.fields} - {"tilt_deg"})))
    assert replay(path).identical
