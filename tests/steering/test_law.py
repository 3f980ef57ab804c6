"""The controller on the model of the rig. It keeps its own time, so a busy machine changes nothing."""

import math

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_tracker.config.steer import SteerSettings
from edge_tracker.simulator.rig import Mechanics
from edge_tracker.steering import checking
from edge_tracker.steering.controller import GENTLE_DEG_S
from edge_tracker.steering.law import Sighting
from tools.steering.cases import CASES
from tools.steering.trial import BOX, Bench, Course, OldSketch, Setup, follow_modelled, ready_bench

both_kinds = pytest.mark.parametrize("takes_speeds", [False, True], ids=["positions", "speeds"])


def resting_at(x, y=0, seconds=2):
    return Course(lambda _: (x, y), seconds)


def unseen(seconds):
    return resting_at(1e6, seconds=seconds)


@both_kinds
@pytest.mark.parametrize("name", CASES)
def test_each_figure_is_within_its_bar_at_both_ends_of_the_range(name, takes_speeds):
    case = CASES[name]
    corners = [(lens, delay) for lens in {case.lenses_deg[0], case.lenses_deg[-1]} for delay in (0.04, 0.2)]
    for seed, (lens_deg, delay_s) in enumerate(sorted(corners)[1:2] if name == "still" else sorted(corners)):
        setup = Setup(lens_deg, Mechanics(takes_speeds, delay_s), seed)
        course = case.course(setup.px_per_degree)
        trace = follow_modelled(setup, course)
        for figure in case.figures:
            assert figure.measure(trace, course) < figure.bar, (figure.name, lens_deg, delay_s)


@pytest.mark.parametrize("name", ["step", "ramp", "pillar", "fast-swing"])
def test_the_old_sketchs_law_misses_the_same_bars(name):
    case = CASES[name]
    setup = Setup(case.lenses_deg[0], Mechanics(delay_s=0.2))
    course = case.course(setup.px_per_degree)
    assert case.figures[0].measure(OldSketch(setup).follow(course), course) > case.figures[0].bar


@settings(max_examples=20)
@given(st.floats(0, 2 * math.pi), st.sampled_from([1, -1]), st.floats(20, 100), st.floats(0.04, 0.2), st.booleans())
def test_any_mounting_is_calibrated_in_ten_seconds_by_small_moves(turn, mirror, lens_deg, delay_s, takes_speeds):
    mounting = (math.cos(turn), math.sin(turn)), (mirror * math.sin(turn), -mirror * math.cos(turn))
    setup = Setup(lens_deg, Mechanics(takes_speeds, delay_s), mounting=mounting)
    bench, farthest_px = Bench(setup), 0
    while bench.controller.calibrating:
        farthest_px = max(farthest_px, np.hypot(*bench.follow(resting_at(0, seconds=1 / 30)).errors[0]))
    calibration = bench.controller.calibration
    assert bench.now_s < 10
    assert farthest_px < 130
    assert calibration.matrix.T / setup.px_per_degree == pytest.approx(np.array(mounting), abs=0.08)
    assert calibration.delay_s + calibration.lag_s == pytest.approx(delay_s + 0.05, abs=0.025)
    assert abs(bench.follow(resting_at(100, -60)).errors[-1]).max() < 8


def test_a_rig_that_does_not_move_the_picture_says_so_once_and_stays_still(caplog):
    bench = Bench(Setup(mounting=((0, 0), (0, 0))))
    assert bench.calibrate() is None
    assert bench.now_s < 10
    assert np.ptp(bench.follow(resting_at(150)).angles[15:], axis=0).max() < 0.01
    assert caplog.text.count("the picture did not move") == 1


@both_kinds
@pytest.mark.parametrize("change", [{"mounting": ((-1, 0), (0, 1))}, {"lens_deg": 25}], ids=["upside down", "zoomed"])
def test_a_stored_calibration_that_no_longer_fits_is_found_out_in_the_first_move(takes_speeds, change, caplog):
    mechanics = Mechanics(takes_speeds, 0.12)
    bench = Bench(Setup(mechanics=mechanics, **change), Bench(Setup(mechanics=mechanics)).calibrate())
    trace = bench.follow(resting_at(100, seconds=11))
    assert caplog.text.count("calibrated afresh") == 1
    assert abs(trace.errors).max() < 320
    assert abs(trace.errors[-15:]).max() < 10


