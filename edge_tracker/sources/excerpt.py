"""A part of a file, whose frames keep the numbers and times that they have in the whole."""

from edge_tracker.config.source import Moment
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.relay import Relay
from edge_tracker.sources.source import EndOfSource, Source

SLACK_NS = 500_000  # A time that is typed to the millisecond still names its frame.


class Excerpt(Relay):
    """Both ends are included. The frames before the start are decoded too, since a seek cannot count them."""

    def __init__(self, inner: Source, start: Moment | None, end: Moment | None) -> None:
        super().__init__(inner)
        self._start, self._end, self._has_begun = start, end, False
        if self.frame_count is not None:
            stop = min(self.frame_count, self._index_of(end) + 1) if end else self.frame_count
            self.frame_count = max(stop - (self._index_of(start) if start else 0), 1)

    def read(self, timeout_s: float) -> Frame | None:
        frame = None
        try:
            while frame := self._read_inner(timeout_s):
                if self.first_time_ns is None:
                    self.first_time_ns = frame.time_ns
                if self._end and self._after(frame, self._end) > 0:
                    raise EndOfSource
                if self._has_begun or not self._start or self._after(frame, self._start) >= 0:
                    self._has_begun = True
                    break
        except EndOfSource:
            if not self._has_begun:
                read = f"frames 0 to {frame.index} were read" if frame else "it is empty"
                raise SourceError(f"{self.name} has no frame between the start and the end: {read}") from None
            raise
        return frame

    def _after(self, frame: Frame, moment: Moment) -> int:
        """It is positive if the frame comes after the moment, negative if before, and 0 if it is at it."""
        if moment.seconds is None:
            return frame.index - moment.frame
        late_ns = frame.time_ns - (self.first_time_ns or 0) - round(moment.seconds * 1e9)
        return late_ns if abs(late_ns) > min(SLACK_NS, 0.49e9 / self.frame_rate) else 0

    def _index_of(self, moment: Moment) -> int:
        return moment.frame if moment.seconds is None else round(moment.seconds * self.frame_rate)
