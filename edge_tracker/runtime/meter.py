"""Count frames and drops, and measure the frame rate, latency and temperature."""

import statistics
import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge_tracker.links.link import Health, Statistics
from edge_tracker.track import Record, State

RECENT_FRAMES = 120
STALE_S = 2.0
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")


class Meter:
    """The loop's thread counts; any thread may read."""

    def __init__(self) -> None:
        self.frames = 0
        self.frames_dropped = 0
        self.states = dict.fromkeys(State, 0)
        self._last_index: int | None = None
        self._recent: deque[tuple[float, float | None]] = deque(maxlen=RECENT_FRAMES)

    def count(self, records: Sequence[Record]) -> None:
        index = records[0].frame
        if self._last_index is not None and index > self._last_index + 1:
            self.frames_dropped += index - self._last_index - 1
        self._last_index = index
        self.frames += 1
        self._recent.append((time.monotonic(), records[0].latency_ms))
        for record in records:
            self.states[record.state] += 1

    def statistics(self, links: Mapping[str, Health]) -> Statistics:
        now = time.monotonic()
        recent = [entry for entry in self._recent.copy() if now - entry[0] < STALE_S]
        span_s = recent[-1][0] - recent[0][0] if recent else 0.0
        latencies = [latency for _, latency in recent if latency is not None]
        return Statistics(
            frames=self.frames,
            frame_rate=round((len(recent) - 1) / span_s, 1) if span_s else 0.0,
            frames_dropped=self.frames_dropped,
            latency_ms=statistics.median_low(latencies) if latencies else None,
            temperature_c=_temperature_c(),
            links=links,
        )


def _temperature_c() -> float | None:
    try:
        return round(int(THERMOMETER.read_text()) / 1000, 1)
    except (OSError, ValueError):
        return None
