"""The background, as seen from any position of the camera."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge_tracker.frame import Pixels
from edge_tracker.simulator.parts import Background
from edge_tracker.simulator.picture import halved, planes_of
from edge_tracker.simulator.textures import LARGEST_CELL, ground

MOST_POSITIONS = 8
LARGEST_TILE = 1024


class Backdrop:
    def __init__(self, background: Background, seed: int, width: int, height: int) -> None:
        self._width, self._height = width, height
        rows, columns = (min((side // LARGEST_CELL + 1) * LARGEST_CELL, LARGEST_TILE) for side in (height, width))
        tile = ground(background, seed, rows, columns)
        u, v = halved(tile[1:]).astype(np.uint8)
        self._tiles = tile[0].copy(), u, v
        self._last: tuple[Sequence[tuple[int, int]], Pixels] | None = None

    def view(self, positions_q16: Sequence[tuple[int, int]]) -> Pixels:
        """Average the views from up to `MOST_POSITIONS` camera positions into a new I420 buffer."""
        last = self._last
        if last is None or last[0] != positions_q16:
            last = self._last = positions_q16, self._draw(positions_q16)
        return last[1].copy()

    def _draw(self, positions_q16: Sequence[tuple[int, int]]) -> Pixels:
        buffer = np.empty((self._height * 3 // 2, self._width), np.uint8)
        count = len(positions_q16)
        for plane, tile, to_q4 in zip(planes_of(buffer), self._tiles, (12, 13, 13), strict=True):
            total = np.full(plane.shape, count // 2, np.uint16)
            for x_q16, y_q16 in positions_q16:
                total += _window(tile, x_q16 >> to_q4, y_q16 >> to_q4, *plane.shape)
            plane[:] = total // count
        return buffer


def _window(tile: Pixels, x_q4: int, y_q4: int, rows: int, columns: int) -> NDArray:
    """Sample a window of the repeating tile bilinearly. The weights sum to 256, so the sums fit 16 bits."""
    (left, right_q4), (top, down_q4) = divmod(x_q4, 16), divmod(y_q4, 16)
    band = tile[np.arange(top, top + rows + 1) % len(tile)]
    left %= tile.shape[1]
    repeats = (left + columns) // tile.shape[1]
    window = np.hstack([band] * (repeats + 1))[:, left : left + columns + 1].astype(np.uint16)
    window = window[:, :-1] * (16 - right_q4) + window[:, 1:] * right_q4
    return window[:-1] * (16 - down_q4) + window[1:] * down_q4 + 128 >> 8


shared_backdrop = lru_cache(maxsize=4)(Backdrop)
