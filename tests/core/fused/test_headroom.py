"""No accumulator of `fused` overflows: by inequality, and by trial against the reference at the largest input."""

import numpy as np
import pytest

from edge_tracker import Frame, Tracker
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.bins import BINS
from edge_tracker.core.fused import cells, descent, gradients, grid, learning, model, template
from edge_tracker.core.records import new_record
from edge_tracker.frame import LARGEST_SIDE
from edge_tracker.validation.stages import STAGE_BOUNDS, stage_errors

GRIDS = [grid.grid_of(columns) for columns in range(grid.NARROWEST, grid.WIDEST + 1)]
FEATURE = cells.LARGEST_FEATURE_Q10
LUMA = 255 << cells.LUMA_BITS
TENT = 2 * (1 + 3 + 5 + 7)
TAP_SUM = 2**template.TAP_SUM_BITS + grid.MOST_TAPS / 2
POSITIONS = grid.POSITIONS**2
RIDGE_Q8 = descent.RIDGE_Q8 + descent.RIDGE_RISE_Q8 * descent.RIDGE_REACH_Q8 / 2**8
SLOPE_Q20 = POSITIONS * ONE_Q16 * FEATURE / 2**6 + RIDGE_Q8 * template.LARGEST_TAP_Q20 / 2**8
RESPONSE_Q16 = grid.MOST_TAPS * template.LARGEST_TAP_Q20 * FEATURE / 2**14
PROFILE_Q10 = (2 / 3 * 2 * grid.WIDEST + 1) * 2**10
PADDING = model.MODEL["padding_q16"].high / ONE_Q16
FEATURE_SQUARES = grid.MOST_TAPS * (FEATURE << 4) ** 2

LARGEST_AND_BITS = {
    "a sample, resampled both ways": (255 * 2**16 + 2**15, 32),
    "four chroma samples": (4 * 255 << cells.CHROMA_BITS, 16),
    "votes pooled down": (LUMA * TENT, 16),
    "diagonal votes, pooled and scaled": (LUMA * TENT**2 * gradients.ROOT_TWO_Q9, 32),
    "a neighbourhood's energy": (16 * LUMA * TENT**2 * np.sqrt(2), 32),
    "votes times their gain, which is rounded up": (4 * 2**29 + 4 * LUMA * TENT**2 * np.sqrt(2), 32),
    "a channel's sum over a window": (grid.MOST_CELLS * FEATURE << 4, 31),
    "narrowed taps times features": (TAP_SUM * FEATURE, 31),
    "a response": (RESPONSE_Q16, 31),
    "the climb's moment": (25 * 2 * RESPONSE_Q16 * ONE_Q15**2 / 2**22 * ONE_Q16, 63),
    "a slope, which is then narrowed": (SLOPE_Q20, 30),
    "the step's numerator": (TAP_SUM * 2**template.TAP_BITS * 2**24, 63),
    "the step's denominator": (POSITIONS * (TAP_SUM * FEATURE / 2**6) ** 2 + TAP_SUM * 2**14 * RIDGE_Q8, 63),
    "the step": (2**32 / descent.RIDGE_Q8, 31),
    "a column of weights under the profile": (PROFILE_Q10, 15),
    "a row of those columns": (PROFILE_Q10**2, 31),
    "the mean weight of a histogram": ((2**18 + BINS / 2) * 2**12, 31),
    "two sets of features' product, before its division": (FEATURE_SQUARES * 2**24, 63),
    "the features' length, before its root": (FEATURE_SQUARES / 2**8, 32),
    "the mean features' change times its rate": (2 * (FEATURE << 4) * learning.MEAN_FEATURES_RATE_Q15, 31),
    "a shift times a size": (grid.REACH * ONE_Q16 * LARGEST_SIDE * ONE_Q16 * PADDING, 63),
}


@pytest.mark.parametrize("name", LARGEST_AND_BITS)
def test_the_largest_value_fits(name):
    largest, bits = LARGEST_AND_BITS[name]
    assert largest < 2**bits


def test_every_grid_fits_the_buffers():
    assert max(columns * rows for columns, rows in GRIDS) == grid.MOST_TARGET_CELLS
    assert max((columns + 2 * grid.REACH) * (rows + 2 * grid.REACH) for columns, rows in GRIDS) == grid.MOST_CELLS
    assert max(map(max, GRIDS)) == grid.WIDEST


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_taps_on_the_largest_features(sign):
    taps, window = new_record(template.NARROWED), new_record(cells.CELLS, columns=34, rows=22, features_q10=FEATURE)
    template.narrow(taps, np.full(grid.MOST_TAPS, sign * template.LARGEST_TAP_Q20, np.int32), grid.MOST_TAPS)
    response_q16 = np.zeros(POSITIONS, np.int32)
    template.respond(taps, window, (18, 6), response_q16)
    assert (response_q16 == sign * RESPONSE_Q16).all()


ROWS, COLUMNS = np.mgrid[:240, :320]
HARSHEST = {
    "bars": COLUMNS // 2 % 2,
    "diagonal bars": (ROWS + COLUMNS) // 2 % 2,
    "one bright cell": (ROWS // 4 == 30) & (COLUMNS // 4 == 40),
    "noise": np.random.default_rng(1).integers(0, 2, ROWS.shape),
    "white": ROWS >= 0,
}


@pytest.mark.parametrize("pattern", HARSHEST)
@pytest.mark.parametrize("box", [(140, 100, 40, 40), (120, 110, 80, 20), (160, 120, 2, 2)], ids=str)
def test_full_contrast_in_every_plane_keeps_each_stage_with_its_twin(pattern, box):
    luma = (255 * HARSHEST[pattern]).astype(np.uint8)
    frame, tracker = Frame.from_i420(np.vstack([luma, luma[:120]]), 320, 240), Tracker("fused")
    tracker.init(frame, box)
    worst = {stage: abs(errors).max() for stage, errors in stage_errors(tracker, frame).items()}
    assert {"features", "template response", "template update"} <= worst.keys()
    assert {stage: error for stage, error in worst.items() if error > STAGE_BOUNDS["fused"][stage].worst} == {}
