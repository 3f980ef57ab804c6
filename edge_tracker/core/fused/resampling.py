"""Bilinear resampling of a window to a bounded number of samples. The frame's edge pixels repeat beyond it."""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import clamp, shift_round, shift_round_up
from edge_tracker.core.fused.grid import MOST_SIDE
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, convert, load, load_word, prefetch, store, zeros
from edge_tracker.core.pixels import U, V, Y, weighted, weights_q20
from edge_tracker.core.records import Array, Scratch, record_type
from edge_tracker.frame import NEUTRAL_CHROMA, Planes
from edge_tracker.parameters.tuning import CELL

ROW = CELL * MOST_SIDE + 4 * LANES  # A row of samples has room for whole lanes past its end.
ROWS_AHEAD = 3  # Packed rows are long and seldom in the cache, so they are asked for this many rows of samples early.

RESAMPLER = record_type(
    offsets=(np.uint16, ROW),  # These are the bytes from the start of a row to the pixel left of each sample.
    fractions_q8=(np.uint16, ROW),
    pairs=(np.uint16, ROW),  # That pixel is in the low byte, and the next one in the high byte.
    words=(np.uint64, ROW),  # These are the same two pixels of a packed frame, before they are converted.
    rows_q8=(np.uint16, (2, ROW)),  # These are the last even and odd row of pixels, resampled across.
)

# An axis holds the plane's length, the window's Q24 centre, the Q24 pitch and the number of samples.
Axis: TypeAlias = tuple[int, int, int, int]


@kernel
def resample(work: Scratch, planes: Planes, channel: int, across: Axis, down: Axis, bits: int, samples: Array) -> None:
    """Fill the rows of `samples` with Y, U or V, with this many fraction bits: at most 7, so that they fit 15 bits."""
    start = (0, planes.u_start, planes.v_start)[channel]
    stride, count = planes.stride if channel == Y else planes.chroma_stride, across[3]
    for i in range(count):
        work.offsets[i], work.fractions_q8[i] = locate_sample(across, i)
    if planes.pixel_bytes > 1:
        for i in range(0, count, LANES):
            store(work.offsets, i, load(work.offsets, i) * (planes.pixel_bytes * (1 if channel == Y else 2)))
    even = odd = -1
    for j in range(down[3]):
        above, fraction_q8 = locate_sample(down, j)
        for row in range(above, above + 2):
            if row != (odd if row & 1 else even):
                if planes.pixel_bytes > 1:
                    ahead = locate_sample(down, j + ROWS_AHEAD)[0] - above
                    _convert_pairs(work, planes, channel, row, ahead, count)
                else:
                    _fetch_pairs(work, planes.pixels[start + row * stride :], count)
                _blend_pairs(work, count, work.rows_q8[row & 1])
                even, odd = (even, row) if row & 1 else (row, odd)
        odd_share_q8 = 256 - fraction_q8 if above & 1 else fraction_q8
        for i in range(0, count, LANES):
            even_q8, odd_q8 = convert(load(work.rows_q8[0], i), np.uint32), convert(load(work.rows_q8[1], i), np.uint32)
            store(samples[j], i, shift_round_up(even_q8 * (256 - odd_share_q8) + odd_q8 * odd_share_q8, 16 - bits))


@kernel
def resample_chroma(work: Scratch, planes: Planes, across: Axis, down: Axis, bits: int, samples: Array) -> None:
    """Fill `samples` with U and V, given the luma's axes. Each has half as many samples each way."""
    across = planes.chroma_width, across[1] >> 1, across[2], across[3] >> 1
    down = planes.chroma_height, down[1] >> 1, down[2], down[3] >> 1
    for channel in range(U, V + 1):
        if planes.chroma_height:
            resample(work, planes, channel, across, down, bits, samples[channel - U])
        else:
            for j in range(down[3]):
                for i in range(0, across[3], LANES):
                    store(samples[channel - U, j], i, zeros(np.int16) + (NEUTRAL_CHROMA << bits))


@kernel
def locate_sample(axis: Axis, sample: int) -> tuple[int, int]:
    """The pixel before a sample, which is never the last, and the Q8 distance from it."""
    length, centre_q24, pitch_q24, count = axis
    position_q8 = shift_round(2 * centre_q24 + (2 * sample - count + 1) * pitch_q24 - (1 << 24), 17)
    position_q8 = clamp(position_q8, 0, (length - 1) << 8)
    pixel = min(position_q8 >> 8, length - 2)
    return pixel, position_q8 - (pixel << 8)


@kernel
def _fetch_pairs(work: Scratch, pixels: Array, count: int) -> None:
    """Fetching apart from blending makes the first one load a sample, and lets the second use lanes."""
    for i in range(count):
        column = np.uint64(work.offsets[i])
        work.pairs[i] = pixels[column] | pixels[column + np.uint64(1)] << 8


@kernel
def _convert_pairs(work: Scratch, planes: Planes, channel: int, row: int, ahead: int, count: int) -> None:
    """As `_fetch_pairs`, from packed colours. Two neighbours take one load, but chroma's pixels lie too far apart."""
    size, weights = planes.pixel_bytes, weights_q20(planes, channel)
    spare = min(row, 1)  # As in `word_at`, a load's spare bytes lie before the pixels, except in the top row.
    if channel == Y:
        spare, gap = spare * (8 - 2 * size), size
        first = row * planes.stride - spare
        for i in range(count):
            work.words[i] = load_word(planes.pixels, first + work.offsets[i], 8)
            prefetch(planes.pixels, first + ahead * planes.stride + work.offsets[i])
    else:
        first, gap = 2 * row * planes.stride - spare, 4
        for i in range(count):
            at = first + work.offsets[i]
            work.words[i] = load_word(planes.pixels, at, 4) | load_word(planes.pixels, at + 2 * size, 4) << 32
            prefetch(planes.pixels, at + 2 * ahead * planes.stride)
    for i in range(0, count, LANES):
        words = load(work.words, i) >> 8 * spare
        left, right = convert(words, np.uint32), convert(words >> 8 * gap, np.uint32)
        store(work.pairs, i, weighted(left, weights) | weighted(right, weights) << 8)


@kernel
def _blend_pairs(work: Scratch, count: int, row_q8: Array) -> None:
    for i in range(0, count, LANES):
        left, right = load(work.pairs, i) & 255, load(work.pairs, i) >> 8
        store(row_q8, i, (left << 8) + (right - left) * load(work.fractions_q8, i))
