"""Starting targets with nobody there: the `[acquire]` table."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from edge_tracker.commands import MOST_TARGETS
from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError
from edge_tracker.frame import LARGEST_SIDE

Size = Annotated[float, Meta(ge=2, le=LARGEST_SIDE)]
MarkerFamily = Literal["4x4", "5x5", "6x6", "7x7", "original", "36h11", "25h9", "16h5"]


class AcquireSettings(Section, frozen=True):
    by: str | None = None
    """`motion`, `marker` or `marker:ID`."""
    most: Annotated[int, Meta(ge=1, le=MOST_TARGETS)] = 1
    """No target is started while there are this many."""
    zones: tuple[str, ...] = ()
    """A target starts only with its centre in one of these."""
    forget_after_s: Annotated[float, Meta(ge=0, le=86_400)] = 2.0
    smallest_px: Size = 10.0
    """A moving thing's size is the side of a square of the same area."""
    largest_px: Size = LARGEST_SIDE
    marker_families: tuple[MarkerFamily, ...] = ("4x4", "36h11", "5x5", "6x6", "7x7", "original")

    def __post_init__(self) -> None:
        if self.by is not None and not re.fullmatch(r"motion|marker(:[0-9]{1,5})?", self.by):
            raise SettingError(f"by must be motion, marker, or marker:ID such as marker:7, not {self.by[:80]!r}")
        if self.smallest_px > self.largest_px:
            raise SettingError(f"smallest_px ({self.smallest_px:g}) must not exceed largest_px ({self.largest_px:g})")
        if not self.marker_families:
            raise SettingError("marker_families must name at least one family")

    @property
    def marker_id(self) -> int | None:
        number = (self.by or "").partition(":")[2]
        return int(number) if number else None
