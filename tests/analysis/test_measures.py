import numpy as np
import pytest

from edge_tracker.geometry.occupancy import Occupancy
from edge_tracker.geometry.zone import make_zones
from tests.analysis.logs import RATE, only_target, records_of, summarise, write_log

MINUTE = np.arange(60 * RATE + 1) / RATE
PATHS = {
    "circle": 320 + 240j + 100 * np.exp(1j * MINUTE),
    "swing": 320 + 240j + 150 * np.sin(2 * np.pi * MINUTE / 1.5),
    "small swing": 320 + 240j + 40 * np.sin(2 * np.pi * MINUTE / 4),
    "bounce": 100 + 240j + 300 * abs(MINUTE % 2 - 1),
    "creep": 100 + 100j + 1.5 * MINUTE * np.exp(0.5j),
    "walk and rest": 100 + 100j + np.cumsum(MINUTE % 10 < 2) * np.exp(0.5j),
}


def noise(count, deviation, seed=0):
    return np.random.default_rng(seed).normal(0, deviation, (count, 2)) @ (1, 1j)


@pytest.fixture
def measured(tmp_path):
    return lambda centres, **options: only_target(write_log(tmp_path / "log.csv", records_of(centres)), **options)


@pytest.mark.parametrize("deviation", [0, 0.1, 0.5])
@pytest.mark.parametrize("name", PATHS)
def test_the_distance_is_within_two_per_cent(measured, name, deviation):
    path = PATHS[name]
    target = measured(path + noise(len(path), deviation))
    assert target.distance == pytest.approx(abs(np.diff(path)).sum(), rel=0.02)
    assert target.seen_s == 60


@pytest.mark.parametrize("deviation", [0.05, 0.3, 1, 2])
def test_jitter_adds_no_distance(measured, deviation):
    for seed in range(3):
        target = measured(320 + 240j + noise(len(MINUTE), deviation, seed))
        assert (target.distance, target.top_speed) == (0, 0)


def test_the_speeds_are_those_of_the_swing(measured):
    target = measured(PATHS["swing"] + noise(len(MINUTE), 0.1))
    assert target.mean_speed == pytest.approx(4 * 150 / 1.5, rel=0.01)
    assert target.top_speed == pytest.approx(2 * np.pi * 150 / 1.5, rel=0.02)


def test_short_gaps_are_bridged_and_long_ones_counted(measured):
    path = 10 * MINUTE + 100j
    path[100:130] = path[600:900] = path[-150:] = np.nan
    target = measured(path)
    assert np.ravel(target.gaps) == pytest.approx([599 / RATE, 30, 55, 60])
    assert (target.bridged_s, target.seen_s) == pytest.approx((1, 55 - 301 / RATE), abs=1e-3)
    assert target.distance == pytest.approx(10 * target.seen_s, abs=0.01)
    assert measured(path, longest_gap_s=20).distance == pytest.approx(550, abs=0.01)


def test_the_frames_of_a_time_lapse_are_not_gaps(tmp_path):
    records = [record._replace(time=600.0 * record.frame) for record in records_of(100 + 5 * np.arange(50))]
    target = only_target(write_log(tmp_path / "log.csv", records))
    assert (target.distance, target.seen_s, target.gaps) == (245, 49 * 600, [])


@pytest.mark.parametrize("rate", [1 / 86400, 10_000, 1e6])
def test_the_top_speed_of_a_dash_is_found_at_any_rate(tmp_path, rate):
    records = records_of(100j + 5 * np.clip(np.arange(200), 80, 120))
    target = only_target(write_log(tmp_path / "log.csv", [one._replace(time=one.frame / rate) for one in records]))
    assert (target.top_speed / rate, target.distance, target.bridged_s) == pytest.approx((5, 200, 0), rel=0.01)


def test_a_visit_goes_on_through_a_short_gap_and_ends_at_a_long_one(tmp_path):
    path = 10 * MINUTE + 100j
    path[400:430] = path[600:900] = np.nan

    def zones(centre):
        return "|".join(["wide"] * (100 <= centre.real < 400) + ["narrow"] * (100 <= centre.real < 110))

    target = only_target(write_log(tmp_path / "log.csv", records_of(path, zones=zones), ["zones"]))
    assert (len(target.visits["wide"]), len(target.visits["narrow"])) == (2, 1)
    assert (target.time_in("wide"), target.time_in("narrow")) == pytest.approx((20 - 1 / RATE, 1), abs=1e-3)


def test_settings_give_units_and_zones_to_a_log_that_has_none(measured):
    world = {"unit": "m", "points": [[0, 0, 500_000, 5_000_000], [1000, 0, 500_001, 5_000_000]]}
    target = measured(PATHS["circle"], world=world, zones={"east": [[320, 0], [640, 0], [640, 480], [320, 480]]})
    assert target.distance == pytest.approx(6, rel=0.001)
    assert len(target.visits["east"]) == 10
    assert target.time_in("east") == pytest.approx(9.5 * np.pi, rel=0.01)


@pytest.mark.parametrize("name", ["circle", "small swing", "bounce"])
def test_zones_from_the_settings_are_those_of_a_run(tmp_path, name):
    outlines = {"east": ((350, 0), (640, 0), (640, 480), (350, 480)), "spot": ((250, 200), (300, 200), (280, 300))}
    occupancy = Occupancy(make_zones(outlines))
    times_s = iter(MINUTE)

    def zones(centre):
        occupancy.see(centre.real, centre.imag, 40, next(times_s))
        return "|".join(occupancy.names)

    records = records_of((PATHS[name] + noise(len(MINUTE), 0.5)).round(2), zones=zones)
    log = write_log(tmp_path / "log.csv", records, ["zones"])
    np.testing.assert_equal(only_target(log, zones=outlines).visits, only_target(log).visits)
    assert len(only_target(log).visits["east"]) >= 10


def test_a_log_with_a_scale_in_only_some_rows_is_measured_in_pixels(tmp_path, caplog):
    records = [record._replace(world_x=record.x / 10, world_y=0.0) for record in records_of(5 * np.arange(41))]
    path = write_log(tmp_path / "log.csv", records, ["world_x", "world_y"])
    assert only_target(path).distance == pytest.approx(20)
    write_log(path, records_of([0]) + records[1:], ["world_x", "world_y"])
    [log] = summarise(path).logs
    assert (log.unit, log.targets[1].distance) == ("px", 200)
    assert "only some rows" in caplog.text


def test_the_size_of_the_chunks_that_bound_memory_changes_nothing(measured, monkeypatch):
    path = PATHS["small swing"] + noise(len(MINUTE), 0.3)
    world = {"points": [[0, 0, 0, 0], [100, 0, 1, 0]]}
    whole = measured(path, world=world)
    for module in "path", "measures", "summary":
        monkeypatch.setattr(f"edge_tracker.analysis.{module}._CHUNK", 7)
    in_chunks = measured(path, world=world)
    assert (in_chunks.distance, in_chunks.top_speed) == pytest.approx((whole.distance, whole.top_speed), rel=1e-3)
