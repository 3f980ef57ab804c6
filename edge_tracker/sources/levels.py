"""Maps images of more than 8 bits to 8, with one scale for a whole run."""

import logging
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from edge_tracker.frame import Pixels

log = logging.getLogger(__name__)

Levels = tuple[float, float]
"""The values that become black and white."""

LEVEL_SAMPLES = 16


def measure_levels(name: str, samples: Iterable[NDArray]) -> Levels:
    """One scale serves the whole run, so that a target keeps its brightness when something hot comes into view."""
    import cv2

    extremes = []
    for image in samples:
        # The median leaves out dead and hot pixels.
        smooth = cv2.medianBlur(image.astype(np.float32), 3)
        if (finite := smooth[np.isfinite(smooth)]).size:
            extremes += [float(finite.min()), float(finite.max())]
    black, white = min(extremes, default=0.0), max(extremes, default=0.0)
    white = white if white > black else black + 1
    log.info("%s has more than 8 bits: black and white are source.levels = [%.7g, %.7g]", name, black, white)
    return black, white


def to_8_bits(image: NDArray, levels: Levels) -> Pixels:
    black, white = levels
    scaled = (image.astype(np.float32) - black) * (255 / (white - black))
    return np.nan_to_num(scaled, copy=False).clip(0, 255).round().astype(np.uint8)
