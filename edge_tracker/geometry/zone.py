"""A named polygon in the picture."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

Corners = Sequence[tuple[float, float]]

NAME_SEPARATOR = "|"


class Zone:
    def __init__(self, name: str, corners: Corners) -> None:
        import cv2  # The settings import this module, and must load without OpenCV.

        self.name = name
        self._outline = np.array(corners, dtype=np.float32)
        self._signed_distance = cv2.pointPolygonTest
        self.half_width_px = area(corners) / sum(math.dist(*edge) for edge in edges(corners))
        """Half the width of a strip, and less than that for a rounder shape."""

    def depth(self, x: float, y: float) -> float:
        """The distance in pixels to the nearest edge: positive inside, and negative outside."""
        return self._signed_distance(self._outline, (x, y), True)

    def contains(self, x: float, y: float) -> bool:
        return self.depth(x, y) >= 0


def make_zones(outlines: Mapping[str, Corners]) -> list[Zone]:
    return [Zone(name, corners) for name, corners in outlines.items()]


def edges(corners: Corners) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def area(corners: Corners) -> float:
    return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges(corners))) / 2


def crosses_itself(corners: Corners) -> bool:
    starts = np.array(corners) @ (1, 1j)
    along = (np.roll(starts, -1) - starts).conj()[:, None]
    # Entry i, j is the side of edge i on which corner j lies. Rounding keeps an edge's own ends on it.
    sides = np.sign(np.round((along * (starts - starts[:, None])).imag, 3))
    straddles = sides * np.roll(sides, -1, axis=1) < 0
    return bool((straddles & straddles.T).any())
