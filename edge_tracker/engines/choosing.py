"""Choosing a target: whether its box can be tracked at all, and how well."""

import math
from typing import Any

from edge_tracker.core.target import SMALLEST_BOX
from edge_tracker.engines.engine import Survey
from edge_tracker.errors import BoxError
from edge_tracker.frame import Frame
from edge_tracker.track import Box

SMALL_SIDE = 10  # A box with a side of fewer pixels is called small.
LIKE_SURROUNDINGS = 0.75  # From this ρ on, a target is said to look like its surroundings.


def visible_box(box: Any, frame: Frame) -> Box:
    """The part of a box that lies in the frame."""
    try:
        if isinstance(box, str | bytes):
            raise TypeError
        x, y, w, h = map(float, box)
    except (TypeError, ValueError, OverflowError):
        raise BoxError(f"a box must be four numbers (x, y, w, h), not {box!r:.80}") from None
    named = f"the box {x:g},{y:g},{w:g},{h:g}"
    if not all(map(math.isfinite, (x, y, w, h))):
        raise BoxError(f"{named} must have finite numbers")
    if w <= 0 or h <= 0:
        raise BoxError(f"{named} is empty: its width and height must be positive")
    (x, w), (y, h) = _visible_span(x, w, frame.width), _visible_span(y, h, frame.height)
    if w <= 0 or h <= 0:
        raise BoxError(f"{named} lies outside the {frame.width}x{frame.height} frame")
    if min(w, h) < SMALLEST_BOX:
        raise BoxError(f"{named} is too small: it needs {SMALLEST_BOX} pixels a side within the frame")
    return Box(x, y, w, h)


def weaknesses(box: Box, survey: Survey) -> tuple[bool, bool, bool]:
    """Whether the target has each `Weakness`, in their order."""
    likeness, look_alikes = survey
    centre_x, centre_y = box.centre
    elsewhere = any(abs(x - centre_x) > box.w or abs(y - centre_y) > box.h for x, y in look_alikes)
    return min(box.w, box.h) < SMALL_SIDE, likeness > LIKE_SURROUNDINGS, elsewhere


def _visible_span(start: float, length: float, pixels: int) -> tuple[float, float]:
    if start >= 0 and start + length <= pixels:
        return start, length
    return max(start, 0.0), min(start + length, pixels) - max(start, 0.0)
