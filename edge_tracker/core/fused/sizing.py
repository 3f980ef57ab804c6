"""The box's width and height: from the template's score at nearby sizes and shapes, and from the blob's extent."""

from edge_tracker.core.arithmetic import clamp, divide_round, exp_q16, log2_q16, times
from edge_tracker.core.fused.blob import blob_slopes_q16
from edge_tracker.core.fused.cells import observe
from edge_tracker.core.fused.grid import grid_of
from edge_tracker.core.fused.looking import PATCH_MARGIN
from edge_tracker.core.fused.model import padded
from edge_tracker.core.fused.template import score_q16
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Record, fixed
from edge_tracker.core.target import place_of
from edge_tracker.frame import Planes

# Growths are natural logarithms.
PROBE_STEP_Q16 = fixed(0.04, 16)
SIZE_GAIN_Q16 = fixed(0.4, 16)
SHAPE_GAIN_Q16 = fixed(0.15, 16)
BLOB_GAIN_Q16 = fixed(0.12, 16)
DISTINCT_BLOB_Q16 = fixed(0.38, 16)  # more gain, by the square of the blob's contrast
ROOM_Q16 = fixed(0.025, 16)  # a box fits a little outside its blob's strongest scale
BLOB_LIMIT_Q16 = fixed(0.04, 16)
FIRST_FIT_Q16 = fixed(0.56, 16)  # how far the first box is trusted to have fitted its blob
SHAPE_PULL_Q16 = fixed(0.009, 16)  # back towards the first shape, for each doubling away from it
LEAST_SIDE_Q16 = 8 << 16  # unless it began smaller


@inlined
def probe_sizes(state: Record, scratch: Record, planes: Planes) -> None:
    """Score the template on the box made smaller, larger, taller and wider, at the same area for the last two."""
    grid = grid_of(state.model.columns)
    x_q16, y_q16, width_q16, height_q16 = padded(state.model, place_of(state.target))
    for probe in range(4):
        growth_q16 = PROBE_STEP_Q16 if probe & 1 else -PROBE_STEP_Q16
        wider_q16, taller_q16 = exp_q16(growth_q16), exp_q16(growth_q16 if probe < 2 else -growth_q16)
        place = x_q16, y_q16, times(width_q16, wider_q16), times(height_q16, taller_q16)
        observe(scratch.probe, scratch.cells, planes, place, grid, PATCH_MARGIN)
        scratch.scores_q16[probe] = score_q16(scratch.taps, scratch.probe, grid)


@kernel
def resize(state: Record, scratch: Record, tables: Record, planes: Planes, pace_q16: int) -> None:
    """From the probes' scores and the near view."""
    target, model = state.target, state.model
    sides_q16, first_q16, logs_q16 = target.sides_q16, model.first_sides_q16, tables.log2_q16
    same_q16, scores_q16 = score_q16(scratch.taps, scratch.near.patch, grid_of(model.columns)), scratch.scores_q16
    size_q16 = times(times(best_growth_q16(scores_q16[0], same_q16, scores_q16[1]), SIZE_GAIN_Q16), pace_q16)
    shape_q16 = times(times(best_growth_q16(scores_q16[2], same_q16, scores_q16[3]), SHAPE_GAIN_Q16), pace_q16)
    first_shape_q16 = log2_q16(first_q16[0], logs_q16) - log2_q16(first_q16[1], logs_q16)
    stretch_q16 = log2_q16(sides_q16[0], logs_q16) - log2_q16(sides_q16[1], logs_q16) - first_shape_q16
    shape_q16 -= times(stretch_q16, SHAPE_PULL_Q16)
    slopes_q16 = blob_slopes_q16(scratch.blob, tables, scratch.near, grid_of(model.columns), model.padding_q16)
    contrast_q16 = scratch.near.contrast_q16
    blob_gain_q16 = BLOB_GAIN_Q16 + times(times(contrast_q16, contrast_q16), DISTINCT_BLOB_Q16)
    for axis in range(2):
        fit_q16 = times(model.first_slopes_q16[axis], FIRST_FIT_Q16) - times(contrast_q16, ROOM_Q16)
        blob_q16 = clamp(times(slopes_q16[axis] - fit_q16, blob_gain_q16), -BLOB_LIMIT_Q16, BLOB_LIMIT_Q16)
        side_q16 = times(sides_q16[axis], exp_q16(size_q16 + (-shape_q16 if axis else shape_q16) + blob_q16))
        most_q16 = max((planes.height if axis else planes.width) << 16, sides_q16[axis])
        sides_q16[axis] = clamp(side_q16, min(LEAST_SIDE_Q16, first_q16[axis]), most_q16)


@kernel
def best_growth_q16(less_q16: int, same_q16: int, more_q16: int) -> int:
    """The top of a parabola through three scores, within the probes."""
    rise_q16, bend_q16 = more_q16 - less_q16, 2 * same_q16 - less_q16 - more_q16
    return divide_round(rise_q16 * PROBE_STEP_Q16, max(2 * bend_q16, abs(rise_q16)))
