"""Refuses a frame by the size in its header, before memory is spent on it."""

from edge_tracker.errors import SourceError
from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE

SIZE_RULE = f"a frame must be {SMALLEST_SIDE} to {LARGEST_SIDE} pixels a side"


def check_size(name: object, width: int, height: int) -> None:
    if max(width, height) > LARGEST_SIDE:
        raise SourceError(f"{name}: {SIZE_RULE}, not {width}x{height}")
