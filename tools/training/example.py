"""A training example: a target as it was first and lately seen, and a window that may show it again."""

from enum import IntEnum
from typing import NamedTuple

from tools.training.data import Image
from tools.training.drawing import Spot


class Holds(IntEnum):
    """What the window holds at the example's spot."""

    TARGET = 0
    OTHER_OBJECT = 1
    NOTHING = 2
    TAPPED_OBJECT = 3
    RECENT_OBJECT = 4  # It is what the recent template shows, and is not what the first one shows.


class Example(NamedTuple):
    first: Image
    recent: Image
    window: Image
    spot: Spot
    holds: Holds = Holds.TARGET
    recent_share: float = 0  # The recent keys are this share of the recent template's, and the first's otherwise.


class Framing(NamedTuple):
    """Where the target lies in each of the three pictures."""

    first: Spot
    recent: Spot
    window: Spot
