"""Reading a frame's pixels, whether it holds planes or packed colours such as BGR.

A packed pixel is converted only when it is read, and gives the same Y, U and V as OpenCV's conversion to I420. So the
chroma of each 2 × 2 block is that of its top left pixel.
"""

from typing import TypeAlias, TypeVar

import numpy as np

from edge_tracker.core.arithmetic import wide
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import Lanes, load_word
from edge_tracker.frame import Planes

Y, U, V = range(3)
# These are BT.601's weights of blue, green and red, and the offset, which includes a half for rounding.
BT601_Q20 = (
    (102_760, 528_482, 269_484, 33 << 19),
    (460_324, -305_135, -155_188, 257 << 19),
    (-74_448, -385_875, 460_324, 257 << 19),
)

Weights: TypeAlias = tuple[int, int, int, int]
Words = TypeVar("Words", int, Lanes)


@kernel
def word_at(planes: Planes, x: int, y: int) -> int:
    """A packed pixel's three colours, as the low bytes of an integer."""
    # One load takes four bytes. The spare one lies before the pixel, except in the top row, to stay inside the image.
    spare = min(y, 1)
    return load_word(planes.pixels, y * planes.stride - spare + x * planes.pixel_bytes, 4) >> 8 * spare


@kernel
def weights_q20(planes: Planes, channel: int) -> Weights:
    """The weights that give Y, U or V, in the order of this frame's colours."""
    blue, green, red, offset = BT601_Q20[channel]
    return (red, green, blue, offset) if planes.is_red_first else (blue, green, red, offset)


@kernel
def weighted(words: Words, weights: Weights) -> Words:
    """The level of one packed pixel, or of 32-bit lanes of them."""
    return mixed(words & 255, words >> 8 & 255, words >> 16 & 255, weights)


@kernel
def mixed(first: Words, green: Words, third: Words, weights: Weights) -> Words:
    """The level of three colours. The sum is positive and fits 28 bits."""
    return (first * weights[0] + green * weights[1] + third * weights[2] + weights[3]) >> 20


@inlined
def level(planes: Planes, channel: int, words: Words) -> Words:
    return weighted(words, weights_q20(planes, channel))


@kernel
def luma_at(planes: Planes, x: int, y: int) -> int:
    if planes.pixel_bytes > 1:
        return level(planes, Y, word_at(planes, x, y))
    return wide(planes.pixels[np.uint64(y * planes.stride + x)])


@kernel
def part_of(planes: Planes, left: int, top: int, width: int, height: int, has_colour: bool) -> Planes:
    """A rectangle of the frame, with or without its chroma. Its corner must be even, so that the chroma lines up."""
    first = top * planes.stride + left * planes.pixel_bytes
    chroma = (top >> 1) * planes.chroma_stride + (left >> 1) - first
    return Planes(
        planes.pixels[first:],
        width,
        height,
        planes.stride,
        planes.u_start + chroma,
        planes.v_start + chroma,
        planes.chroma_width - (left >> 1),
        max(planes.chroma_height - (top >> 1), 0) if has_colour else 0,
        planes.chroma_stride,
        planes.pixel_bytes,
        planes.is_red_first,
    )
