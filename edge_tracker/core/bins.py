"""The histogram bin of a colour or a gradient."""

import numpy as np

from edge_tracker.core.jit import kernel
from edge_tracker.core.pixels import U, V, Y, level, luma_at, word_at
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
    if planes.chroma_height == 0:
        for i in range(len(bins)):
            bins[i] = colour_bin(luma_at(planes, x + i * stride, y), NEUTRAL_CHROMA, NEUTRAL_CHROMA)
        return
    if planes.pixel_bytes > 1:
        for i in range(len(bins)):
            here, corner = word_at(planes, x + i * stride, y), word_at(planes, (x + i * stride) & ~1, y & ~1)
            bins[i] = _looked_up_bin(level(planes, Y, here), level(planes, U, corner), level(planes, V, corner))
        return
    luma = planes.pixels[y * planes.stride :]
    chroma_row = min(y >> 1, planes.chroma_height - 1) * planes.chroma_stride
    u, v = planes.pixels[planes.u_start + chroma_row :], planes.pixels[planes.v_start + chroma_row :]
    for i in range(len(bins)):
        column = x + i * stride
        pair = np.uint64(min(column >> 1, planes.chroma_width - 1))
        bins[i] = _looked_up_bin(luma[np.uint64(column)], u[pair], v[pair])


@kernel
def gradient_row(planes: Planes, x: int, y: int, stride: int, step_bits: int, bins: Array) -> None:
    """As `colour_row`, from the differences to the next pixel. They are 0 across the frame's edge."""
    below = min(y + 1, planes.height - 1)
    for i in range(len(bins)):
        column = x + i * stride
        here, right = luma_at(planes, column, y), luma_at(planes, min(column + 1, planes.width - 1), y)
        bins[i] = gradient_bin(right - here, luma_at(planes, column, below) - here, step_bits)


@kernel
def _looked_up_bin(y: int, u: int, v: int) -> int:
    return (y >> 4) << 8 | CHROMA_LEVELS[np.uint64(u)] << 4 | CHROMA_LEVELS[np.uint64(v)]
