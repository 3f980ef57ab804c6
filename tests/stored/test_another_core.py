"""State that crosses a real change of a method's layout or weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker import Frame, Tracker
from edge_tracker.commands import Learn
from edge_tracker.config import load_settings
from edge_tracker.core.records import Field
from edge_tracker.engines import migration
from edge_tracker.engines.choosing import visible_box
from edge_tracker.engines.crop import LONGEST_SIDE, Crop
from edge_tracker.engines.methods import core_module
from edge_tracker.engines.storing import FOR_LATER_CORES, fingerprint
from edge_tracker.errors import StorageError
from edge_tracker.runtime.replay import replay_recording
from edge_tracker.simulator import Camera, Key, Scene, Thing
from edge_tracker.sources.recording import RecordingSource
from tests.methods import both_arithmetics, every_method_by_looks, same_snapshots, started
from tests.runtime import scripts
from tests.stored.test_releases import FIRST, FRAMES, LATER, SCENE, STORED_AT, is_on


@pytest.fixture
def change_core(monkeypatch):
    def change(method, **attributes):
        for name, value in (attributes or {"weights_digest": lambda: "retrained"}).items():
            monkeypatch.setattr(core_module(method), name, value, raising=False)
        fingerprint.cache_clear()

    yield change
    fingerprint.cache_clear()


def model_of(snapshot):
    names = snapshot.keys() - FOR_LATER_CORES - {"kind"}
    return {name: snapshot[name] for name in names if not name.startswith("target_")}


def with_model_wiped(snapshot):
    """So that only the crop can have taught a tracker that goes on from it."""
    return snapshot | {name: np.zeros_like(values) for name, values in model_of(snapshot).items()}


def version_1(name="fused-integer"):
    with np.load(FIRST / f"{name}.npz") as snapshot:
        return dict(snapshot)


@every_method_by_looks
@both_arithmetics
def test_other_weights_learn_the_target_from_its_crop(change_core, method, arithmetic):
    tracker = started(SCENE, method=method, arithmetic=arithmetic)
    for frame in FRAMES[1:STORED_AT]:
        tracker.update(frame)
    snapshot = with_model_wiped(tracker.snapshot())
    change_core(method)
    later = Tracker(method, arithmetic=arithmetic)
    later.restore(snapshot)
    tracks = [later.update(frame) for frame in LATER]
    assert all(track.state == "tracking" for track in tracks) and is_on(tracks[-1].box, 39)
    assert np.array_equal(later.snapshot()["crop_luma"], snapshot["crop_luma"])


def test_another_layout_learns_the_target_from_its_crop(change_core):
    """The float arithmetic takes a new layout with no compiling."""
    snapshot = with_model_wiped(started(SCENE, arithmetic="float").snapshot())
    change_core("fused", STATE={**core_module("fused").STATE, "novelty_q8": Field(np.int32, 0, 9, (3,))})
    later = Tracker(arithmetic="float")
    later.restore(snapshot)
    track = [later.update(frame) for frame in FRAMES[1:6]][-1]
    assert track.state == "tracking" and is_on(track.box, 5) and "novelty" in later.snapshot()


@pytest.mark.parametrize("monochrome", [False, True])
def test_a_large_target_is_searched_for_from_its_shrunken_crop(change_core, monochrome):
    thing = Thing(x=200, y=200, width=150, height=90, path=[Key(1, x=420, y=300)])
    scene = Scene([thing], frame_count=2, seed=1, camera=Camera(monochrome=monochrome))
    snapshot = with_model_wiped(started(scene).snapshot())
    assert snapshot["crop_steps"].tolist() == [3, 2]
    change_core("fused")
    later, frame = Tracker(), scene.frame(1)
    later.restore(snapshot)
    later.resume()
    track = [later.update(frame) for _ in range(30)][-1]
    assert track.state == "tracking" and track.box == pytest.approx(scene.box(1), abs=12)


def test_a_version_1_target_that_was_never_seen_survives_two_changes_of_core(change_core):
    first, second = Tracker(), Tracker()
    first.restore(version_1())
    snapshot = first.snapshot()
    change_core("fused")
    second.restore(snapshot)
    assert same_snapshots(model_of(second.snapshot()), model_of(snapshot))


def test_a_version_1_target_takes_no_crop_of_a_frame_that_it_is_not_in():
    tracker = Tracker()
    tracker.restore(version_1())
    for _ in range(6):
        tracker.update(np.full((SCENE.height, SCENE.width), 90, np.uint8))
    assert "crop_luma" not in tracker.snapshot()


def test_the_table_renames_and_drops_and_new_fields_start_at_zero(change_core, monkeypatch):
    state, stored = core_module("histogram").STATE, version_1("histogram-integer")
    change_core("histogram", STATE={"target": state["target"], "colour": state["colour"], "edges": state["gradient"]})
    monkeypatch.setattr(core_module("histogram"), "new_workspace", lambda *_: ())
    monkeypatch.setitem(migration.RENAMED, "gradient_model_root_q15", "edges_model_root_q15")
    monkeypatch.setattr(migration, "DROPPED", {*migration.DROPPED, "gradient_surround_root_q15"})
    tracker = Tracker("histogram")
    tracker.restore(stored)
    now = tracker.snapshot()
    assert np.array_equal(now["edges_model_root_q15"], stored["gradient_model_root_q15"])
    assert stored["gradient_surround_root_q15"].any() and not now["edges_surround_root_q15"].any()


@pytest.mark.parametrize(
    ("make", "damage", "reason"),
    [
        (version_1, {"target_time_ns": None}, "lacks 'target_time_ns'"),
        (version_1, {"extra": np.zeros(1)}, "unknown part 'extra'"),
        (None, {"version": np.array(3)}, "version 3"),
        (None, {"fingerprint": None}, "lacks 'fingerprint'"),
        (None, {"crop_luma": None}, "crop"),
        (None, {"crop_chroma": np.zeros((2, 3, 3), np.uint8)}, "crop"),
        (None, {"crop_steps": np.array([1, 10**9])}, "crop"),
        (None, {"crop_box": np.array([1 << 40, 0, 9, 9]), "fingerprint": np.zeros(16, np.uint8)}, "crop"),
    ],
)
def test_damage_is_not_taken_for_another_version(make, damage, reason):
    tracker = started(SCENE)
    before = tracker.snapshot()
    parts = (make() if make else before) | damage
    with pytest.raises(StorageError, match=reason):
        tracker.restore({name: values for name, values in parts.items() if values is not None})
    assert same_snapshots(before, tracker.snapshot())


@given(st.integers(8, 700), st.integers(8, 700), st.lists(st.floats(0, 1), min_size=4, max_size=4), st.booleans())
def test_a_crop_is_bounded_and_keeps_the_box_on_its_pixels(width, height, shares, grey):
    x, y = int(shares[0] * (width - 4)), int(shares[1] * (height - 4))
    w, h = 4 + int(shares[2] * (width - x - 4)), 4 + int(shares[3] * (height - y - 4))
    image = np.zeros((height, width, 3), np.uint8)
    image[y : y + h, x : x + w] = 255
    source = Frame.from_image(image[..., 0] if grey else image)
    crop = Crop.from_parts(Crop.take(source, (x, y, w, h)).parts())
    frame, box = crop.enlarged()
    assert max(crop.luma.shape) <= LONGEST_SIDE and frame.has_colour != grey
    assert box == visible_box(box, frame) and box[2:] == (w, h)
    left, top = int(box.x), int(box.y)
    assert frame.y[top : top + h, left : left + w].mean() > 170


def test_another_cores_recording_replays_from_its_boxes_and_says_why(tmp_path, change_core):
    script = [*scripts.frames(0, 55), Learn(at=scripts.SCENE.box(0, 1).centre, add=True), *scripts.frames(55, 60)]
    run = scripts.play(script, {"record": {"folder": str(tmp_path), "seconds": 0.5}})
    change_core("fused")
    settings = load_settings(None, {"log.path": str(tmp_path / "again.csv")})
    comparison = replay_recording(RecordingSource(tmp_path), settings)
    assert comparison.complete and not comparison.identical
    assert "cannot match to the bit" in str(comparison) and "another core" in str(comparison)
    rows = scripts.read_rows(tmp_path / "again.csv")
    recorded = run.records[-len(rows) :]
    assert (float(rows[0]["x"]), rows[0]["confidence"]) == (recorded[0].x, "1.0")
    assert [float(row["x"]) for row in rows] == pytest.approx([record.x for record in recorded], abs=3)
