"""The ways in which the targets change. Recordings hold these, so a replay repeats no command and runs no detector."""

from typing import ClassVar

import msgspec

from edge_tracker.commands import TargetId
from edge_tracker.frame import Frame
from edge_tracker.storage.frozen_target import FrozenTarget


class _Change(msgspec.Struct, tag_field="change", tag=str.lower, omit_defaults=True, frozen=True):
    pass


class Add(_Change, frozen=True):
    """Learn a new target from a box."""

    id: TargetId
    box: tuple[float, float, float, float]
    replaces_all: bool = False
    """The other targets are removed, but only if this change succeeds."""
    seen_in: Frame | None = None
    """The earlier frame that the box belongs to, which owns its pixels. None means the present frame."""
    marker: int | None = None
    """The number of the marker that the box is round."""

    def __post_init__(self) -> None:
        # A detector may give NumPy numbers, which a recording could not hold.
        msgspec.structs.force_setattr(self, "box", tuple(map(float, self.box)))


class Correct(_Change, frozen=True):
    """Move a target to a box, and learn it afresh there."""

    id: TargetId
    box: tuple[float, float, float, float]
    seen_in: ClassVar[None] = None

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "box", tuple(map(float, self.box)))


class Restore(_Change, frozen=True):
    """Search for a target that was stored."""

    id: TargetId
    target: FrozenTarget
    replaces_all: bool = False
    goes_on: bool = False
    """The state is that of the frame before, so there is no need to search."""
    seen_in: ClassVar[None] = None


class Remove(_Change, frozen=True):
    """Drop one target, or with no id, all of them."""

    id: TargetId | None = None
    seen_in: ClassVar[None] = None


class Tap(_Change, frozen=True):
    """Learn the object at a point. Only recordings of version 1 hold this, where they lack the box that was found."""

    id: TargetId
    at: tuple[float, float] | None
    replaces_all: bool = False
    seen_in: Frame | None = None


Change = Add | Correct | Restore | Remove | Tap
