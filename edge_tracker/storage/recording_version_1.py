"""Version 1 recordings hold commands in place of changes, and do not name the fields of their records."""

from collections.abc import Sequence

from edge_tracker.commands import Forget, Learn, Load, Select
from edge_tracker.errors import StorageError
from edge_tracker.storage.change import Add, Change, Remove, Restore, Tap
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Record

RECORD_FIELDS = (
    *("frame", "time", "id", "state", "x", "y", "w", "h", "confidence", "vx", "vy"),
    *("utc", "latency_ms", "pan_deg", "tilt_deg"),
)
RecordedCommand = Select | Learn | Load | Forget


def change_for(command: RecordedCommand, new_id: int, loaded: FrozenTarget | None, records: Sequence[Record]) -> Change:
    """`records` are those of the frame that the target was chosen in, or none if the recording lacks them."""
    match command:
        case Forget():
            return Remove(command.id)
        case Select():
            return Add(new_id, command.box, not command.add)
        case Load():
            if loaded is None:
                raise StorageError("a load command lacks its target")
            return Restore(new_id, loaded, not command.add)
        case Learn():
            # A new target's first record has the box that was found then, which a later release may not find.
            for record in records:
                if record.id == new_id and record.x is not None and record.y is not None and record.w and record.h:
                    return Add(new_id, (record.x, record.y, record.w, record.h), not command.add)
            return Tap(new_id, command.at, not command.add)
