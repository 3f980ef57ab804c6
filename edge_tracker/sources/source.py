"""What the loop asks of every source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Self

from edge_tracker.frame import Frame
from edge_tracker.track import Box


class EndOfSource(Exception):
    """A file, folder or scene has no more frames."""


class Source(ABC):
    name: str
    """For messages and recordings, so it holds no password."""
    frame_rate: float
    live: bool = False
    """Frames come at their own pace and are dropped if they are not read in time."""
    endless: bool = False
    """A camera or stream: it never ends, and reopens itself after a fault."""
    frame_count: int | None = None
    truth: Sequence[Box | None] | None = None
    """The true box of each frame, where known; None for a frame that has none."""
    field_of_view_deg: tuple[float, float] | None = None
    """Across and down. Like `truth`, `frame_rate` and `clock_offset_ns`, it is final only once a frame is read."""
    problem: str | None = None
    """Why a camera or stream gives no frames at present."""
    clock_offset_ns: int = 0
    """Added to a live frame's `time_ns`, this gives its capture time on `time.monotonic_ns()`."""
    first_time_ns: int | None = None
    """The time that records count from, if it is not that of the first frame that is given."""
    ended_early: str | None = None
    """After the end: why there were fewer frames than promised."""

    @abstractmethod
    def read(self, timeout_s: float) -> Frame | None:
        """Release the last frame and give the next one, or None if a live source has none in time.

        `index` starts at 0 and skips dropped frames. Both it and `time_ns` only ever rise, also across a reopening.
        Raises `EndOfSource` at the end, and `SourceError` for a fault that waiting cannot mend.
        """

    @abstractmethod
    def close(self) -> None: ...

    def restart_clock(self) -> None:  # noqa: B027
        """After a pause: a paced source goes on as if its last frame had been captured just now."""

    def __iter__(self) -> Iterator[Frame]:
        while True:
            try:
                frame = self.read(timeout_s=1.0)
            except EndOfSource:
                return
            if frame is not None:
                yield frame

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
