"""A command that changed the targets, with all that is needed to carry it out again."""

from dataclasses import dataclass

from edge_tracker.commands import Forget, Learn, Load, Select
from edge_tracker.frame import Frame
from edge_tracker.storage.frozen_target import FrozenTarget


@dataclass(frozen=True, slots=True)
class Change:
    command: Select | Learn | Load | Forget
    new_id: int = 0
    """The id of the target that it makes."""
    seen_in: Frame | None = None
    loaded: FrozenTarget | None = None
