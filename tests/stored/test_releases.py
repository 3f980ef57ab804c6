"""What each release stored must open whole. Only the published methods must also go on with the same bits."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from edge_tracker import Tracker
from edge_tracker.commands import Load
from edge_tracker.config import load_settings
from edge_tracker.engines.migration import DROPPED, RENAMED, VERSION_1_FIELDS, VERSION_1_FINGERPRINTS, stored_name
from edge_tracker.engines.storing import fingerprint
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.sources.recording import RecordingSource
from edge_tracker.storage.saved_targets import TargetLibrary
from tests.methods import both_arithmetics, every_method_by_looks, started
from tests.runtime.scripts import play, read_rows
from tests.stored.scene import SCENE, STORED_AT

FIRST = Path(__file__).with_name("0.1.0")
FRAMES = list(SCENE.frames())
LATER = FRAMES[STORED_AT:]


def is_on(box, index, thing=0):
    return tuple(map(float, box)) == pytest.approx(SCENE.box(index, thing), abs=4)


def assert_whole(tracker, stored):
    """Each stored value is in the tracker, unless the migration table drops it."""
    restored, in_floats = tracker.snapshot(), tracker.settings.arithmetic == "float"
    for name in set(VERSION_1_FIELDS[tracker.settings.method]) - DROPPED:
        old, new = stored_name(name, in_floats), stored_name(RENAMED.get(name, name), in_floats)
        assert np.array_equal(restored[new].ravel(), stored[old].ravel()), name


def assert_goes_on(tracker):
    assert "crop_luma" not in tracker.snapshot()
    tracks = [tracker.update(frame) for frame in LATER]
    assert all(track.state == "tracking" for track in tracks) and is_on(tracks[-1].box, 39)
    assert "crop_luma" in tracker.snapshot()
    if tracker.settings.method != "fused" and tracker.settings.arithmetic == "integer":
        unbroken = started(SCENE, method=tracker.settings.method)
        assert tracks == [unbroken.update(frame) for frame in FRAMES[1:]][STORED_AT - 1 :]


@pytest.fixture
def stored_state(state_folder):
    return shutil.copytree(FIRST / "state", state_folder)


@every_method_by_looks
@both_arithmetics
def test_a_saved_target_opens_whole_and_goes_on(method, arithmetic):
    frozen = TargetLibrary(FIRST / "state").load(method if arithmetic == "integer" else f"{method}-float")
    tracker = frozen.thaw(Tracker(method, arithmetic=arithmetic).settings)
    assert_whole(tracker, {name: np.frombuffer(array.data, array.type) for name, array in frozen.arrays.items()})
    assert_goes_on(tracker)


@pytest.mark.parametrize("name", ["fused-integer", "fused-float", "histogram-integer"])
def test_a_snapshot_opens_whole_and_goes_on(name):
    method, arithmetic = name.split("-")
    tracker = Tracker(method, arithmetic=arithmetic)
    with np.load(FIRST / f"{name}.npz") as snapshot:
        tracker.restore(snapshot)
        assert_whole(tracker, snapshot)
    assert_goes_on(tracker)


@every_method_by_looks
def test_a_saved_target_is_found_by_the_load_command(stored_state, method):
    last = play([Load(method), *LATER], {"tracker.method": method}, [tuple(SCENE.box(0, 1))]).records[-1]
    assert last.state == "tracking" and is_on(last[4:8], 39)


def test_the_last_targets_are_found_again_and_after_one_more_restart(stored_state):
    for _ in range(2):
        last = play(LATER, boxes=[], endless=True).records[-1]
        assert (last.id, last.state) == (1, "tracking") and is_on(last[4:8], 39)
    assert len(list(stored_state.glob("last-targets/*"))) == 1


@pytest.mark.parametrize("method", ["fused", "scale-space"])
def test_a_recording_replays(tmp_path, method):
    settings = load_settings(None, {"tracker.method": method, "log.path": str(tmp_path / "again.csv")})
    comparison = replay_recording(RecordingSource(FIRST / method), settings)
    assert comparison.complete
    assert comparison.another_core == (fingerprint(method) != VERSION_1_FINGERPRINTS[method])
    assert comparison.identical or (comparison.another_core and "cannot match to the bit" in str(comparison))
    last = {row["id"]: row for row in read_rows(tmp_path / "again.csv") if row["frame"] == "15"}
    things = {"1": 0, "2": 1} if method == "fused" else {"2": 0}
    assert last.keys() == things.keys()
    for target_id, thing in things.items():
        assert last[target_id]["state"] == "tracking" and is_on([last[target_id][key] for key in "xywh"], 15, thing)


@pytest.mark.parametrize("name", ["track.csv", "track.jsonl"])
def test_a_log_is_left_alone_and_its_columns_keep_their_place_and_meaning(tmp_path, name):
    def rows(path):
        return read_rows(path) if path.suffix == ".csv" else [*map(json.loads, path.read_text().splitlines())]

    old = shutil.copy(FIRST / name, tmp_path / name)
    play(FRAMES[:STORED_AT], {"log.path": str(old)}, [tuple(SCENE.box(0))], endless=True)
    assert old.read_bytes() == (FIRST / name).read_bytes()
    for then, now in zip(rows(old), rows(old.with_stem("track.0001")), strict=True):
        assert list(now)[: len(then)] == list(then)
        assert all(now[key] == then[key] for key in ("frame", "time", "id", "state"))
        assert all(float(now[key]) == pytest.approx(float(then[key]), abs=2) for key in "xywh")
