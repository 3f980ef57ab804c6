"""An I420 picture while it is being drawn."""

import numpy as np

from edge_tracker.frame import Pixels
from edge_tracker.simulator.numbers import Integers


def planes_of(buffer: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """Give writable views of Y, U and V in a `(height * 3 // 2, width)` buffer."""
    height, width = len(buffer) * 2 // 3, buffer.shape[1]
    u, v = buffer[height:].reshape(2, height // 2, width // 2)
    return buffer[:height], u, v


def halved(values: Integers | Pixels) -> Integers:
    """Average 2 x 2 blocks over the last two axes, which takes the luma resolution to the chroma resolution."""
    rows = values[..., ::2, :].astype(np.int32) + values[..., 1::2, :]
    return rows[..., ::2] + rows[..., 1::2] + 2 >> 2
