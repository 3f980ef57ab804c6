"""Each target's place on the world's plane."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from edge_tracker.commands import Event
from edge_tracker.config.world import WorldSettings
from edge_tracker.frame import Frame
from edge_tracker.stages.stage import Stage
from edge_tracker.track import Record, Track

DIGITS_OF_SPAN = 6


class WorldCoordinates(Stage):
    name = "world"

    def __init__(self, settings: WorldSettings) -> None:
        self._has_columns = False
        self.configure(settings)

    def configure(self, settings: WorldSettings) -> None:
        self.settings, self._plane = settings, settings.plane()
        if self._plane:
            self._has_columns = True
            # The unit may be a micrometre or a kilometre, so the rounding follows the points.
            span = max(math.dist(point[2:], settings.points[0][2:]) for point in settings.points)
            self._steps = 10 ** max(0, DIGITS_OF_SPAN - math.floor(math.log10(span)))

    def columns(self) -> Sequence[str]:
        return ("world_x", "world_y") if self._has_columns else ()

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        if self._plane:
            steps = self._steps
            for place, record in enumerate(records):
                if record.id and record.x is not None and (world := self._plane.place(*tracks[record.id].box.centre)):
                    x, y = round(world[0] * steps) / steps, round(world[1] * steps) / steps
                    records[place] = record._replace(world_x=x, world_y=y)
        return ()

    def snapshot(self) -> WorldSettings:
        return self.settings

    def restore(self, snapshot: Any) -> None:
        self.configure(msgspec.convert(snapshot, WorldSettings))
