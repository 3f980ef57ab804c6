"""The change that a person asks for with `select` or `learn`."""

from edge_tracker.acquisition.catching_up import catch_up
from edge_tracker.acquisition.history import History
from edge_tracker.acquisition.taps import LastTap, tapped_extent
from edge_tracker.acquisition.targets import Targets, require_frame
from edge_tracker.commands import Learn, Select
from edge_tracker.errors import CommandError, EdgeTrackerError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Add, Correct, Remove, Restore
from edge_tracker.track import Box


def choose(
    command: Select | Learn, frame: Frame | None, seen_in: Frame | None, targets: Targets, history: History
) -> tuple[int, Box | None]:
    """Give the target's id and its box. `seen_in` is the frame that the person looked at, which may be earlier."""
    old_id = targets.find(command.id) if isinstance(command, Select) and command.id else None
    if isinstance(command, Select) and command.frame is not None and command.frame != require_frame(frame).index:
        seen_in = history.find(command.frame, require_frame(frame)).frame
    if isinstance(command, Select):
        return _take(command.box, old_id, not (command.add or old_id), frame, seen_in, targets, history)
    tapped = require_frame(seen_in or frame)
    point, last = command.at or (tapped.width // 2, tapped.height // 2), targets.last_tap
    box = last and targets.box_of(last.target_id)
    repeated = last if last and box and last.is_repeated(point, tapped.time_ns, box) else None
    extent = tapped_extent(tapped, point, repeated.extent if repeated else None)
    targets.last_tap = LastTap(targets.next_id, point, tapped.time_ns, extent)
    try:
        chosen = _take(extent.box, None, not command.add, frame, seen_in, targets, history)
    except EdgeTrackerError:
        targets.last_tap = last
        raise
    if repeated and command.add:
        targets.apply(Remove(repeated.target_id), frame)
    return chosen


def _take(
    box: tuple[float, float, float, float],
    old_id: int | None,
    replaces_all: bool,
    frame: Frame | None,
    seen_in: Frame | None,
    targets: Targets,
    history: History,
) -> tuple[int, Box | None]:
    key = old_id or targets.next_id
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
