"""Plays a file or scene like a camera."""

import time

from edge_tracker.frame import Frame
from edge_tracker.sources.relay import Relay
from edge_tracker.sources.source import Source

_LONGEST_CATCH_UP_S = 0.25


class PacedSource(Relay):
    """Gives each frame when its time comes, unchanged, and drops those that are already overtaken."""

    def __init__(self, inner: Source) -> None:
        super().__init__(inner)
        self.live = True
        self._next: Frame | None = None
        self._given_ns: int | None = None

    def read(self, timeout_s: float) -> Frame | None:
        called_ns = time.monotonic_ns()
        if self._next is None:
            self._next = self._read_current(called_ns, timeout_s)
        if self._next is None:
            return None
        wait_s = (self._due_ns(self._next) - time.monotonic_ns()) / 1e9
        if wait_s > timeout_s:
            time.sleep(timeout_s)
            return None
        if wait_s > 0:
            time.sleep(wait_s)
        frame, self._next = self._next, None
        self._given_ns = frame.time_ns
        return frame

    def restart_clock(self) -> None:
        if self._given_ns is not None:
            self.clock_offset_ns = time.monotonic_ns() - self._given_ns

    def _read_current(self, called_ns: int, timeout_s: float) -> Frame | None:
        frame = self._read_inner(timeout_s)
        if frame is not None and self._given_ns is None:
            self.clock_offset_ns = time.monotonic_ns() - frame.time_ns
            return frame
        # Judged by the time of the call, and cut short, so that a decoder slower than the file still gives frames.
        while frame is not None and self._is_overtaken(frame, called_ns):
            if time.monotonic_ns() - called_ns > min(timeout_s, _LONGEST_CATCH_UP_S) * 1e9:
                break
            frame = self._read_inner(timeout_s)
        return frame

    def _is_overtaken(self, frame: Frame, now_ns: int) -> bool:
        return frame.index + 1 != self.frame_count and self._due_ns(frame) + 1e9 / self.frame_rate <= now_ns

    def _due_ns(self, frame: Frame) -> int:
        return frame.time_ns + self.clock_offset_ns
