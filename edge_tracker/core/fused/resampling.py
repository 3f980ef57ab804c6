"""Bilinear resampling of a window to a bounded number of samples. The frame's edge pixels repeat beyond it."""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import clamp, shift_round, shift_round_up
from edge_tracker.core.fused.grid import MOST_SIDE
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, convert, load, store, zeros
from edge_tracker.core.records import Array, Scratch, record_type
from edge_tracker.frame import NEUTRAL_CHROMA, Planes
from edge_tracker.parameters.tuning import CELL

ROW = CELL * MOST_SIDE + 4 * LANES  # a row of samples, with room for whole lanes past its end

RESAMPLER = record_type(
    columns=(np.uint16, ROW),  # the pixel left of each sample
    fractions_q8=(np.uint16, ROW),
    pairs=(np.uint16, ROW),  # that pixel in the low byte, and the next in the high one
    rows_q8=(np.uint16, (2, ROW)),  # the last even and odd row of pixels, resampled across
)

Axis: TypeAlias = tuple[int, int, int, int]  # the plane's length, the window's Q24 centre, the Q24 pitch, the samples


@kernel
def resample(work: Scratch, plane: Array, stride: int, across: Axis, down: Axis, bits: int, samples: Array) -> None:
    """Fill the rows of `samples`, with this many fraction bits: at most 7, so that they fit 15 bits."""
    count = across[3]
    for i in range(count):
        work.columns[i], work.fractions_q8[i] = locate_sample(across, i)
    even = odd = -1
    for j in range(down[3]):
        above, fraction_q8 = locate_sample(down, j)
        for row in range(above, above + 2):
            if row != (odd if row & 1 else even):
                _resample_row(work, plane[row * stride :], count, work.rows_q8[row & 1])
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
    for channel in range(2):
        if planes.chroma_height:
            plane = planes.pixels[planes.v_start if channel else planes.u_start :]
            resample(work, plane, planes.chroma_stride, across, down, bits, samples[channel])
        else:
            for j in range(down[3]):
                for i in range(0, across[3], LANES):
                    store(samples[channel, j], i, zeros(np.int16) + (NEUTRAL_CHROMA << bits))


@kernel
def locate_sample(axis: Axis, sample: int) -> tuple[int, int]:
    """The pixel before a sample, which is never the last, and the Q8 distance from it."""
    length, centre_q24, pitch_q24, count = axis
    position_q8 = shift_round(2 * centre_q24 + (2 * sample - count + 1) * pitch_q24 - (1 << 24), 17)
    position_q8 = clamp(position_q8, 0, (length - 1) << 8)
    pixel = min(position_q8 >> 8, length - 2)
    return pixel, position_q8 - (pixel << 8)


@kernel
def _resample_row(work: Scratch, pixels: Array, count: int, row_q8: Array) -> None:
    """Fetching apart from blending makes the first one load a sample, and lets the second use lanes."""
    for i in range(count):
        column = np.uint64(work.columns[i])
        work.pairs[i] = pixels[column] | pixels[column + np.uint64(1)] << 8
    for i in range(0, count, LANES):
        left, right = load(work.pairs, i) & 255, load(work.pairs, i) >> 8
        store(row_q8, i, (left << 8) + (right - left) * load(work.fractions_q8, i))
