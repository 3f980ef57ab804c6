"""The histogram bin of a colour or a gradient."""

import numpy as np

from edge_tracker.core.arithmetic import wide
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array
from edge_tracker.frame import NEUTRAL_CHROMA, Planes

BINS = 4096
# `colour_bin`'s levels of U and V. Scattered pixels do not vectorise, and then a look-up is twice as fast.
CHROMA_LEVELS = np.clip((np.arange(256) >> 3) - 8, 0, 15).astype(np.uint8)


@kernel
def colour_bin(y: int, u: int, v: int) -> int:
    """16 levels each. Those of U and V span 64 to 191, where nearly all real colours lie."""
    return (y >> 4) << 8 | min(max((u >> 3) - 8, 0), 15) << 4 | min(max((v >> 3) - 8, 0), 15)


@kernel
def gradient_bin(across: int, down: int, step_bits: int) -> int:
    """Each difference is mapped from -255…255 onto 0…255 and divided by the step, which is 4 or more."""
    return ((down + 255) >> (step_bits + 1)) << (8 - step_bits) | (across + 255) >> (step_bits + 1)


@kernel
def colour_row(planes: Planes, x: int, y: int, stride: int, bins: Array) -> None:
    """Fill `bins` from every `stride`th pixel of row y, from x on. All of them must lie in the frame."""
    luma = planes.pixels[y * planes.stride :]
    if planes.chroma_height == 0:
        for i in range(len(bins)):
            bins[i] = colour_bin(luma[np.uint64(x + i * stride)], NEUTRAL_CHROMA, NEUTRAL_CHROMA)
        return
    chroma_row = min(y >> 1, planes.chroma_height - 1) * planes.chroma_stride
    u, v = planes.pixels[planes.u_start + chroma_row :], planes.pixels[planes.v_start + chroma_row :]
    for i in range(len(bins)):
        column = x + i * stride
        pair = np.uint64(min(column >> 1, planes.chroma_width - 1))
        bins[i] = (luma[np.uint64(column)] >> 4) << 8 | CHROMA_LEVELS[u[pair]] << 4 | CHROMA_LEVELS[v[pair]]


@kernel
def gradient_row(planes: Planes, x: int, y: int, stride: int, step_bits: int, bins: Array) -> None:
    """As `colour_row`, from the differences to the next pixel. They are 0 across the frame's edge."""
    luma = planes.pixels[y * planes.stride :]
    below = planes.pixels[min(y + 1, planes.height - 1) * planes.stride :]
    for i in range(len(bins)):
        column = x + i * stride
        here, right = wide(luma[np.uint64(column)]), wide(luma[np.uint64(min(column + 1, planes.width - 1))])
        bins[i] = gradient_bin(right - here, wide(below[np.uint64(column)]) - here, step_bits)
