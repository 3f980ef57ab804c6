"""Smooths the arrival times of a stream that carries no times of its own."""

from collections import deque
from statistics import median_low

# A frame that is later than this, beyond two periods, follows a real gap or begins a backlog.
_LONGEST_HOLD_UP_NS = 500_000_000
# Each step makes up this part of the drift from the arrivals, and differs from the period by at most a tenth.
_DRIFT_PARTS = 32


class ArrivalClock:
    """Networks deliver frames in bunches, but cameras take them evenly: each frame gets one period."""

    def __init__(self, frame_rate: float) -> None:
        self._period_ns = round(1e9 / frame_rate)
        self._arrivals_ns: deque[int] = deque(maxlen=64)
        self._bunches: deque[tuple[int, int]] = deque(maxlen=48)  # The span and the frame count of each.
        self._lateness_ns: deque[int] = deque(maxlen=16)
        self._bunch_end_ns: int | None = None
        self._in_bunch = 0
        self._time_ns = self._lead_ns = 0
        self.is_held_up = False
        """A frame came far too late. Only the frames after it can show why, so the stamps wait for `settle`."""

    @property
    def lateness_ns(self) -> int:
        """How long after its time the newest frame came."""
        return self._arrivals_ns[-1] - self._time_ns

    def settle(self) -> int:
        """Take the lateness that remains for a real gap. Give what to add to the stamps since the hold-up."""
        gap_ns = max(self.lateness_ns, 0)
        self._time_ns += gap_ns
        self._lateness_ns.clear()
        self.is_held_up = False
        return gap_ns

    def stamp_ns(self, arrival_ns: int) -> int:
        if self.is_held_up:
            self._time_ns += self._period_ns
        elif self._arrivals_ns:
            self._learn_period(arrival_ns)
            self._advance(arrival_ns)
        else:
            self._time_ns = arrival_ns
        self._arrivals_ns.append(arrival_ns)
        self._in_bunch += 1
        return self._time_ns + self._lead_ns

    def _learn_period(self, arrival_ns: int) -> None:
        last_ns = self._arrivals_ns[-1]
        mean_gap_ns = (arrival_ns - self._arrivals_ns[0]) // len(self._arrivals_ns)
        if arrival_ns - last_ns <= max(min(mean_gap_ns, self._period_ns) // 2, 1_000_000):
            return
        if self._bunch_end_ns is not None:
            self._bunches.append((last_ns - self._bunch_end_ns, self._in_bunch))
        self._bunch_end_ns, self._in_bunch = last_ns, 0
        if len(self._bunches) >= 3:
            typical_ns = median_low(span // count for span, count in self._bunches)
            # A stall or a backlog says nothing of the camera's rate.
            usual = [(span, count) for span, count in self._bunches if typical_ns / 3 <= span / count <= 3 * typical_ns]
            self._period_ns = max(sum(span for span, _ in usual) // sum(count for _, count in usual), 1)

    def _advance(self, arrival_ns: int) -> None:
        self._time_ns += self._period_ns
        lateness_ns = arrival_ns - self._time_ns
        if len(self._bunches) < 3 and lateness_ns < 0:
            # The frames of the opening burst were taken before the first of them arrived.
            self._time_ns, self._lead_ns = arrival_ns, self._lead_ns - lateness_ns
        elif lateness_ns > _LONGEST_HOLD_UP_NS + 2 * self._period_ns:
            self.is_held_up = True
        else:
            self._lateness_ns.append(lateness_ns)
            most_ns = self._period_ns // 10
            self._time_ns += min(max(min(self._lateness_ns) // _DRIFT_PARTS, -most_ns), most_ns)
