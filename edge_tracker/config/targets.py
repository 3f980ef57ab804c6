"""What to track at the start: the `[targets]` table."""

import re

from edge_tracker.commands import MOST_TARGETS
from edge_tracker.config.section import Section
from edge_tracker.errors import BoxError, SettingError
from edge_tracker.track import Box


class TargetSettings(Section, frozen=True):
    boxes: tuple[tuple[float, float, float, float] | str, ...] = ()
    from_truth: bool = True
    """If no box is given, start from the first box of the source's ground truth."""
    remember: bool | None = None
    """Look for the last run's targets again. By default this is on only for a camera or stream."""

    def __post_init__(self) -> None:
        if len(self.first_boxes()) > MOST_TARGETS:
            raise SettingError(f"targets.boxes has {len(self.boxes)} boxes; the limit is {MOST_TARGETS}")

    def first_boxes(self) -> list[Box]:
        return [parse_box(box) if isinstance(box, str) else Box(*box) for box in self.boxes]


def parse_box(text: str) -> Box:
    """Read four numbers that are separated by commas, semicolons or spaces, with or without brackets."""
    try:
        x, y, w, h = map(float, re.split(r"\s*[,;]\s*|\s+", text.strip().strip("()[]").strip(" ,;")))
    except ValueError:
        raise BoxError(f"a box is four numbers, X,Y,W,H, such as 120,80,40,40.5, not {text[:80]!r}") from None
    return Box(x, y, w, h)
