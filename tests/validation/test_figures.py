import numpy as np
import pytest

from edge_tracker.validation.checks import make_checks
from edge_tracker.validation.figures import Drift, Quantisation, StageTally
from edge_tracker.validation.stepping import model_error
from edge_tracker.validation.trace import LOST, ROW, Trace


def agreeing(count):
    rows = np.zeros(count, ROW)
    rows["is_step"] = True
    for tracker in ("integer", "stepped", "free"):
        rows[tracker]["box"] = 100, 100, 80, 20
    return rows


def broken(rows):
    checks = make_checks([("clip", Trace(rows))], {}, "histogram")
    return [check.name for check in checks if not check.passed]


def test_errors_are_integer_minus_float_and_relative_to_the_size():
    rows = agreeing(3)
    rows["integer"]["box"] = 100 - 0.3, 100 + 0.4 - 0.1, 80, 20.2
    rows["integer"]["confidence"] = -0.25
    errors = Quantisation.of(Trace(rows)).following
    assert (errors.x_px.bias, errors.y_px.bias) == pytest.approx((-0.3, 0.4))
    assert (errors.position_percent.median, errors.size_percent.bias) == pytest.approx((100 * 0.5 / 40, 1))
    assert (errors.confidence.worst, errors.confidence.bias) == (0.25, -0.25)


def test_lost_frames_are_apart_and_disagreements_stay_in():
    rows = agreeing(10)
    rows["is_step"][0] = False
    rows["integer"]["state"][1:5] = rows["stepped"]["state"][1:4] = LOST
    rows["integer"]["box"][9, 0] += 40
    found = Quantisation.of(Trace(rows))
    assert (found.following.frames, found.lost.frames, found.different_peaks, found.different_states) == (6, 3, 1, 1)
    assert found.following.position_percent.worst == 100


@pytest.mark.parametrize(("ties", "names"), [(5, []), (6, ["ties"])])
def test_a_tie_is_measured_from_its_own_side_and_counted(ties, names):
    rows = agreeing(100)
    rows["integer"]["box"][:ties, 0] += 40
    assert "position bias" in broken(rows)
    rows["is_tie"][:ties], rows["tied_box"] = True, rows["integer"]["box"]
    assert broken(rows) == names and Quantisation.of(Trace(rows)).different_peaks == ties


def test_drift_is_measured_against_the_free_run_alone():
    rows = agreeing(5)
    rows["free"]["box"][3:, 1] += 30
    assert Drift.of(Trace(rows)) == Drift(median_px=0, p99_px=30, worst_px=30, frames_apart=2, different_states=0)
    assert broken(rows) == []


@pytest.mark.parametrize(
    ("offsets_px", "name"),
    [
        ([0.05, -0.05] * 50, "position error, median"),
        ([0.5, -0.5] + [0] * 98, "position error, 99th percentile"),
        ([0.03] * 100, "position bias"),
    ],
)
def test_each_tolerance_on_position_can_break_alone(offsets_px, name):
    rows = agreeing(100)
    rows["integer"]["box"][:, 0] += offsets_px
    assert broken(rows) == [name]


def test_a_reference_that_gives_nan_does_not_pass():
    rows = agreeing(100)
    rows["stepped"]["box"][7] = np.nan
    assert "position error, median" in broken(rows)


def test_a_stages_tally_is_that_of_all_its_values():
    tally = StageTally()
    for errors in ([1.0, -3.0], [], [[0.5, 0.5, -1.0]]):
        tally.add(np.array(errors))
    assert (tally.values, tally.worst, tally.mean, tally.signed) == pytest.approx((5, 3, 1.2, -0.4))


def test_the_model_error_is_that_of_the_worst_learnt_array():
    exact = {"template": np.ones(64), "histogram": np.ones(64), "target_centre": np.ones(2), "unused": np.zeros(64)}
    state = exact | {"template": np.full(64, 0.98), "histogram": np.full(64, 1.01), "target_centre": np.zeros(2)}
    assert model_error(state, exact) == (pytest.approx(0.02), pytest.approx(-0.02), "template")


def test_states_that_differ_in_over_a_hundredth_of_the_frames_break_a_tolerance():
    rows = agreeing(300)
    rows["integer"]["state"][:3] = LOST
    assert broken(rows) == []
    rows["integer"]["state"][3] = LOST
    assert broken(rows) == ["different states"]


def test_a_broken_tolerance_names_its_source_frame_and_array():
    rows = agreeing(9)
    rows["frame"], rows["model_error"], rows["model_array"] = range(100, 109), 0.02, "model_slow"
    rows["model_error"][4], rows["model_array"][4] = 0.5, "model_template"
    stages = {"histogram": StageTally()}
    for frame, error in enumerate((0.1, 1e6, 0.2)):
        stages["histogram"].add(np.array([error]), f"second, frame {frame}")
    checks = make_checks([("first", Trace(agreeing(3))), ("second", Trace(rows))], stages, "histogram")
    places = {check.name: check.worst_at for check in checks if not check.passed}
    assert places["model error, median"] == "second, frame 104, model_template"
    assert places["stage histogram, worst"] == "second, frame 1"
