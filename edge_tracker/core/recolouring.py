"""Copies a decoder's planes into another colour matrix or range, in 16-bit lanes."""

import numpy as np

from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Array
from edge_tracker.frame import NEUTRAL_CHROMA

CHANGE_BITS = 8


@inlined
def _centred(value: int) -> np.int16:
    return np.int16(np.int16(value) - NEUTRAL_CHROMA)


@inlined
def _changed(value: int, change_q8: np.int16) -> np.uint8:
    total = np.int16(np.int16(value) + (np.int16(change_q8) >> CHANGE_BITS))
    return np.uint8(min(max(total, np.int16(0)), np.int16(255)))


@kernel
def recolour(y: Array, u: Array, v: Array, change_q8: Array, luma: Array, chroma: Array, pairs_q8: Array) -> None:
    """Fill `luma` and `chroma` from planes whose rows may be padded.

    Each row of `change_q8` gives what is added to Y, U or V: the weights of Y, U and V about 128, and an offset that
    includes the rounding. The sizes of a row's weights must sum to under 0.9, so that a change fits in 16 bits.
    `pairs_q8` is scratch space: a uint32 for each column of chroma.
    """
    (height, width), (_, rows, columns) = luma.shape, chroma.shape
    from_y, from_u, from_v, offset = change_q8[0, 0], change_q8[0, 1], change_q8[0, 2], change_q8[0, 3]
    for row in range(rows):
        u_row, v_row = u[row], v[row]
        # Grey stays grey in every matrix, so chroma needs no luma.
        for plane in range(2):
            old, new = v_row if plane else u_row, chroma[plane, row]
            by_u, by_v, rounding = change_q8[1 + plane, 1], change_q8[1 + plane, 2], change_q8[1 + plane, 3]
            for x in range(columns):
                new[x] = _changed(old[x], np.int16(by_u * _centred(u_row[x]) + by_v * _centred(v_row[x]) + rounding))
        # What the colour adds to luma is stored twice, once for each of the two pixels that share it.
        for x in range(columns):
            pairs_q8[x] = np.uint16(from_u * _centred(u_row[x]) + from_v * _centred(v_row[x]) + offset) * 0x10001
        from_colour_q8 = pairs_q8.view(np.int16)
        for line in range(2 * row, min(2 * row + 2, height)):
            old, new = y[line], luma[line]
            for x in range(width):
                new[x] = _changed(old[x], np.int16(from_y * _centred(old[x]) + from_colour_q8[x]))
