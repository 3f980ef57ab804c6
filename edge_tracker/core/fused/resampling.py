"""Bilinear resampling of a window to a bounded number of samples. The frame's edge pixels repeat beyond it."""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import clamp, shift_round, shift_round_up
from edge_tracker.core.fused.rows import ROW, ROW_WORK, plan_rows, resample_row
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, convert, load, store, zeros
from edge_tracker.core.pixels import U, Y
from edge_tracker.core.records import Array, Scratch, record_type
from edge_tracker.frame import NEUTRAL_CHROMA, Planes

ROWS_AHEAD = 3  # A packed row is asked for this many rows of samples early.

RESAMPLER = record_type(
    row=ROW_WORK,
    rows_q8=(np.uint16, (2, 2, ROW)),  # These are the last even and odd row of each plane, resampled across.
)

# An axis holds the plane's length, the window's Q24 centre, the Q24 pitch and the number of samples.
Axis: TypeAlias = tuple[int, int, int, int]


@kernel
def resample(work: Scratch, planes: Planes, channel: int, across: Axis, down: Axis, bits: int, samples: Array) -> None:
    """Fill `samples` with a plane of Y or, given U, with one each of U and V. They have at most 7 fraction bits."""
    count = across[3]
    for i in range(count):
        work.row.offsets[i], work.row.fractions_q8[i] = locate_sample(across, i)
    plan = plan_rows(work.row, planes, channel, count)
    even = odd = -1
    for j in range(down[3]):
        above, fraction_q8 = locate_sample(down, j)
        ahead = locate_sample(down, j + ROWS_AHEAD)[0] - above if plan.step > 1 else 0
        for row in range(above, above + 2):
            if row != (odd if row & 1 else even):
                resample_row(work.row, planes, plan, row, ahead, work.rows_q8[row & 1])
                even, odd = (even, row) if row & 1 else (row, odd)
        odd_share_q8 = 256 - fraction_q8 if above & 1 else fraction_q8
        _blend_rows(work.rows_q8[0, 0], work.rows_q8[1, 0], odd_share_q8, count, bits, samples[0, np.uint64(j)])
        if channel != Y:
            _blend_rows(work.rows_q8[0, 1], work.rows_q8[1, 1], odd_share_q8, count, bits, samples[1, np.uint64(j)])


@kernel
def resample_chroma(work: Scratch, planes: Planes, across: Axis, down: Axis, bits: int, samples: Array) -> None:
    """Fill `samples` with U and V, given the luma's axes. Each has half as many samples each way."""
    across = planes.chroma_width, across[1] >> 1, across[2], across[3] >> 1
    down = planes.chroma_height, down[1] >> 1, down[2], down[3] >> 1
    if planes.chroma_height:
        resample(work, planes, U, across, down, bits, samples)
        return
    for plane in range(2):
        for j in range(down[3]):
            for i in range(0, across[3], LANES):
                store(samples[plane, j], i, zeros(np.int16) + (NEUTRAL_CHROMA << bits))


@kernel
def locate_sample(axis: Axis, sample: int) -> tuple[int, int]:
    """The pixel before a sample, which is never the last, and the Q8 distance from it."""
    length, centre_q24, pitch_q24, count = axis
    position_q8 = shift_round(2 * centre_q24 + (2 * sample - count + 1) * pitch_q24 - (1 << 24), 17)
    position_q8 = clamp(position_q8, 0, (length - 1) << 8)
    pixel = min(position_q8 >> 8, length - 2)
    return pixel, position_q8 - (pixel << 8)


@kernel
def _blend_rows(even_q8: Array, odd_q8: Array, odd_share_q8: int, count: int, bits: int, samples: Array) -> None:
    """Shares that are known to fit 16 bits let NEON widen as it multiplies."""
    of_odd_q8, of_even_q8 = np.uint16(odd_share_q8), np.uint16(256 - odd_share_q8)
    for i in range(0, count, LANES):
        even, odd = convert(load(even_q8, i), np.uint32), convert(load(odd_q8, i), np.uint32)
        store(samples, i, shift_round_up(even * of_even_q8 + odd * of_odd_q8, 16 - bits))
