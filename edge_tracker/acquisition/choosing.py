"""The change that a person asks for with `select` or `learn`."""

from edge_tracker.acquisition.catching_up import catch_up
from edge_tracker.acquisition.history import History
from edge_tracker.acquisition.tap import extent_at
from edge_tracker.acquisition.targets import Targets, require_frame
from edge_tracker.commands import Learn, Select
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Add, Correct, Restore
from edge_tracker.track import Box


def choose(
    command: Select | Learn, frame: Frame | None, seen_in: Frame | None, targets: Targets, history: History
) -> tuple[int, Box | None]:
    """Give the target's id and its box. `seen_in` is the frame that the person looked at, which may be earlier."""
    old_id = targets.find(command.id) if isinstance(command, Select) and command.id else None
    if isinstance(command, Select) and command.frame is not None and command.frame != require_frame(frame).index:
        seen_in = history.find(command.frame, require_frame(frame)).frame
    box = command.box if isinstance(command, Select) else extent_at(require_frame(seen_in or frame), command.at)
    key, replaces_all = old_id or targets.next_id, not (command.add or old_id)
    if seen_in is None or (frame and seen_in.index == frame.index):
        return key, targets.apply(Correct(key, box) if old_id else Add(key, box, replaces_all), frame)
    would_drop_one = bool(old_id or (replaces_all and targets.trackers))
    if frame is None and not would_drop_one:
        return key, targets.apply(Add(key, box, seen_in=seen_in), frame)
    late = catch_up(box, seen_in, history.after(seen_in), require_frame(frame), targets)
    if would_drop_one and not late.is_found:
        raise CommandError(
            f"what was chosen in frame {seen_in.index} is no longer in view, so the targets are unchanged"
        )
    targets.apply(Restore(key, late.target, replaces_all, goes_on=True), frame)
    return key, late.box
