"""Numbers and times a camera's frames, across drops, reopenings and jumps of its clock."""

from collections import deque
from statistics import median_low
from typing import NamedTuple

# A stamp further than this from a frame's arrival is not on our clock; a step further ahead than this is a jump.
_LONGEST_DELAY_NS = 2_000_000_000
# A foreign clock may run slow, so its skew creeps toward the delays seen, by at most this part of the time that passes.
# That is more than a crystal drifts, and too little to hide a backlog.
_SKEW_CREEP = 5000


class Place(NamedTuple):
    number: int
    time_ns: int
    clock_offset_ns: int


class Timeline:
    """Cameras drop frames in silence, so a frame's number comes from its time."""

    def __init__(self, frame_rate: float) -> None:
        self.period_ns = round(1e9 / frame_rate)
        self._steps_ns: deque[int] = deque(maxlen=15)
        self._last: Place | None = None
        self._last_stamp_ns: int | None = None
        self._last_arrival_ns = 0
        self._skew_ns = 0

    def interrupt(self) -> None:
        """The camera was closed: its clock may start again."""
        self._last_stamp_ns = None

    def place(self, arrival_ns: int, stamp_ns: int | None = None, period_ns: int | None = None) -> Place:
        """`arrival_ns` is on `time.monotonic_ns()`. It stands in for a missing stamp, but is too uneven to count by."""
        counts_drops = stamp_ns is not None
        stamp_ns = arrival_ns if stamp_ns is None else stamp_ns
        step_ns = self._step_ns(arrival_ns, stamp_ns)
        captured_ns = self._on_our_clock(arrival_ns, stamp_ns, afresh=step_ns is None)
        if step_ns is not None:
            self._steps_ns.append(step_ns)
        self.period_ns = period_ns or (median_low(self._steps_ns) if self._steps_ns else self.period_ns)
        if self._last is None:
            number, time_ns = 0, captured_ns
        else:
            if step_ns is None:
                gap_ns = captured_ns - self._last.time_ns - self._last.clock_offset_ns
                step_ns, counts_drops = max(gap_ns, self.period_ns), True
            periods = round(step_ns / self.period_ns) if counts_drops else 1
            number, time_ns = self._last.number + max(periods, 1), self._last.time_ns + step_ns
        self._last = Place(number, time_ns, captured_ns - time_ns)
        self._last_stamp_ns, self._last_arrival_ns = stamp_ns, arrival_ns
        return self._last

    def _step_ns(self, arrival_ns: int, stamp_ns: int) -> int | None:
        if self._last_stamp_ns is None:
            return None
        step_ns = stamp_ns - self._last_stamp_ns
        return step_ns if 0 < step_ns < arrival_ns - self._last_arrival_ns + _LONGEST_DELAY_NS else None

    def _on_our_clock(self, arrival_ns: int, stamp_ns: int, afresh: bool) -> int:
        delay_ns = arrival_ns - stamp_ns
        if afresh:
            self._skew_ns = 0 if 0 <= delay_ns < _LONGEST_DELAY_NS else delay_ns
        elif self._skew_ns or delay_ns < 0:
            self._skew_ns = min(delay_ns, self._skew_ns + (arrival_ns - self._last_arrival_ns) // _SKEW_CREEP)
        return stamp_ns + self._skew_ns
