import numpy as np
import pytest

from edge_tracker import Tracker
from edge_tracker.engines.snapshots import float_snapshot
from edge_tracker.errors import StorageError
from tests.methods import METHODS, eventful_scene, every_method, same_snapshots, started

SCENE = eventful_scene()
CENTRE = "target_centre_q16"


@every_method
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda parts: parts.pop(CENTRE), f"lacks '{CENTRE}'"),
        (lambda parts: parts.pop("kind"), "method"),
        (lambda parts: parts.update(extra=np.zeros(1)), "unknown part 'extra'"),
        (lambda parts: parts.update({CENTRE: np.zeros(3, np.int64)}), r"shape \(2,\)"),
        (lambda parts: parts.update({CENTRE: np.zeros(2)}), "int64"),
        (lambda parts: parts.update({CENTRE: [1, 2]}), "must be an array"),
        (lambda parts: parts.update({CENTRE: np.array([-1, 0])}), "must lie between"),
        (lambda parts: parts.update(target_sides_q16=np.array([0, 0])), "must lie between"),
        (lambda parts: parts.update(target_state=np.array(3)), "must lie between"),
    ],
)
def test_a_damaged_snapshot_is_refused_and_changes_nothing(method, damage, reason):
    tracker, parts = started(SCENE, method=method), started(SCENE, (5, 5, 50, 50), method=method).snapshot()
    before = tracker.snapshot()
    damage(parts)
    with pytest.raises(StorageError, match=reason):
        tracker.restore(parts)
    assert same_snapshots(before, tracker.snapshot())


@pytest.mark.parametrize(
    "other",
    [
        {"method": "histogram", "feature": "colour"},
        {"method": "histogram", "gradient_step": 4},
        *({"method": method} for method in METHODS if method != "histogram"),
    ],
)
def test_a_snapshot_of_another_kind_of_model_is_refused(other):
    with pytest.raises(StorageError, match="histogram feature=gradient gradient_step=8"):
        Tracker("histogram").restore(started(SCENE, **other).snapshot())


@every_method
def test_a_float_snapshot_with_nan_is_refused(method):
    parts = float_snapshot(started(SCENE, method=method).snapshot())
    parts["target_centre"][0] = np.nan
    with pytest.raises(StorageError, match="target_centre"):
        Tracker(method, arithmetic="float").restore(parts)


@every_method
def test_a_snapshot_is_a_copy_in_integers(method):
    tracker = started(SCENE, method=method)
    parts = tracker.snapshot()
    tracker.update(SCENE.frame(3))
    assert same_snapshots(parts, started(SCENE, method=method).snapshot())
    assert {values.dtype.kind for values in parts.values()} <= set("iu")


def test_the_float_twin_goes_by_names():
    twin = float_snapshot({"centre_q16": np.array([98304, -16384]), "missed": np.array(3)})
    assert {name: values.tolist() for name, values in twin.items()} == {"centre": [1.5, -0.25], "missed": 3}
