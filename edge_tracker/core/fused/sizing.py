"""The box's width and height. The network knows where the target ends, and the filter sees small changes in scale."""

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, exp_q16, shift_round, times
from edge_tracker.core.fused.cells import observe
from edge_tracker.core.fused.grid import grid_of
from edge_tracker.core.fused.locating import Sighting
from edge_tracker.core.fused.model import log_ratio_q16, padded, resized
from edge_tracker.core.fused.template import score_q16
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Model, Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.target import place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import PATCH_MARGIN

# Growths are natural logarithms.
PROBE_STEP_Q16 = fixed(tuning.PROBE_STEP, 16)
SIZE_GAIN_Q16, DOUBT_SIZE_GAIN_Q16 = fixed(tuning.SIZE_GAIN, 16), fixed(tuning.DOUBT_SIZE_GAIN, 16)
SHAPE_GAIN_Q16, DOUBT_SHAPE_GAIN_Q16 = fixed(tuning.SHAPE_GAIN, 16), fixed(tuning.DOUBT_SHAPE_GAIN, 16)
SHAPE_PULL_Q16 = fixed(tuning.SHAPE_PULL, 16)


@inlined
def probe_growth_q16(model: Model, scratch: Scratch, planes: Planes, peak: Place) -> int:
    """The growth that the template prefers, from its scores on a smaller and a larger box than the peak's."""
    grid, scores_q16 = grid_of(model.columns), scratch.scores_q16
    x_q16, y_q16, width_q16, height_q16 = padded(model, peak)
    for probe in range(2):
        zoom_q16 = exp_q16(PROBE_STEP_Q16 if probe else -PROBE_STEP_Q16)
        place = x_q16, y_q16, times(width_q16, zoom_q16), times(height_q16, zoom_q16)
        observe(scratch.probe, scratch.cells, planes, place, grid, PATCH_MARGIN)
        scores_q16[probe] = score_q16(scratch.taps, scratch.probe, grid)
    same_q16 = score_q16(scratch.taps, scratch.near.patch, grid)
    return best_growth_q16(scores_q16[0], same_q16, scores_q16[1])


@kernel
def resize(state: Struct, tables: Tables, planes: Planes, sighting: Sighting, probed_q16: int) -> None:
    """Take a share of the network's size and shape and of the probes' size, each as far as it is trusted."""
    place, first_q16, trust_q16 = place_of(state.target), state.model.first_sides_q16, sighting.filter_trust_q16
    wider_q16 = log_ratio_q16(tables, sighting.network_place[2], place[2])
    taller_q16 = log_ratio_q16(tables, sighting.network_place[3], place[3])
    stretch_q16 = log_ratio_q16(tables, place[2], place[3]) - log_ratio_q16(tables, first_q16[0], first_q16[1])
    size_gain_q16 = blend(DOUBT_SIZE_GAIN_Q16, SIZE_GAIN_Q16, trust_q16 >> 1)
    shape_gain_q16 = blend(DOUBT_SHAPE_GAIN_Q16, SHAPE_GAIN_Q16, trust_q16 >> 1)
    size_q16 = times(shift_round(wider_q16 + taller_q16, 1), size_gain_q16)
    shape_q16 = times(shift_round(wider_q16 - taller_q16, 1), shape_gain_q16) - times(stretch_q16, SHAPE_PULL_Q16)
    size_q16 = times(size_q16, sighting.network_trust_q16) + times(probed_q16, trust_q16)
    shape_q16 = times(shape_q16, sighting.network_trust_q16)
    size_q16, shape_q16 = clamp(size_q16, -ONE_Q16, ONE_Q16), clamp(shape_q16, -ONE_Q16, ONE_Q16)
    place = resized(state.model, place, size_q16 + shape_q16, size_q16 - shape_q16, planes)
    state.target.sides_q16[0], state.target.sides_q16[1] = place[2], place[3]


@kernel
def best_growth_q16(less_q16: int, same_q16: int, more_q16: int) -> int:
    """The top of a parabola through three scores, within the probes."""
    rise_q16, bend_q16 = more_q16 - less_q16, 2 * same_q16 - less_q16 - more_q16
    return divide_round(rise_q16 * PROBE_STEP_Q16, max(2 * bend_q16, abs(rise_q16)))
