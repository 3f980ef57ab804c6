"""A first background model from frames all over a file, so that a thing that is there from the start is foreground."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edge_tracker.core.background.grid import BRIGHTEST_Q6, sample
from edge_tracker.engines.background import Background, FloatBackground, IntegerBackground
from edge_tracker.engines.snapshots import float_snapshot
from edge_tracker.frame import Frame
from edge_tracker.parameters import background as tuning

MOST_SAMPLES, LEAST_SAMPLES = 48, 8
SWAY_CELLS = 6


class Priming(NamedTuple):
    changed: np.ndarray
    """For each sampled frame, row and column: whether the cell's brightness was far from the median."""

    def is_usually_empty(self, left: int, top: int, right: int, bottom: int) -> bool:
        """Whether a blob's box and the ground round it mostly show the background. Swaying leaves never leave."""
        width, height = right - left, bottom - top
        margin = min(width, height) // 2 + SWAY_CELLS
        near = self.changed[:, max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
        return 2 * int(np.count_nonzero(8 * near.sum(axis=(1, 2)) < width * height)) >= len(near)


def prime(background: Background, frames: Iterable[Frame]) -> Priming | None:
    """Set the model to the median of evenly spaced frames, in the first one's light. It needs a few frames."""
    scratch, grids, step, size = IntegerBackground(), [], 1, None
    view = scratch.view
    for number, frame in enumerate(frames):
        if (size := size or (frame.width, frame.height)) != (frame.width, frame.height):
            break
        if number % step == 0:
            sample(view, frame.planes)
            grids.append(view.samples[:, : view.columns * view.rows].copy())
            if len(grids) == MOST_SAMPLES:
                grids, step = grids[::2], 2 * step
    if len(grids) < LEAST_SAMPLES:
        return None
    levels = np.stack(grids).astype(np.int16) - np.array(tuning.ZERO_LEVELS, np.int16)[:, None]
    brightness = np.maximum(levels[:, 0].sum(axis=1, dtype=np.int64), 1)
    for grid, total in zip(levels, brightness.tolist(), strict=True):
        grid[:] = np.clip((grid * (2 * brightness[:1]) + total) // (2 * total), -BRIGHTEST_Q6 >> 6, BRIGHTEST_Q6 >> 6)
    median = _median(levels)
    deviations = abs(levels[:, 0] - median[0])
    spread = np.minimum(_median(deviations), tuning.MOST_SPREAD)
    model, cells = scratch.model, len(spread)
    model["size"], model.frames = size, tuning.SETTLING_FRAMES
    model.mean_q6[:, :cells], model.spread_q8[:cells] = median << 6, spread << 8
    parts = scratch.snapshot()
    background.restore(float_snapshot(parts) if isinstance(background, FloatBackground) else parts)
    return Priming((deviations > tuning.LEAST_THRESHOLD).reshape(-1, view.rows, view.columns))


def _median(values: np.ndarray) -> np.ndarray:
    return np.sort(values, axis=0)[len(values) // 2]
