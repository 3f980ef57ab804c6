"""Real units: the `[world]` table."""

from typing import Annotated

from msgspec import Meta

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError
from edge_tracker.geometry.plane import Plane

MOST_POINTS = 64

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]


class WorldSettings(Section, frozen=True):
    unit: Annotated[str, Meta(min_length=1, max_length=16)] | None = None
    """Only a label: the world's x and y are in whichever unit the points are."""
    points: tuple[tuple[Number, Number, Number, Number], ...] = ()
    """Each is pixel x and y, then world x and y."""

    def __post_init__(self) -> None:
        if self.unit and not self.unit.isprintable():
            raise SettingError(f"world.unit must be printable text, such as cm, not {self.unit!r}")
        if len(self.points) > MOST_POINTS:
            raise SettingError(f"world.points has {len(self.points)} points; the limit is {MOST_POINTS}")
        self.plane()

    def plane(self) -> Plane | None:
        return Plane.through(self.points) if self.points else None
