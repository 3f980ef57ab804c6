"""The zones that each target is in, and the events `entered` and `left`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from edge_tracker.commands import Event
from edge_tracker.config.zones import Outline, checked_zones
from edge_tracker.frame import Frame
from edge_tracker.geometry.occupancy import BRIEF_GAP_S, Occupancy, Sides
from edge_tracker.geometry.zone import NAME_SEPARATOR, make_zones
from edge_tracker.stages.stage import Stage
from edge_tracker.track import Record, State, Track


@dataclass(slots=True)
class _Visitor:
    occupancy: Occupancy
    reported: tuple[str, ...] = ()
    """The zones that the events so far have put it in."""
    hidden_since_s: float | None = None


class _Snapshot(msgspec.Struct):
    outlines: dict[str, Outline]
    visitors: dict[int, tuple[Sides, tuple[str, ...], float | None]]

    def __post_init__(self) -> None:
        checked_zones(self.outlines)


class Zones(Stage):
    name = "zones"

    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self.outlines: Mapping[str, Outline] = {}
        self._visitors: dict[int, _Visitor] = {}
        self._has_columns = False
        self.configure(outlines)

    def configure(self, outlines: Mapping[str, Outline]) -> None:
        """A target keeps its side of each zone that has not changed."""
        kept = [name for name in outlines if outlines[name] == self.outlines.get(name)]
        self.outlines, self._zones = dict(outlines), make_zones(outlines)
        self._has_columns |= bool(outlines)
        for visitor in self._visitors.values():
            visitor.occupancy = Occupancy(self._zones, visitor.occupancy.sides.of(kept))

    def columns(self) -> Sequence[str]:
        return ("zones",) if self._has_columns else ()

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        if not (self._zones or self._visitors):
            return ()
        events: list[Event] = []
        visitors, self._visitors = self._visitors, {}
        for place, record in enumerate(records):
            if record.id:
                visitor = visitors.pop(record.id, None) or _Visitor(Occupancy(self._zones))
                self._follow(visitor, record, tracks.get(record.id))
                if (names := visitor.occupancy.names) != visitor.reported:
                    events += _crossings(record, record.id, visitor.reported, names)
                    visitor.reported = names
                if self._zones:
                    self._visitors[record.id] = visitor
                    records[place] = record._replace(zones=NAME_SEPARATOR.join(names))
        for target_id, dropped in visitors.items():
            events[:0] = _crossings(records[0], target_id, dropped.reported, ())
        return events

    def snapshot(self) -> _Snapshot:
        visitors = {
            target_id: (visitor.occupancy.sides.of(self.outlines), visitor.reported, visitor.hidden_since_s)
            for target_id, visitor in self._visitors.items()
        }
        return _Snapshot(dict(self.outlines), visitors)

    def restore(self, snapshot: Any) -> None:
        state = msgspec.convert(snapshot, _Snapshot, str_keys=True)
        self.configure(state.outlines)
        self._visitors = {
            target_id: _Visitor(Occupancy(self._zones, sides), reported, hidden_since_s)
            for target_id, (sides, reported, hidden_since_s) in state.visitors.items()
        }

    def _follow(self, visitor: _Visitor, record: Record, track: Track | None) -> None:
        if track is None:
            # With no signal nobody can tell. The target gets its full time to be found once frames return.
            visitor.hidden_since_s = None
            return
        if record.state is State.TRACKING:
            visitor.hidden_since_s = None
        else:
            if visitor.hidden_since_s is None:
                visitor.hidden_since_s = record.time
            # A coasting box is only an estimate, so it is followed only once the gap is no longer brief.
            if record.time - visitor.hidden_since_s < BRIEF_GAP_S or not visitor.occupancy.sides.inside:
                return
            if record.state is State.LOST:
                visitor.occupancy = Occupancy(self._zones)
                return
        x, y, w, h = track.box
        visitor.occupancy.see(x + w / 2, y + h / 2, min(w, h), record.time)


def _crossings(when: Record, target_id: int, before: Sequence[str], after: Sequence[str]) -> list[Event]:
    left = [Event("left", when.frame, when.time, target_id, name) for name in before if name not in after]
    return left + [Event("entered", when.frame, when.time, target_id, name) for name in after if name not in before]
