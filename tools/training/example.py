"""A training example: a target as it was first and lately seen, and a window that may show it again."""

from enum import IntEnum
from random import Random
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
    subject: int = 0  # Examples of the same thing share this number.


class Framing(NamedTuple):
    """Where the target lies in each of the three pictures."""

    first: Spot
    recent: Spot
    window: Spot


class Dice(Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def box_error(self, spread: float) -> Spot:
        gauss = self.gauss
        return Spot(gauss(0, 0.7 * spread), gauss(0, 0.7 * spread), gauss(0, spread), gauss(0, spread))