def test_a_rig_with_one_servo_steers_that_axis():
    bench = Bench(Setup(mounting=((1, 0), (0, 0))))
    assert "tilt does not move the picture" in str(bench.calibrate())
    trace = bench.follow(resting_at(150, 80))
    assert trace.errors[-1] == pytest.approx((0, 80), abs=7)
    assert abs(trace.angles[:, 1]).max() < 0.5


@both_kinds
@pytest.mark.parametrize(("gain", "late_s"), [(0.75, 0), (1.35, 0), (1, 0.04), (1, -0.04)])
def test_it_comes_to_rest_with_a_calibration_that_is_well_off(takes_speeds, gain, late_s, monkeypatch):
    setup = Setup(mechanics=Mechanics(takes_speeds, 0.2, backlash_deg=0.8), noise_px=2)
    true = Bench(setup).calibrate()
    bench = Bench(setup, msgspec.structs.replace(true, pan=(true.pan[0] * gain, 0), delay_s=true.delay_s + late_s))
    monkeypatch.setattr(checking, "TOLERANCE", math.inf)
    trace = bench.follow(resting_at(150, seconds=6))
    assert abs(trace.errors[-30:]).max() < 10
    assert np.ptp(trace.angles[-30:], axis=0).max() < 0.01


@both_kinds
@pytest.mark.parametrize("delay_s", [0.04, 0.2])
def test_limits_are_never_passed_and_the_rig_comes_back_from_them_at_once(takes_speeds, delay_s):
    limited = SteerSettings("sim", (-15, 20), (-3, 5))
    bench = Bench(Setup(mechanics=Mechanics(takes_speeds, delay_s), settings=limited))
    wild = Course(lambda time_s: (400 * math.sin(time_s * 1.5), 150 * math.sin(time_s * 2.2)), 8)
    angles = np.vstack([bench.follow(resting_at(0, seconds=8)).angles, bench.follow(wild).angles])
    assert (angles >= (-15, -3)).all() and (angles <= (20, 5)).all()
    assert angles[:, 0].max() > 17
    assert abs(bench.follow(resting_at(0, seconds=2.5)).errors[-1]).max() < 10


@both_kinds
def test_the_first_move_is_gentle_and_so_is_that_after_a_pause(takes_speeds):
    setup = Setup(100, Mechanics(takes_speeds))
    bench = Bench(setup, Bench(setup).calibrate())
    for place in 250, 0:
        speeds = abs(np.diff(bench.follow(resting_at(place, seconds=3)).angles[:, 0])) * 30
        assert GENTLE_DEG_S / 2 < speeds[:30].max() < GENTLE_DEG_S * 1.15
        bench.controller.pause()
        assert np.ptp(bench.follow(resting_at(100, seconds=1)).angles, axis=0).max() < 0.01
        bench.controller.resume()


@both_kinds
def test_after_a_long_loss_it_waits_and_then_goes_home(takes_speeds):
    bench = ready_bench(Setup(mechanics=Mechanics(takes_speeds), settings=SteerSettings("sim", home_deg=(-8, 4))))
    bench.follow(resting_at(200))
    assert bench.follow(unseen(9.5)).angles[-1] == pytest.approx((200 / bench.setup.px_per_degree, 0), abs=1.5)
    trace = bench.follow(unseen(5))
    assert trace.angles[-1] == pytest.approx((-8, 4), abs=0.6)
    assert np.ptp(trace.angles[-15:], axis=0).max() < 0.01


@both_kinds
def test_an_arrow_turns_the_view_its_own_way_on_any_mounting_and_pauses_following(takes_speeds):
    bench = ready_bench(Setup(mechanics=Mechanics(takes_speeds), mounting=((0, 1), (-1, 0))))
    bench.controller.turn(0.1, -0.05)
    assert bench.follow(resting_at(0, seconds=3)).errors[-1] == pytest.approx((-64, 32), abs=9)
    assert bench.controller.activity == "paused"


def test_a_stale_frame_gives_no_order():
    bench = ready_bench(Setup())
    for now_s, age_s in (bench.now_s, 0.2), (bench.now_s + 0.1, 0.26):
        bench.controller.look(now_s - age_s, None)
        order = bench.controller.order(now_s, now_s - age_s, 1, Sighting(np.array([150.0, 0]), BOX))
        assert (order is None) == (age_s > 0.25)
