"""What is known of a rig. It is measured by `probing`, and stored between runs."""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Pair = tuple[float, float]

WIDTH = 640
"""Steering measures the picture in 640ths of its width, so that one set of constants serves every frame size."""

Scale = Annotated[float, Meta(ge=-1e5, le=1e5)]
Backlash = Annotated[float, Meta(ge=0, le=5)]
Speeds = Annotated[list[Annotated[float, Meta(ge=0, le=1e4)]], Meta(min_length=1, max_length=128)]


class Calibration(msgspec.Struct, frozen=True):
    pan: tuple[Scale, Scale]
    """How far the view moves right and down for one degree, in 640ths of its width. Zeros for an idle axis."""
    tilt: tuple[Scale, Scale]
    delay_s: Annotated[float, Meta(ge=-0.2, le=2)]
    """The picture begins to show an order after this long, by the frames' capture times."""
    lag_s: Annotated[float, Meta(gt=0, le=1)]
    """The rig then follows with this time constant."""
    backlash_deg: tuple[Backlash, Backlash] = (0, 0)
    speeds_deg_s: tuple[Speeds, Speeds] | None = None
    """A rig that takes speeds has each axis's speed at step 0, 1, 2 and so on."""

    @property
    def matrix(self) -> Vector:
        """It turns degrees of pan and tilt into a move of the view."""
        return np.array([self.pan, self.tilt], float).T

    def __str__(self) -> str:
        axes = (_described(name, *move) for name, move in (("pan", self.pan), ("tilt", self.tilt)))
        return f"{', '.join(axes)}, and the picture follows in {(self.delay_s + self.lag_s) * 1000:.0f} ms"


def _described(name: str, right: float, down: float) -> str:
    if not (right or down):
        return f"{name} does not move the picture"
    way = ("right" if right > 0 else "left") if abs(right) > abs(down) else ("down" if down > 0 else "up")
    return f"{name} turns the view {way} by its width in {WIDTH / np.hypot(right, down):.0f}°"
