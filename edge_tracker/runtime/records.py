"""Turn tracks into records, and changes of state into events."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from edge_tracker.commands import Event
from edge_tracker.frame import Frame
from edge_tracker.track import Record, State, Track

# Values are rounded as `round(value * STEPS) / STEPS`, which is quicker than `round(value, 3)` and never gives -0.0.
PIXEL_STEPS = 1000
ANGLE_STEPS = 1000
CONFIDENCE_STEPS = 10_000
TIME_STEPS = 1_000_000

_WITH_POSITION = tuple(state for state in State if state.has_position)


def frame_records(
    frame: Frame,
    time_s: float,
    tracks: Mapping[int, Track],
    field_of_view_deg: tuple[float, float] | None,
    captured_ns: int | None,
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
        x = y = w = h = vx = vy = pan = tilt = None
        if state in _WITH_POSITION:
            x, y = round(box[0] * PIXEL_STEPS) / PIXEL_STEPS, round(box[1] * PIXEL_STEPS) / PIXEL_STEPS
            w, h = round(box[2] * PIXEL_STEPS) / PIXEL_STEPS, round(box[3] * PIXEL_STEPS) / PIXEL_STEPS
            vx, vy = round(velocity[0] * PIXEL_STEPS) / PIXEL_STEPS, round(velocity[1] * PIXEL_STEPS) / PIXEL_STEPS
            if field_of_view_deg:
                centre_x, centre_y = box.centre
                pan = angle_deg(2 * centre_x / frame.width - 1, field_of_view_deg[0])
                tilt = angle_deg(1 - 2 * centre_y / frame.height, field_of_view_deg[1])
        sure = round(confidence * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
        records.append(
            Record(frame.index, time_s, target_id, state, x, y, w, h, sure, vx, vy, utc, latency_ms, pan, tilt)
        )
    return records


def no_signal_records(last_index: int, time_s: float, target_ids: Iterable[int]) -> list[Record]:
    utc = _utc(time.time_ns())
    ids: list[int | None] = [*target_ids]
    return [Record(last_index, time_s, target_id, State.NO_SIGNAL, utc=utc) for target_id in ids or [None]]


def angle_deg(offset: float, field_of_view_deg: float) -> float:
    """The angle from the lens's axis, for an offset that is -1 and 1 at the edges of the frame."""
    angle = math.atan(offset * math.tan(math.radians(field_of_view_deg / 2)))
    return round(math.degrees(angle) * ANGLE_STEPS) / ANGLE_STEPS


def _utc(time_ns: int) -> str:
    seconds, milliseconds = divmod(time_ns // 1_000_000, 1000)
    return f"{_utc_second(seconds)}.{milliseconds:03d}Z"


@lru_cache(maxsize=1)
def _utc_second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


class EventFinder:
    def __init__(self) -> None:
        self._held: set[int | None] = set()
        self._has_signal = True
        self._only_target: tuple[int | None, State] | None = None

    def events(self, records: Sequence[Record]) -> list[Event]:
        before, self._only_target = self._only_target, (records[0].id, records[0].state) if len(records) == 1 else None
        if before and before == self._only_target:  # the usual frame
            return []
        frame, time_s = records[0].frame, records[0].time
        events = []
        if self._has_signal == (records[0].state is State.NO_SIGNAL):
            self._has_signal = not self._has_signal
            events.append(Event("signal" if self._has_signal else "no_signal", frame, time_s))
        held = set()
        for record in records:
            was_held = record.id in self._held
            is_held = record.state is State.TRACKING or (was_held and record.state is not State.LOST)
            if is_held:
                held.add(record.id)
            if is_held != was_held:
                events.append(Event("acquired" if is_held else "lost", frame, time_s, record.id))
        self._held = held
        return events
