"""Scale space for `fused`: whether the blob of colour weights under the box is wider or taller than the box."""

import numpy as np

from edge_tracker.core.arithmetic import divide_round, shift_round, times
from edge_tracker.core.fused.cells import HALF_ROW
from edge_tracker.core.fused.grid import Grid, bell_q15
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, add_products, convert, load, no_sums, store, total, zeros
from edge_tracker.core.records import Record, fixed, record_type
from edge_tracker.core.tables import SIGMA, VARIANCE_RATIO

# Sigmas from the box's centre to its edge
NARROW_Q16, WIDE_Q16 = fixed(VARIANCE_RATIO**0.5 / SIGMA, 16), fixed(VARIANCE_RATIO**-0.5 / SIGMA, 16)

BLOB_WORK = record_type(
    bell_q12=(np.int16, (2, HALF_ROW)),
    spread_q10=(np.int32, (2, HALF_ROW)),  # squared distances, in sigmas
    line_sums_q24=(np.int32, (2, HALF_ROW)),
)


@kernel
def blob_slopes_q16(work: Record, tables: Record, view: Record, grid: Grid, padding_q16: int) -> tuple[int, int]:
    """How the weights' difference-of-Gaussians response at the peak changes with log width and log height."""
    narrow = _gaussian_slopes_q16(work, tables, view, grid, times(padding_q16, NARROW_Q16))
    wide = _gaussian_slopes_q16(work, tables, view, grid, times(padding_q16, WIDE_Q16))
    return narrow[0] - wide[0], narrow[1] - wide[1]


@kernel
def _gaussian_slopes_q16(work: Record, tables: Record, view: Record, grid: Grid, sigmas_q16: int) -> tuple[int, int]:
    """The slope of a Gaussian mean is the covariance, under that Gaussian, of the weight and the squared distance.

    A bell sums to less than 2**18, so a line's sum fits 30 bits.
    """
    width, height = 2 * view.window.columns, 2 * view.window.rows
    for axis in range(2):
        samples, pitch_q16 = (width, height)[axis], divide_round(sigmas_q16, grid[axis])
        for i in range(samples):
            offset_q16 = times(((2 * i + 1 - samples) << 15) - 2 * view.peak_q16[axis], pitch_q16)
            work.bell_q12[axis, i] = shift_round(bell_q15(tables, offset_q16), 3)
            work.spread_q10[axis, i] = shift_round(offset_q16 * offset_q16, 22)
    for i in range(0, width, LANES):
        columns_q24 = zeros(np.int32)
        for j in range(height):
            columns_q24 += convert(load(view.weights_q12[j], i), np.int32) * work.bell_q12[1, j]
        store(work.line_sums_q24[0], i, columns_q24)
    for j in range(height):
        row_q24 = no_sums()
        for i in range(0, width, LANES):
            row_q24 = add_products(row_q24, load(view.weights_q12[j], i), load(work.bell_q12[0], i))
        work.line_sums_q24[1, j] = total(row_q24)
    (across, mass_x), (down, mass_y) = _covariance(work, 0, width), _covariance(work, 1, height)
    return divide_round(across, mass_x * mass_y << 6), divide_round(down, mass_x * mass_y << 6)


@kernel
def _covariance(work: Record, axis: int, samples: int) -> tuple[int, int]:
    """In Q46 and not yet divided by the masses, and this axis's Q12 mass."""
    mass_q12 = spread_q22 = weight_q36 = product_q46 = 0
    for i in range(samples):
        bell_q12 = work.bell_q12[axis, i]
        mass_q12 += bell_q12
        spread_q22 += bell_q12 * work.spread_q10[axis, i]
        weight_q36 += bell_q12 * work.line_sums_q24[axis, i]
        product_q46 += bell_q12 * work.line_sums_q24[axis, i] * work.spread_q10[axis, i]
    return product_q46 - divide_round(weight_q36, mass_q12) * spread_q22, mass_q12
