"""The exact edges of an object whose colours differ from its ground's, with integers only.

In a window round a point, a sample is object-like when its colour is rare on the window's rim. A box scores by how well
those samples fill it, and by how clear the ground just outside it is.
"""

import numpy as np
from numpy.typing import NDArray

from edge_tracker.frame import Frame

GRID = 48
RIM = 4
SMALLEST_BOX = 4
RARITY = 2
SPILL_WEIGHT = 2
_BINS = 16**3

Edges = tuple[int, int, int, int]


def outline_in_window(frame: Frame, x: int, y: int, side: int) -> tuple[int, Edges]:
    """The box's score, which is 100 for a full box on clear ground, and its edges."""
    columns, rows = _grid_lines(x, side, frame.width), _grid_lines(y, side, frame.height)
    like = _object_like(_colour_bins(frame, (columns[:-1] + columns[1:]) // 2, (rows[:-1] + rows[1:]) // 2))
    column, row = (int(np.searchsorted(lines, at, "right")) - 1 for lines, at in ((columns, x), (rows, y)))
    left, top, right, bottom = _densest_box(like, column, row)
    edges = int(columns[left]), int(rows[top]), int(columns[right]), int(rows[bottom])
    fits = min(left, top) >= RIM and max(right, bottom) <= GRID - RIM and min(right - left, bottom - top) >= GRID // 8
    if not fits or min(edges[2] - edges[0], edges[3] - edges[1]) < SMALLEST_BOX:
        return 0, edges
    inside, around = like[top:bottom, left:right], like[top - RIM : bottom + RIM, left - RIM : right + RIM]
    filled, spilt = int(inside.sum()), int(around.sum() - inside.sum())
    return 100 * filled // inside.size - SPILL_WEIGHT * 100 * spilt // (around.size - inside.size), edges


def _grid_lines(centre: int, side: int, limit: int) -> NDArray[np.int64]:
    start, stop = max(0, centre - side // 2), min(limit, centre + side // 2)
    return start + np.arange(GRID + 1, dtype=np.int64) * (stop - start) // GRID


def _colour_bins(frame: Frame, columns: NDArray[np.int64], rows: NDArray[np.int64]) -> NDArray[np.int64]:
    luma = frame.y[np.ix_(rows, columns)].astype(np.int64)
    if not frame.has_colour:
        return luma >> 4
    height, width = frame.u.shape
    places = np.ix_(np.minimum(rows // 2, height - 1), np.minimum(columns // 2, width - 1))
    # Half a bin is added so that grey lies in the middle of one.
    u, v = (np.minimum(plane[places].astype(np.int64) + 8, 255) >> 4 for plane in (frame.u, frame.v))
    return u << 8 | v << 4 | luma >> 4


def _object_like(bins: NDArray[np.int64]) -> NDArray[np.bool_]:
    inner = bins[RIM:-RIM, RIM:-RIM]
    inner_counts = np.bincount(inner.ravel(), minlength=_BINS)
    rim_counts = np.bincount(bins.ravel(), minlength=_BINS) - inner_counts
    return (inner_counts * (bins.size - inner.size) > RARITY * rim_counts * inner.size)[bins]


def _densest_box(like: NDArray[np.bool_], column: int, row: int) -> Edges:
    """The box round a sample that gains most from object-like samples, less the others; by turns across and down."""
    gains = np.where(like, 2, -1)
    top, bottom = max(0, row - RIM), row + RIM
    for _ in range(3):
        left, right = _best_run(gains[top:bottom].sum(axis=0), column)
        top, bottom = _best_run(gains[:, left:right].sum(axis=1), row)
    return left, top, right, bottom


def _best_run(gains: NDArray[np.int64], through: int) -> tuple[int, int]:
    return through - int(np.argmax(np.cumsum(gains[through::-1]))), through + 1 + int(
        np.argmax(np.cumsum(gains[through:]))
    )
