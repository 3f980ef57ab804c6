"""What the loop asks of every link, and what a link may ask of the loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import msgspec

from edge_tracker.commands import Command, Event, Handlers, PageCommand, Reply
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.frame import Frame
from edge_tracker.links.playback import Playback
from edge_tracker.sources.source import Source
from edge_tracker.stages.stage import Stages
from edge_tracker.track import Record

if TYPE_CHECKING:
    from edge_tracker.storage.change import Change
    from edge_tracker.tracker import Tracker


@dataclass(frozen=True, slots=True)
class Health:
    ok: bool = True
    dropped: int = 0
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Statistics:
    frames: int = 0
    frame_rate: float = 0.0
    frames_dropped: int = 0
    latency_ms: float | None = None
    temperature_c: float | None = None
    links: Mapping[str, Health] = field(default_factory=dict)


class Step(msgspec.Struct):
    """One pass of the loop. The frame and the trackers may be touched only during `publish`."""

    frame: Frame | None
    """The frame is None while there is no signal."""
    records: Sequence[Record]
    """There is one record for each target, or a single one with no id when there is no target."""
    events: Sequence[Event] = ()
    trackers: Mapping[int, "Tracker"] = {}
    captured_ns: int = 0
    """When the frame was captured (or, from an unpaced source, read), on `time.monotonic_ns()`."""
    changes: Sequence["Change"] = ()
    """How the targets changed just before this frame."""
    after_gap: bool = False
    """The frame does not follow the last one, so the targets were searched for."""
    edits: Mapping[str, Any] = {}
    """The snapshots of the stages whose settings were changed just before this frame."""
    shift: tuple[int, int] = (0, 0)
    """The pixels by which the trackers were told that the camera's turning had moved the scene."""


class Service(Protocol):
    """The loop as a link sees it. Any thread may call it."""

    @property
    def source(self) -> Source:
        """A link may read the source's attributes, but only the loop reads its frames."""

    @property
    def stages(self) -> Stages:
        """Any thread may ask for the columns. All else is for the loop's thread."""

    @property
    def tracker_settings(self) -> TrackerSettings: ...

    @property
    def stopping(self) -> bool:
        """A signal has come, so a link should wait for nothing more."""

    @property
    def source_ended(self) -> bool:
        """The run is closing because the source has no more frames."""

    def submit(
        self, command: Command | PageCommand, reply_to: Callable[[Reply], None], seen_in: Frame | None = None
    ) -> None:
        """Queue a command for the gap before the next frame. Past the rate limit it is refused at once.

        `reply_to` is called once, from any thread, and must not block. `seen_in` is an earlier frame that owns its
        pixels: a `select` or `learn` is learnt from it, and then catches up with the present frame.
        """

    def keep_frames(self, seconds: float, lease_s: float) -> None:
        """Ask for the last `seconds` of frames to be kept for the next `lease_s`, so that a late box can catch up."""

    def statistics(self) -> Statistics: ...


class Link(ABC):
    name: str
    playback: Playback | None = None
    """A link on which a person watches a file has this, to pause it."""

    @abstractmethod
    def start(self, service: Service) -> None:
        """Open the output, once, before the first frame. Raise `LinkError` for a fault that waiting cannot mend."""

    @abstractmethod
    def publish(self, step: Step) -> None:
        """Take one step's records and events, on the loop's thread.

        With a live source it never blocks or raises. With an unpaced one, a link that carries records waits for
        room, and raises `LinkError` after `PATIENCE_S` with no progress.
        """

    def preview(self, frame: Frame) -> None:  # noqa: B027
        """The loop repeats this call, in place of `publish`, while a file waits on its first frame for a target."""

    def handlers(self) -> Handlers:
        """Give the commands that this link answers, whichever link they arrive on."""
        return {}

    @abstractmethod
    def health(self) -> Health:
        """Say whether the link works, and how much it has dropped. Any thread may call this."""

    @abstractmethod
    def close(self, deadline: float) -> None:
        """Flush and stop by `deadline`, on `time.monotonic()`. The loop closes all links at once, in threads.

        Raising `LinkError` says that records were lost, which fails a run on an unpaced source.
        """


PATIENCE_S = 10.0
