"""Which zones one target is in, with hysteresis so that a real crossing counts once."""

import math
from collections.abc import Collection, Sequence

import msgspec

from edge_tracker.geometry.zone import Zone

BRIEF_GAP_S = 3.0
"""A target that is hidden for less than this has not left its zones, and a summary bridges the gap."""

# A crossing counts once the centre is this far past the edge.
MARGIN_OF_SIZE = 1 / 8
LEAST_MARGIN_PX = 3.0
# It also counts if the centre stops short of that, but stays this far past the edge for this long.
RESTING_MARGIN_PX = 1.0
RESTING_S = 2.0

ROUNDING_PX = 0.05  # `Zone.depth` works in float32.


class Sides(msgspec.Struct):
    """All that affects later answers, by the zones' names."""

    inside: dict[str, bool] = {}
    """A zone that is missing has not been tested yet, so its first test has no margin."""
    across_since: dict[str, float] = {}

    def of(self, names: Collection[str]) -> "Sides":
        """A copy that knows only of these zones."""
        inside = {name: side for name, side in self.inside.items() if name in names}
        return Sides(inside, {name: time_s for name, time_s in self.across_since.items() if name in names})


class Occupancy:
    def __init__(self, zones: Sequence[Zone], sides: Sides | None = None) -> None:
        self.sides = sides or Sides()
        self._zones = zones
        self.names = self._names()
        # A zone is not tested again until the target has travelled as far as its edge. That changes no answer.
        self._place = (0.0, 0.0)
        self._travelled_px = self._next_test_px = 0.0
        self._test_at_px = [0.0] * len(zones)

    @property
    def clearance_px(self) -> float:
        """Until the target has travelled this far, `see` changes no answer, so its calls may be left out."""
        return self._next_test_px - self._travelled_px

    def see(self, x: float, y: float, size_px: float, time_s: float) -> None:
        """Update `names` for a target with its centre at x, y, whose box's shorter side is `size_px`."""
        self._travelled_px = travelled = self._travelled_px + math.dist(self._place, (x, y))
        self._place = x, y
        if travelled < self._next_test_px:
            return
        inside, across_since = self.sides.inside, self.sides.across_since
        changed = False
        for number in [number for number, due in enumerate(self._test_at_px) if due <= travelled]:
            zone = self._zones[number]
            depth, was_inside = zone.depth(x, y), inside.get(zone.name)
            past_px = -depth if was_inside else depth
            if past_px < 0 and across_since:
                across_since.pop(zone.name, None)
            if was_inside is None or (past_px >= 0 and self._has_crossed(zone, past_px, size_px, time_s)):
                inside[zone.name], changed = depth >= 0, True
                across_since.pop(zone.name, None)
            self._test_at_px[number] = travelled - past_px - ROUNDING_PX
        self._next_test_px = min(self._test_at_px, default=math.inf)
        if changed:
            self.names = self._names()

    def _has_crossed(self, zone: Zone, past_px: float, size_px: float, time_s: float) -> bool:
        margin_px = max(LEAST_MARGIN_PX, MARGIN_OF_SIZE * size_px)
        if not self.sides.inside[zone.name]:
            margin_px = min(margin_px, zone.half_width_px / 2)  # Otherwise nothing could enter a narrow zone.
        if past_px > margin_px:
            return True
        if past_px <= RESTING_MARGIN_PX:
            self.sides.across_since.pop(zone.name, None)
            return False
        return time_s - self.sides.across_since.setdefault(zone.name, time_s) >= RESTING_S

    def _names(self) -> tuple[str, ...]:
        return tuple(zone.name for zone in self._zones if self.sides.inside.get(zone.name))
