"""The angles of each target from the lens's axis."""

import math
from collections.abc import Mapping, Sequence

from edge_tracker.commands import Event
from edge_tracker.frame import Frame
from edge_tracker.sources.source import Source
from edge_tracker.stages.stage import Stage
from edge_tracker.track import Record, Track

ANGLE_STEPS = 1000


class LensAngles(Stage):
    name = "lens"

    def __init__(self, source: Source) -> None:
        self._source = source

    def columns(self) -> Sequence[str]:
        # A camera that is not connected yet does not know its field of view, but it may later.
        return ("pan_deg", "tilt_deg") if self._source.endless or self._source.field_of_view_deg else ()

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        if frame and (field_of_view_deg := self._source.field_of_view_deg):
            for place, record in enumerate(records):
                if record.id and record.x is not None:
                    x, y = tracks[record.id].box.centre
                    records[place] = record._replace(
                        pan_deg=angle_from_axis_deg(2 * x / frame.width - 1, field_of_view_deg[0]),
                        tilt_deg=angle_from_axis_deg(1 - 2 * y / frame.height, field_of_view_deg[1]),
                    )
        return ()


def angle_from_axis_deg(offset: float, field_of_view_deg: float) -> float:
    """`offset` is 0 at the centre of the frame, and -1 and 1 at its edges."""
    angle = math.atan(offset * math.tan(math.radians(field_of_view_deg / 2)))
    return round(math.degrees(angle) * ANGLE_STEPS) / ANGLE_STEPS
