"""Gradients, quantised to 8 directions, pooled into cells and divided by the energy around each.

A gradient is split between the axis and the diagonal on either side of it. That takes no table and no root, so it
runs in 16-bit lanes, and a small change of the image never makes a vote jump.
"""

import numpy as np

from edge_tracker.core.arithmetic import shift_round_up
from edge_tracker.core.fused.grid import MOST_CELLS, MOST_SIDE
from edge_tracker.core.fused.rows import ROW
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, Lanes, convert, load, load_apart, store, zeros
from edge_tracker.core.records import Array, Scratch, fixed, record_type
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import CELL

DIRECTIONS = 8
BORDER = 3  # samples that are needed beyond the cells, on each side
ROOT_TWO_Q9 = fixed(2**0.5, 9)
NOISE_FLOOR_Q13 = fixed(tuning.NOISE_FLOOR, 13)
STRONGEST_Q10 = fixed(tuning.STRONGEST, 10)
EDGE_WEIGHT_Q10 = fixed(tuning.EDGE_WEIGHT, 10)
UNSIGNED, EDGE = DIRECTIONS, DIRECTIONS + DIRECTIONS // 2  # the first channels of their kinds

GRADIENT_WORK = record_type(
    votes_q3=(np.uint16, (DIRECTIONS, CELL * LANES)),
    carried_q8=(np.uint16, (DIRECTIONS, ROW)),
    pooled_down_q8=(np.uint16, (DIRECTIONS, ROW)),
    pooled_q13=(np.uint32, (DIRECTIONS, MOST_CELLS + LANES)),
    energy_q13=(np.uint32, MOST_CELLS + LANES + 2),  # from entry 1 on
    smoothed_q15=(np.uint32, MOST_CELLS + 2 * MOST_SIDE + LANES),  # with a row more above and below
    gain_q16=(np.uint32, MOST_CELLS + LANES),
)


@kernel
def pool(work: Scratch, luma_q3: Array, columns: int, rows: int) -> None:
    """Each direction's mean over a cell, under a tent two cells wide.

    The tent's weights sum to 32 each way, so 255 in Q3 fits 16 bits after the first pass and 21 after the second.
    """
    for band in range(rows + 1):
        for i in range(0, CELL * columns + CELL, LANES):
            for row in range(CELL):
                _vote(luma_q3, CELL * band + row + 1, i, work.votes_q3, row * LANES)
            for direction in range(DIRECTIONS):
                votes_q3, carried_q8 = work.votes_q3[direction], work.carried_q8[direction]
                a, b = load(votes_q3, 0), load(votes_q3, LANES)
                c, d = load(votes_q3, 2 * LANES), load(votes_q3, 3 * LANES)
                store(work.pooled_down_q8[direction], i, load(carried_q8, i) + _ramp(d, c, b, a))
                store(carried_q8, i, _ramp(a, b, c, d))
        for direction in range(DIRECTIONS if band else 0):
            for i in range(0, columns, LANES):
                pooled_q13 = _pool_across(work.pooled_down_q8[direction], CELL * i)
                if direction & 1:
                    pooled_q13 = shift_round_up(pooled_q13 * ROOT_TWO_Q9, 9)
                store(work.pooled_q13[direction], (band - 1) * columns + i, pooled_q13)


@kernel
def normalise(work: Scratch, columns: int, rows: int, channels_q10: Array, pitch: int) -> None:
    """Fill the gradient channels, which lie `pitch` apart.

    A cell is a quarter of its neighbourhood, so its votes times their gain stay below 2**32.
    """
    _fill_gains(work, columns, rows)
    for i in range(0, columns * rows, LANES):
        gain_q16, strength_q10 = load(work.gain_q16, i), zeros(np.uint32)
        for axis in range(DIRECTIONS // 2):
            forward, backward = load(work.pooled_q13[axis], i) * gain_q16, load(work.pooled_q13[axis + 4], i) * gain_q16
            store(channels_q10, axis * pitch + i, _capped_q10(forward))
            store(channels_q10, (axis + 4) * pitch + i, _capped_q10(backward))
            store(channels_q10, (UNSIGNED + axis) * pitch + i, _capped_q10(forward + backward))
            strength_q10 += _capped_q10(forward) + _capped_q10(backward)
        store(channels_q10, EDGE * pitch + i, shift_round_up(strength_q10 * EDGE_WEIGHT_Q10, 10))


@kernel
def _vote(luma_q3: Array, row: int, column: int, votes_q3: Array, at: int) -> None:
    """Directions turn from rightwards to downwards. Diagonal votes are still to be scaled by √2."""
    right = load(luma_q3[row], column + 2) - load(luma_q3[row], column)
    down = load(luma_q3[row + 1], column + 1) - load(luma_q3[row - 1], column + 1)
    left, up = right * -1, down * -1
    sideways, upright = max(right, left), max(down, up)
    store(votes_q3[0], at, max(right - upright, 0))
    store(votes_q3[1], at, max(min(right, down), 0))
    store(votes_q3[2], at, max(down - sideways, 0))
    store(votes_q3[3], at, max(min(left, down), 0))
    store(votes_q3[4], at, max(left - upright, 0))
    store(votes_q3[5], at, max(min(left, up), 0))
    store(votes_q3[6], at, max(up - sideways, 0))
    store(votes_q3[7], at, max(min(right, up), 0))


@kernel
def _ramp(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """One side of the tent."""
    return a + b * 3 + c * 5 + d * 7


@kernel
def _pool_across(row_q8: Array, first: int) -> Lanes:
    a, b, c, d = load_apart(row_q8, first, CELL)
    e, f, g, h = load_apart(row_q8, first + CELL, CELL)
    return _ramp(_wide_sum(a, h), _wide_sum(b, g), _wide_sum(c, f), _wide_sum(d, e))


@kernel
def _wide_sum(first: Lanes, second: Lanes) -> Lanes:
    return convert(first, np.uint32) + convert(second, np.uint32)


@kernel
def _fill_gains(work: Scratch, columns: int, rows: int) -> None:
    """One over the energy of each cell's neighbourhood, under a 1-2-1 kernel. The outermost cells repeat."""
    energy, smoothed_q15 = work.energy_q13, work.smoothed_q15
    for i in range(0, columns * rows, LANES):
        energy_q13 = zeros(np.uint32)
        for direction in range(DIRECTIONS):
            energy_q13 += load(work.pooled_q13[direction], i)
        store(energy, i + 1, energy_q13)
    for row in range(rows + 2):
        source, first = min(max(row - 1, 0), rows - 1) * columns + 1, row * columns
        for i in range(0, columns, LANES):
            at = source + i
            store(smoothed_q15, first + i, load(energy, at - 1) + load(energy, at) * 2 + load(energy, at + 1))
        smoothed_q15[first] = 3 * energy[source] + energy[source + 1]
        smoothed_q15[first + columns - 1] = energy[source + columns - 2] + 3 * energy[source + columns - 1]
    for i in range(0, columns * rows, LANES):
        near_q17 = load(smoothed_q15, i) + load(smoothed_q15, i + columns) * 2 + load(smoothed_q15, i + 2 * columns)
        store(work.gain_q16, i, shift_round_up(near_q17, 4) + NOISE_FLOOR_Q13)
    for i in range(columns * rows):
        work.gain_q16[i] = np.uint32((1 << 29) + (work.gain_q16[i] >> 1)) // work.gain_q16[i]


@kernel
def _capped_q10(share_q29: Lanes) -> Lanes:
    return min(shift_round_up(share_q29, 19), STRONGEST_Q10)
