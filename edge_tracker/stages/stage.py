"""What the loop asks of every stage, and the chain that runs them in order."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from edge_tracker.commands import Event
from edge_tracker.frame import Frame
from edge_tracker.track import Record, Track

TRACK_COLUMNS = ("frame", "time", "id", "state", "x", "y", "w", "h", "confidence", "vx", "vy")
CLOCK_COLUMNS = ("utc", "latency_ms")
"""Only a live source has these, and a replay cannot reproduce them."""


class Stage(ABC):
    """A stage reads no clock but the records' `time`, so that a replay gives the same fields and events."""

    name: str
    """The key of its snapshot in a recording."""

    def columns(self) -> Sequence[str]:
        """The fields of `Record` that the log needs for this stage. The links ask once there is a first record."""
        return ()

    @abstractmethod
    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        """Replace records in the list with ones that have this stage's fields, and return this stage's events.

        `tracks` are not rounded, as records are. While there is no signal, there is no frame and there are no tracks.
        """

    def snapshot(self) -> Any:
        """A copy of all that affects later frames, as data that msgspec can write as JSON, or None if there is none.

        It includes the stage's settings, because a replay has none of its own.
        """
        return None

    def restore(self, snapshot: Any) -> None:  # noqa: B027
        """Go on from a snapshot that was read back from JSON. `msgspec.convert` checks it and restores its types."""


Kind = TypeVar("Kind", bound=Stage)


class Stages:
    def __init__(self, stages: Sequence[Stage], live: bool) -> None:
        self.by_name = {stage.name: stage for stage in stages}
        self._live = live
        self._edited: set[str] = set()

    def find(self, kind: type[Kind]) -> Kind:
        return next(stage for stage in self.by_name.values() if isinstance(stage, kind))

    def edit(self, kind: type[Kind]) -> Kind:
        """Find a stage in order to change its settings between frames, which a recording must know of."""
        stage = self.find(kind)
        self._edited.add(stage.name)
        return stage

    def take_edits(self) -> dict[str, Any]:
        """The snapshots of the stages that were edited since the last step."""
        if not self._edited:
            return {}
        edited, self._edited = self._edited, set()
        return {name: self.by_name[name].snapshot() for name in edited}

    def columns(self) -> list[str]:
        """The columns of the log and of MQTT's `track`, in the order of `Record`."""
        wanted = {*TRACK_COLUMNS, *(CLOCK_COLUMNS if self._live else ())}
        wanted.update(*(stage.columns() for stage in self.by_name.values()))
        return sorted(wanted, key=Record._fields.index)

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> list[Event]:
        events: list[Event] = []
        for stage in self.by_name.values():
            events += stage.apply(frame, tracks, records)
        return events

    def snapshot(self) -> dict[str, Any]:
        return {name: state for name, stage in self.by_name.items() if (state := stage.snapshot()) is not None}

    def restore(self, snapshots: Mapping[str, Any]) -> None:
        for name in snapshots.keys() & self.by_name.keys():
            self.by_name[name].restore(snapshots[name])
            self._edited.add(name)
