"""The template: a weight, or tap, for each channel of each of the target's cells. Here it is applied."""

import numpy as np

from edge_tracker.core.arithmetic import bit_length, shift_round
from edge_tracker.core.fused.cells import middle_row
from edge_tracker.core.fused.grid import CHANNELS, MOST_TAPS, POSITIONS, Grid
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, add_products, all_bits, convert, load, no_sums, store, total, zeros
from edge_tracker.core.records import Array, Scratch, record_type

LARGEST_TAP_Q20 = 1 << 20
TAP_BITS = 14
TAP_SUM_BITS = 20  # with 10 bits of feature, and one spare for rounding, a sum of products fits 31
BATCH = 6  # positions worked out in one pass over the taps

RESPONSE = np.int32, POSITIONS * POSITIONS
NARROWED = record_type(values=(np.int16, MOST_TAPS), dropped_bits=np.int64)


@kernel
def narrow(narrowed: Scratch, values: Array, count: int) -> None:
    """Round whole lanes of values under 2**30 to 16 bits, so that their sizes sum to about 2**20 at most."""
    sizes, bits_used = zeros(np.int64), zeros(np.int32)
    for i in range(0, count, LANES):
        size = max(load(values, i), load(values, i) * -1)
        sizes, bits_used = sizes + convert(size, np.int64), bits_used | size
    bits = max(bit_length(total(sizes)) - TAP_SUM_BITS, bit_length(all_bits(bits_used)) - TAP_BITS, 1)
    for i in range(0, count, LANES):
        store(narrowed.values, i, shift_round(load(values, i), bits))
    narrowed.dropped_bits = bits


@kernel
def respond(taps: Scratch, window: Scratch, grid: Grid, response_q16: Array) -> None:
    """The narrowed template's score at each position in a window."""
    features, length, pitch = window.features_q10, grid[0] * CHANNELS, window.columns * CHANNELS
    for y in range(POSITIONS):
        for batch in range(0, POSITIONS, BATCH):
            x = min(batch, POSITIONS - BATCH)
            a = b = c = d = e = f = no_sums()
            for row in range(grid[1]):
                for i in range(0, length, CHANNELS):
                    tap, at = load(taps.values, row * length + i), (y + row) * pitch + x * CHANNELS + i
                    a = add_products(a, tap, load(features, at))
                    b = add_products(b, tap, load(features, at + CHANNELS))
                    c = add_products(c, tap, load(features, at + 2 * CHANNELS))
                    d = add_products(d, tap, load(features, at + 3 * CHANNELS))
                    e = add_products(e, tap, load(features, at + 4 * CHANNELS))
                    f = add_products(f, tap, load(features, at + 5 * CHANNELS))
            for i, score in enumerate((total(a), total(b), total(c), total(d), total(e), total(f))):
                response_q16[y * POSITIONS + x + i] = shift_round(score << taps.dropped_bits, 14)


@kernel
def score_q16(taps: Scratch, cells: Scratch, grid: Grid) -> int:
    """The narrowed template's score in the middle of some cells."""
    return shift_round(dot(taps, cells, grid, middle_row(cells, grid, 0)) << taps.dropped_bits, 14)


@kernel
def dot(taps: Scratch, cells: Scratch, grid: Grid, first: int) -> int:
    """Of narrowed taps and the features under them, which begin at `first`."""
    result, length = 0, grid[0] * CHANNELS
    for row in range(grid[1]):
        sums = no_sums()  # Each row has its own, so that the processor need not wait for the row before.
        for i in range(0, length, CHANNELS):
            features_q10 = load(cells.features_q10, first + row * cells.columns * CHANNELS + i)
            sums = add_products(sums, load(taps.values, row * length + i), features_q10)
        result += total(sums)
    return result
