import pytest

from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import Forget, Learn, Load, Select
from edge_tracker.config import Settings
from edge_tracker.errors import StorageError
from edge_tracker.storage.change import Add, Remove
from edge_tracker.storage.recording_version_1 import change_for
from tests.runtime.scripts import SCENE, box_at, frames


def test_commands_become_changes():
    assert change_for(Forget(3), 0, None, ()) == Remove(3)
    assert change_for(Select((1, 2, 30, 40)), 5, None, ()) == Add(5, (1, 2, 30, 40), replaces_all=True)
    with pytest.raises(StorageError, match="lacks its target"):
        change_for(Load("ball"), 5, None, ())


def test_a_tap_whose_box_was_not_recorded_is_looked_at_again():
    change = change_for(Learn(at=SCENE.box(0, 1).centre), 2, None, ())
    assert Targets(Settings().tracker).apply(change, frames(0, 1)[0]) == pytest.approx(box_at(0, 1), abs=4)
