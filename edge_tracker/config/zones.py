"""Named polygons: the `[zones]` table, whose keys are the user's own."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from edge_tracker.errors import SettingError
from edge_tracker.geometry.zone import NAME_SEPARATOR, area, crosses_itself

MOST_ZONES = 64
MOST_CORNERS = 256
LONGEST_NAME_BYTES = 64

Pixel = Annotated[float, Meta(ge=-100_000, le=100_000)]
Outline = tuple[tuple[Pixel, Pixel], ...]


def checked_zones(zones: Mapping[str, Outline]) -> dict[str, Outline]:
    if len(zones) > MOST_ZONES:
        raise SettingError(f"there are {len(zones)} zones; the limit is {MOST_ZONES}")
    for name, corners in zones.items():
        _check_name(name)
        if not 3 <= len(corners) <= MOST_CORNERS:
            raise SettingError(f"the zone {name!r} needs from 3 to {MOST_CORNERS} corners, and has {len(corners)}")
        if crosses_itself(corners):
            raise SettingError(f"the edges of the zone {name!r} cross: give its corners in their order round it")
        if area(corners) < 1:
            raise SettingError(f"the zone {name!r} covers less than one pixel: its corners are x and y in pixels")
    return dict(zones)


def _check_name(name: str) -> None:
    fits = name.isprintable() and 0 < len(name.encode()) <= LONGEST_NAME_BYTES
    if not fits or NAME_SEPARATOR in name or name != name.strip():
        raise SettingError(
            f"a zone's name is 1 to {LONGEST_NAME_BYTES} bytes of printable text, with no {NAME_SEPARATOR} and no "
            f"space at either end, not {name[:80]!r}"
        )
