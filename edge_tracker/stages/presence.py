"""The events that say when a target is acquired or lost, and when the signal goes or returns."""

from collections.abc import Mapping, Sequence

from edge_tracker.commands import Event
from edge_tracker.frame import Frame
from edge_tracker.stages.stage import Stage
from edge_tracker.track import Record, State, Track


class Presence(Stage):
    name = "presence"

    def __init__(self) -> None:
        self._held: set[int | None] = set()
        self._has_signal = True
        self._only_target: tuple[int | None, State] | None = None

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        before, self._only_target = self._only_target, (records[0].id, records[0].state) if len(records) == 1 else None
        if before and before == self._only_target:  # In most frames, one target keeps its state.
            return []
        index, time_s = records[0].frame, records[0].time
        events = []
        if self._has_signal == (records[0].state is State.NO_SIGNAL):
            self._has_signal = not self._has_signal
            events.append(Event("signal" if self._has_signal else "no_signal", index, time_s))
        held = set()
        for record in records:
            was_held = record.id in self._held
            is_held = record.state is State.TRACKING or (was_held and record.state is not State.LOST)
            if is_held:
                held.add(record.id)
            if is_held != was_held:
                events.append(Event("acquired" if is_held else "lost", index, time_s, record.id))
        self._held = held
        return events
