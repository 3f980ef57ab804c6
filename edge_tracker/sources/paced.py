"""Plays a file or scene like a camera."""

import time

from edge_tracker.frame import Frame
from edge_tracker.sources.relay import Relay
from edge_tracker.sources.source import Source


class PacedSource(Relay):
    """Gives each frame when its time comes, unchanged, and drops those that are already overtaken."""

    def __init__(self, inner: Source) -> None:
        super().__init__(inner)
        self.live = True
        self._period_ns = round(1e9 / inner.frame_rate)
        self._next: Frame | None = None
        self._given_ns: int | None = None

    def read(self, timeout_s: float) -> Frame | None:
        frame = self._next or self._read_inner(timeout_s)
        if frame is None:
            return None
        now_ns = time.monotonic_ns()
        if self._given_ns is None:
            self.clock_offset_ns = now_ns - frame.time_ns
        wait_ns = frame.time_ns + self.clock_offset_ns - now_ns
        if wait_ns > timeout_s * 1e9:
            self._next = frame
            time.sleep(timeout_s)
            return None
        if wait_ns > 0:
            time.sleep(wait_ns / 1e9)
        else:
            frame = self._catch_up(frame, now_ns, timeout_s)
        self._next, self._given_ns = None, frame.time_ns
        return frame

    def restart_clock(self) -> None:
        if self._given_ns is not None:
            self.clock_offset_ns = time.monotonic_ns() - self._given_ns

    def _catch_up(self, frame: Frame, now_ns: int, timeout_s: float) -> Frame:
        """The timeout cuts it short, so that a decoder slower than its file still gives frames."""
        overtaken_ns = now_ns - self.clock_offset_ns - self._period_ns
        while frame.time_ns <= overtaken_ns and frame.index + 1 != self.frame_count:
            if time.monotonic_ns() - now_ns > timeout_s * 1e9:
                break
            frame = self._read_inner(timeout_s) or frame
        return frame
