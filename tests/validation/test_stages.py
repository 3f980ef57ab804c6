from collections import defaultdict

import numpy as np
import pytest

from edge_tracker.core.tables import TABLES, new_tables
from edge_tracker.errors import SettingError
from edge_tracker.validation.stages import STAGE_BOUNDS, TABLE_BOUND, stage_errors, table_errors
from tests.methods import VARIANTS, each_of, eventful_scene, same_snapshots, started

SCENE = eventful_scene()


def broken_stages(tracker, every=4):
    pooled = defaultdict(list)
    for index in range(1, SCENE.frame_count):
        frame, before = SCENE.frame(index), tracker.snapshot()
        if index % every == 1:
            for stage, errors in stage_errors(tracker, frame).items():
                pooled[stage].extend(errors)
            assert same_snapshots(before, tracker.snapshot())
        tracker.update(frame)
    bounds = STAGE_BOUNDS[tracker.settings.method]
    assert pooled.keys() == bounds.keys()
    return {stage for stage, errors in pooled.items() if not bounds[stage].holds(np.array(errors))}


@each_of(VARIANTS)
def test_each_stage_is_within_its_bounds_and_changes_no_state(options):
    assert broken_stages(started(SCENE, **options)) == set()


@pytest.mark.parametrize(
    ("options", "table", "stage"),
    [
        ({"method": "fused"}, "bell_q15", "peak"),
        ({"method": "fused"}, "decay_q24", "network scores"),
        ({"method": "fused"}, "inverse_root_q29", "network vectors"),
        ({"method": "fused"}, "inverse_root_q29", "descriptor"),
        ({"method": "fused"}, "bell_q15", "template update"),
        ({"method": "fused"}, "inverse_root_q29", "colour similarity"),
        ({"method": "histogram"}, "epanechnikov_q15", "histogram"),
        ({"method": "histogram"}, "inverse_root_q29", "weights"),
        ({"method": "scale-space"}, "log2_q16", "log ratios"),
        ({"method": "scale-space"}, "gaussian_q14", "position step"),
        ({"method": "scale-space", "kernel": "full"}, "dog_shift_q12", "position step"),
        ({"method": "scale-space"}, "dog_moment_q15", "scale step"),
    ],
)
def test_a_damaged_table_breaks_its_stage(options, table, stage):
    tracker = started(SCENE, **options)
    entries = tracker.engine.workspace.tables[table]
    entries[40:400] -= entries[40:400] // 4
    assert stage in broken_stages(tracker, every=8)


def test_a_wrong_root_breaks_the_gallery_distance():
    """The scene's distances miss the entries that the test above damages."""
    tracker = started(SCENE, method="fused")
    entries = tracker.engine.workspace.tables.inverse_root_q29
    entries -= entries // 64
    assert "gallery distance" in broken_stages(tracker, every=8)


def test_every_table_agrees_with_its_formula_and_one_wrong_entry_shows():
    assert {name for name, errors in table_errors().items() if TABLE_BOUND.holds(errors)} == set(TABLES.names)
    tables = new_tables()
    tables.dog_q15[100] += 3
    assert not TABLE_BOUND.holds(table_errors(tables)["dog_q15"])


def test_a_float_tracker_has_no_stage_errors():
    with pytest.raises(SettingError, match="integer"):
        stage_errors(started(SCENE, arithmetic="float"), SCENE.frame(1))
