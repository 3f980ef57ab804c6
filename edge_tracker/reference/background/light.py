"""Compare a frame with the model at a few hundred probes: how has the exposure changed, and has the camera moved?"""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import background as tuning
from edge_tracker.parameters.background import PROBE_COLUMNS, PROBE_ROWS, RATIO_STEPS, TILES
from edge_tracker.reference.background.grid import BRIGHTEST, View, corner_pixels
from edge_tracker.reference.target import Floats

_DOWN, _ACROSS = np.indices((PROBE_ROWS, PROBE_COLUMNS)).reshape(2, -1)
_TILE = _DOWN * TILES // PROBE_ROWS * TILES + _ACROSS * TILES // PROBE_COLUMNS


class Light(NamedTuple):
    gain: float
    offsets: Floats
    noise: float
    fits: bool


def fit_light(mean: Floats, view: View, held: np.ndarray, frame: Frame) -> Light:
    rows, columns = held.shape
    row = (8 * _DOWN + 3 * _ACROSS % 8) * rows // (8 * PROBE_ROWS)
    column = (8 * _ACROSS + 3 * _DOWN % 8) * columns // (8 * PROBE_COLUMNS)
    seen, expected = view.samples[:, row, column], mean[:, row, column]
    a, b, c, d = (pixels[row, column] for pixels in corner_pixels(frame, view.cell))
    noise = min(_median(abs(a - b - c + d)), tuning.MOST_SPREAD)
    telling = (expected[0] >= tuning.DARKEST) & (np.maximum(seen[0], expected[0]) <= tuning.BRIGHTEST)
    ratios = np.clip(np.floor(RATIO_STEPS * seen[0, telling] / expected[0, telling] + 0.5), 0, 255)
    rough_gain = _median(ratios) / RATIO_STEPS if telling.any() else 1
    errors = abs(seen[0] - np.minimum(rough_gain * expected[0], BRIGHTEST))
    fitting = errors <= tuning.LEAST_THRESHOLD + 2 * noise

    luma = np.pad(mean[0], 1)
    across, down = luma[row + 1, column + 2] - luma[row + 1, column], luma[row + 2, column + 1] - luma[row, column + 1]
    slopes = rough_gain * np.maximum(abs(across), abs(down))
    inside = (column > 0) & (column < columns - 1) & (row > 0) & (row < rows - 1) & ~held[row, column]
    on_edge = inside & (slopes >= tuning.EDGE_LEVELS + 2 * noise)
    edges, shifted = np.bincount(_TILE, on_edge), np.bincount(_TILE, on_edge & (2 * errors > slopes))
    moved_tiles = np.count_nonzero(3 * shifted > edges)
    has_moved = moved_tiles >= tuning.MOVED_TILES and 2 * moved_tiles >= np.count_nonzero(edges)

    used = fitting & telling
    gain = float(np.clip(seen[0, used].sum() / expected[0, used].sum(), 0, 4)) if used.any() else 1.0
    offsets = np.clip((seen - gain * expected)[:, fitting].sum(axis=1) / max(fitting.sum(), 1), -64, 64) * (0, 1, 1)
    return Light(gain, offsets, noise, not has_moved and 3 * fitting.sum() >= len(row) and gain >= tuning.LEAST_GAIN)


def _median(values: np.ndarray) -> float:
    """The upper of the middle two."""
    return float(np.sort(values)[len(values) // 2])
