import json
import os
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker import Tracker
from edge_tracker.errors import StorageError
from edge_tracker.storage import saved_targets
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.storage.saved_targets import TargetLibrary
from tests.runtime.scripts import box_at, frames


@pytest.fixture
def tracker():
    tracker = Tracker()
    tracker.init(frames(0, 1)[0], box_at(0))
    return tracker


@pytest.fixture
def library(tmp_path, tracker):
    library = TargetLibrary(tmp_path)
    library.save("ball", FrozenTarget.of(tracker))
    return library


def test_a_loaded_target_goes_on_with_the_same_bits(library, tracker):
    loaded = library.load("ball").thaw(tracker.settings)
    assert [*map(loaded.update, frames(1, 9))] == [*map(tracker.update, frames(1, 9))]


@given(st.text(max_size=70) | st.text("./\\%2ea \0", max_size=8))
def test_a_name_is_refused_or_stays_in_the_folder(tmp_path_factory, name):
    root = tmp_path_factory.mktemp("names")
    library = TargetLibrary(root / "state")
    try:
        library.save(name, FrozenTarget({}))
    except StorageError:
        assert not list(root.iterdir())
        return
    assert [path.parent for path in root.rglob("*") if path.is_file()] == [root / "state/targets"]
    assert library.names() == [name]


def test_a_failed_write_leaves_the_old_target_whole(library, tmp_path, monkeypatch):
    before = library.load("ball")

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(StorageError, match="No space left"):
        library.save("ball", FrozenTarget({}), replace=True)
    assert library.load("ball") == before and os.listdir(tmp_path / "targets") == ["ball.json"]  # noqa: PTH208


def test_the_number_of_names_is_limited_but_one_may_be_saved_again(library, monkeypatch):
    monkeypatch.setattr(saved_targets, "MOST_SAVED_TARGETS", 1)
    library.save("ball", FrozenTarget({}), replace=True)
    with pytest.raises(StorageError, match="limit is 1"):
        library.save("cat", FrozenTarget({}))


def with_array(**array):
    targets = {"1": {"arrays": {"model": {"type": "<i4", "shape": [1], "data": "AAAAAA==", **array}}}}
    return json.dumps({"format": "edge-tracker targets", "version": 1, "targets": targets}).encode()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "damaged"),
        (pickle.dumps({}), "damaged"),
        (with_array()[:-9], "truncated"),
        (b'{"format": "other", "version": 1}', "not a saved target"),
        (b'{"format": "edge-tracker targets", "version": 3}', "version 3"),
        (with_array(shape=[30000, 30000, 30000]), "does not match its 4 bytes"),
        (with_array(type="|O"), "type"),
        (with_array(), "method"),
        (b" " * (17 << 20), "limit of 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_fault(library, tracker, tmp_path, content, reason):
    (tmp_path / "targets/ball.json").write_bytes(content)
    with pytest.raises(StorageError, match=reason):
        library.load("ball").thaw(tracker.settings)


def test_a_name_in_use_needs_replace_and_is_free_again_once_deleted(library):
    before, other = library.load("ball"), FrozenTarget({})
    with pytest.raises(StorageError, match=r"already saved as 'ball'.*replace"):
        library.save("ball", other)
    assert library.load("ball") == before
    library.save("ball", other, replace=True)
    assert library.load("ball") == other
    library.delete("ball")
    with pytest.raises(StorageError, match="no target is saved as 'ball'"):
        library.delete("ball")
    library.save("ball", before)


def test_replace_keeps_a_file_that_cannot_be_read(library, tmp_path):
    (tmp_path / "targets/ball.json").write_text("of a later release")
    library.save("ball", FrozenTarget({}), replace=True)
    assert (tmp_path / "targets/ball.json.unread").read_text() == "of a later release" and library.names() == ["ball"]


def test_delete_stays_in_the_folder(library, tmp_path):
    (tmp_path / "outside.json").touch()
    with pytest.raises(StorageError, match="slash"):
        library.delete("../outside")
    assert (tmp_path / "outside.json").exists()
