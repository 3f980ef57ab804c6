"""What the loop asks of everything that starts or ends targets by itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import Handlers
from edge_tracker.errors import EdgeTrackerError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Change
from edge_tracker.track import Track


class Acquirer(ABC):
    """The loop's thread calls every method but `close`. An acquirer reads the targets, and never changes them."""

    name = ""
    """An acquirer that has a name is listed beside the links in the statistics."""
    finds_targets = False
    """It will start a target with no command, so a file need not wait for a person to choose one."""
    problem: str | None = None
    """A fault that lasts, for the statistics."""

    @abstractmethod
    def changes(self, frame: Frame | None, targets: Targets) -> Iterable[Change]:
        """Give the changes that precede this frame. Each is applied as it is yielded, so `targets.next_id` is fresh.

        There is no frame in the first call, which precedes the run, or while there is no signal.
        """

    def refused(self, change: Change, error: EdgeTrackerError) -> None:
        """Hear that a change could not be applied. Unless a subclass overrides this, the error ends the run."""
        raise error

    def observe(self, frame: Frame | None, tracks: Mapping[int, Track], targets: Targets) -> None:  # noqa: B027
        """See where the trackers found the targets in this frame."""

    def handlers(self) -> Handlers:
        """Give the commands that this acquirer answers."""
        return {}

    def close(self, deadline: float) -> None:  # noqa: B027
        """Finish by `deadline`, on `time.monotonic()`."""

    def apply_changes(self, frame: Frame | None, targets: Targets) -> None:
        for change in self.changes(frame, targets):
            try:
                targets.apply(change, frame)
            except EdgeTrackerError as error:
                self.refused(change, error)
