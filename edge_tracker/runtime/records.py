"""Turn tracks into records."""

import math
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache

from edge_tracker.frame import Frame
from edge_tracker.track import Record, State, Track

# Values are rounded as `round(value * STEPS) / STEPS`, which is quicker than `round(value, 3)` and never gives -0.0.
PIXEL_STEPS = 1000
CONFIDENCE_STEPS = 10_000
TIME_STEPS = 1_000_000

_WITH_POSITION = tuple(state for state in State if state.has_position)


def speed_steps(frame_rate: float) -> int:
    """A time-lapse needs more decimals: there are enough for a hundredth of a pixel a frame."""
    return max(PIXEL_STEPS, 10 ** math.ceil(2 - math.log10(frame_rate)))


def time_steps(frame_rate: float) -> int:
    """A fast camera needs more decimals too: there are enough for a thousandth of a frame."""
    return max(TIME_STEPS, 10 ** math.ceil(3 + math.log10(frame_rate)))


def frame_records(
    frame: Frame, time_s: float, tracks: Mapping[int, Track], captured_ns: int | None, speed_steps: int = PIXEL_STEPS
) -> list[Record]:
    """`captured_ns` is None for a source that is not live."""
    utc, latency_ms = None, None
    if captured_ns is not None:
        age_ns = max(0, time.monotonic_ns() - captured_ns)
        utc, latency_ms = _utc(time.time_ns() - age_ns), age_ns // 10_000 / 100
    if not tracks:
        return [Record(frame.index, time_s, None, State.IDLE, utc=utc, latency_ms=latency_ms)]
    records = []
    for target_id, (box, state, confidence, velocity) in tracks.items():
        x = y = w = h = vx = vy = None
        if state in _WITH_POSITION:
            x, y = round(box[0] * PIXEL_STEPS) / PIXEL_STEPS, round(box[1] * PIXEL_STEPS) / PIXEL_STEPS
            w, h = round(box[2] * PIXEL_STEPS) / PIXEL_STEPS, round(box[3] * PIXEL_STEPS) / PIXEL_STEPS
            vx, vy = round(velocity[0] * speed_steps) / speed_steps, round(velocity[1] * speed_steps) / speed_steps
        sure = round(confidence * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
        records.append(Record(frame.index, time_s, target_id, state, x, y, w, h, sure, vx, vy, utc, latency_ms))
    return records


def no_signal_records(last_index: int, time_s: float, target_ids: Iterable[int]) -> list[Record]:
    utc = _utc(time.time_ns())
    ids: list[int | None] = [*target_ids]
    return [Record(last_index, time_s, target_id, State.NO_SIGNAL, utc=utc) for target_id in ids or [None]]


def _utc(time_ns: int) -> str:
    seconds, milliseconds = divmod(time_ns // 1_000_000, 1000)
    return f"{_utc_second(seconds)}.{milliseconds:03d}Z"


@lru_cache(maxsize=1)
def _utc_second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
