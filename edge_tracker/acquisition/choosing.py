"""The change that a person asks for with `select` or `learn`."""

from edge_tracker.acquisition.tap import extent_at
from edge_tracker.acquisition.targets import require_frame
from edge_tracker.commands import Learn, Select
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Add


def chosen_target(command: Select | Learn, new_id: int, frame: Frame | None, seen_in: Frame | None) -> Add:
    """`seen_in` is the frame that the person looked at, which may be earlier than the present one."""
    if seen_in and frame and seen_in.index == frame.index:
        seen_in = None
    box = command.box if isinstance(command, Select) else extent_at(require_frame(seen_in or frame), command.at)
    return Add(new_id, box, not command.add, seen_in)
