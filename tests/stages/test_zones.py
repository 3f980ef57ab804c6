import csv
import math

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.config.world import WorldSettings
from edge_tracker.geometry.occupancy import Occupancy
from edge_tracker.geometry.zone import make_zones
from edge_tracker.stages.world import WorldCoordinates
from edge_tracker.stages.zones import Zones
from edge_tracker.track import Box, Record, State, Track
from tests.runtime.scripts import BY_COLOUR, Until, frames, play, read_rows
from tests.runtime.test_replay import record, replay


def strip(left, right):
    return (left, 0), (right, 0), (right, 480), (left, 480)


class Walk:
    """Moves a target of 40 px along y = 100, at 10 frames a second."""

    def __init__(self, **outlines):
        self.stage, self.frame, self.events = Zones(outlines), 0, []

    def step(self, *xs, state=State.TRACKING, target=1):
        for x in xs:
            tracks = {} if state is State.NO_SIGNAL else {target: Track(Box(x - 20, 80, 40, 40), state, 1, (0, 0))}
            records = [Record(self.frame, self.frame / 10, target, state)]
            self.events += [(event.event, event.zone) for event in self.stage.apply(None, tracks, records)]
            self.frame += 1
        return records[0].zones


def test_a_target_that_trembles_on_the_line_crosses_it_once():
    walk, trembling = Walk(door=strip(200, 400), hall=strip(0, 640)), [200 + 4.5 * math.sin(n) for n in range(300)]
    assert walk.step(150, *trembling) == "hall"
    assert walk.step(210, *trembling) == "door|hall"
    assert walk.step(190, *trembling) == "hall"
    assert walk.events == [("entered", "hall"), ("entered", "door"), ("left", "door")]


def test_a_narrow_zone_can_be_entered_and_a_rest_just_inside_counts():
    walk = Walk(wire=strip(100, 104), door=strip(200, 400))
    walk.step(*range(80, 120), *[202] * 15)
    assert walk.events == [("entered", "wire"), ("left", "wire")]
    assert walk.step(*[202] * 10) == "door"


@pytest.mark.parametrize("state", [State.COASTING, State.LOST])
def test_a_target_leaves_only_after_a_long_absence(state):
    walk = Walk(door=strip(200, 400))
    for _ in range(2):
        walk.step(300)
        assert walk.step(*[500] * 29, state=state) == "door"
    walk.step(*[0] * 100, state=State.NO_SIGNAL)
    assert walk.step(*[500] * 29, state=state) == "door"
    assert walk.step(*[500] * 3, state=state) == ""
    walk.step(300)
    assert [event for event, _ in walk.events] == ["entered", "left", "entered"]


def test_a_target_leaves_when_it_or_its_zone_is_removed():
    walk = Walk(door=strip(200, 400))
    walk.step(300)
    walk.step(300, target=2)
    walk.stage.configure({})
    assert walk.step(300, 300, target=2) is None
    assert [event for event, _ in walk.events] == ["entered", "left", "entered", "left"]


@given(st.lists(st.tuples(st.integers(-12, 12), st.sampled_from([State.TRACKING] * 3 + [State.LOST])), max_size=20))
def test_a_stage_that_is_restored_before_each_frame_gives_the_same(moves):
    steady, restored, x = Walk(a=strip(0, 20), b=strip(15, 19)), Walk(), 0
    restored.stage.configure(steady.stage.outlines)
    for move, state in moves:
        x += move
        for _ in range(8):
            snapshot, restored.stage = msgspec.json.encode(restored.stage.snapshot()), Zones({})
            restored.stage.restore(msgspec.json.decode(snapshot))
            assert restored.step(x, state=state) == steady.step(x, state=state)
    assert restored.events == steady.events


def test_a_zone_may_be_concave():
    occupancy = Occupancy(make_zones({"L": [(0, 0), (200, 0), (200, 50), (50, 50), (50, 200), (0, 200)]}))
    found = [occupancy.see(x, y, 20, 0) or occupancy.names for x, y in ((150, 25), (120, 120), (25, 150))]
    assert found == [("L",), (), ("L",)]


def test_the_log_has_the_new_columns_last_and_a_name_stays_text(tmp_path):
    name = '=1,"null"[]'
    places = {"zones": {name: strip(100, 200)}, "world.points": [[0, 0, 0, 0], [300, 0, 1, 0]]}
    run = play(frames(0, 30), {**places, "log.path": str(tmp_path / "run.csv")})
    header, *_, last = csv.reader((tmp_path / "run.csv").read_text().splitlines())
    assert header[-4:] == ["vy", "world_x", "world_y", "zones"]
    assert [float(cell) for cell in last[-3:-1]] == pytest.approx([118 / 300, 80 / 300], abs=0.005)
    assert last[-1] == f"'{name}" and run.records[-1].zones == name


def test_a_recording_replays_the_zones_from_their_state_and_through_an_edit(tmp_path):
    """The recording begins while the hidden ball is held in its zone."""

    def edit(run):
        run.service.stages.edit(Zones).configure({"east": strip(160, 320), "all": strip(0, 320)})
        run.service.stages.edit(WorldCoordinates).configure(WorldSettings("m", ((0, 0, 0, 0), (300, 0, 1, 0))))

    script = [*frames(0, 125), edit, *frames(125, 135)]
    path = record(tmp_path, script, {**BY_COLOUR, "zones.east": strip(160, 320), "record.seconds": 0.8})
    assert replay(path, {**BY_COLOUR, "log.path": str(tmp_path / "again.jsonl")}).identical
    first, *_, last = map(msgspec.json.decode, (tmp_path / "again.jsonl").read_bytes().splitlines())
    assert (first["x"], first["zones"]) == (None, "east")
    assert (last["zones"], last["world_x"]) == ("east|all", pytest.approx(0.8, abs=0.02))


def test_a_csv_log_goes_on_in_a_new_file_when_it_gains_a_column(tmp_path):
    def edit(run):
        run.service.stages.edit(Zones).configure({"all": strip(0, 320)})

    written = Until(lambda _: (tmp_path / "run.csv").stat().st_size, frames(1, 2)[0])
    run = play([*frames(0, 1), written, edit, *frames(2, 4)], {"log.path": str(tmp_path / "run.csv")})
    before, after = read_rows(tmp_path / "run.csv"), read_rows(tmp_path / "run.0001.csv")
    assert "zones" not in before[0] and [row["zones"] for row in after[-2:]] == ["all", "all"]
    assert len(before + after) == len(run.records)
