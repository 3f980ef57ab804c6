"""The base of sources that pass on another source's frames."""

from edge_tracker.frame import Frame
from edge_tracker.sources.source import Source


class Relay(Source):
    def __init__(self, inner: Source) -> None:
        self._inner = inner
        self.name, self.live, self.endless, self.truth = inner.name, inner.live, inner.endless, inner.truth
        self.frame_rate, self.frame_count = inner.frame_rate, inner.frame_count
        self.field_of_view_deg = inner.field_of_view_deg

    def close(self) -> None:
        self._inner.close()

    def _read_inner(self, timeout_s: float) -> Frame | None:
        try:
            return self._inner.read(timeout_s)
        finally:
            self.frame_rate, self.ended_early = self._inner.frame_rate, self._inner.ended_early
            self.first_time_ns = self._inner.first_time_ns if self.first_time_ns is None else self.first_time_ns
            self.problem, self.truth = self._inner.problem, self._inner.truth
            self.field_of_view_deg = self._inner.field_of_view_deg
