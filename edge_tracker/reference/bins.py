"""The histogram bin of a colour or a gradient."""

import numpy as np

from edge_tracker.frame import NEUTRAL_CHROMA, Frame
from edge_tracker.reference.target import Indices

BINS = 4096
COLOUR = 0  # This feature is colour. Any other value is the gradient, with that quantisation step.


def feature_bins(frame: Frame, feature: int, columns: Indices, rows: Indices) -> Indices:
    """The bins where these columns and rows of pixels cross."""
    return colour_bins(frame, columns, rows) if feature == COLOUR else gradient_bins(frame, feature, columns, rows)


def colour_bins(frame: Frame, columns: Indices, rows: Indices) -> Indices:
    y = _pick(frame.y, columns, rows)
    u = v = np.full_like(y, NEUTRAL_CHROMA)
    if frame.has_colour:
        u, v = _pick(frame.u, columns // 2, rows // 2), _pick(frame.v, columns // 2, rows // 2)
    return bins_of(y, u, v)


def bins_of(y: Indices, u: Indices, v: Indices) -> Indices:
    """16 levels each of Y, U and V. Those of U and V span 64 to 191."""
    u_level, v_level = (np.clip((chroma - 64) // 8, 0, 15) for chroma in (u, v))
    return y // 16 * 256 + u_level * 16 + v_level


def gradient_bins(frame: Frame, step: int, columns: Indices, rows: Indices) -> Indices:
    """Of the differences to the next pixel."""
    here = _pick(frame.y, columns, rows)
    across, down = _pick(frame.y, columns + 1, rows) - here, _pick(frame.y, columns, rows + 1) - here
    return gradient_bins_of(across, down, step)


def gradient_bins_of(across: Indices | int, down: Indices | int, step: int) -> Indices:
    """Each difference is mapped from -255…255 onto 0…255 and divided by the step."""
    across_level, down_level = (np.floor((difference + 255) / 2 / step).astype(int) for difference in (across, down))
    return down_level * (256 // step) + across_level


def _pick(plane: np.ndarray, columns: Indices, rows: Indices) -> Indices:
    """The last row and column repeat beyond the edge."""
    return plane[np.minimum(rows, plane.shape[0] - 1)[:, None], np.minimum(columns, plane.shape[1] - 1)].astype(int)
