"""One look of the filter: the best place in a window, and the confidence that the target is there."""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, times
from edge_tracker.core.fused.cells import CELL_WORK, CELLS, observe, take_off_mean
from edge_tracker.core.fused.colour import COLOUR_WORK, WEIGHTS, fill_profiles, similarity_q16, smooth, weigh
from edge_tracker.core.fused.descent import DESCENT_WORK
from edge_tracker.core.fused.grid import CHANNELS, MOST_TAPS, POSITIONS, grid_of
from edge_tracker.core.fused.mean_features import extract, likeness_q16
from edge_tracker.core.fused.model import COLOUR, CUES, HIGHEST_CUE_Q16, LIKENESS, PEAK, padded
from edge_tracker.core.fused.network import NETWORK_WORK
from edge_tracker.core.fused.peak import climb_q16, highest, runner_up
from edge_tracker.core.fused.rings import RING_WORK
from edge_tracker.core.fused.template import NARROWED, RESPONSE, narrow, respond
from edge_tracker.core.jit import kernel
from edge_tracker.core.presence import RULES
from edge_tracker.core.records import Model, Place, Scratch, Tables, fixed, record_type
from edge_tracker.core.search import SCAN
from edge_tracker.core.target import moved
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import PATCH_MARGIN, REACH

COLOUR_SHARE_Q15 = fixed(tuning.COLOUR_SHARE, 15)

# The peak's cue is the template's score, less some of the best score elsewhere, plus some of the colours' contrast.
RIVAL_WEIGHT_Q16 = fixed(tuning.RIVAL_WEIGHT, 16)
CONTRAST_WEIGHT_Q16 = fixed(tuning.CONTRAST_WEIGHT, 16)
BLURRED_CONTRAST_WEIGHT_Q16 = fixed(tuning.BLURRED_CONTRAST_WEIGHT, 16)

TYPICAL_PEAK_Q16 = fixed(tuning.TYPICAL_PEAK, 16)
TYPICAL_SHARE_Q15 = fixed(tuning.TYPICAL_SHARE, 15)
LEAST_RHO_Q16 = fixed(tuning.LEAST_RHO, 16)
LEAST_LIKENESS_Q16 = fixed(tuning.LEAST_LIKENESS, 16)
MOST_RATIO_Q16 = fixed(tuning.MOST_RATIO, 16)
RHO_SHARE_Q15 = fixed(tuning.RHO_SHARE, 15)
LIKENESS_SHARE_Q15 = fixed(tuning.LIKENESS_SHARE, 15)
LIKENESS_DISCOUNT_Q16 = fixed(tuning.LIKENESS_DISCOUNT, 16)

VIEW = record_type(
    window=CELLS,
    patch=CELLS,  # These cells are centred on the place that was found.
    weights_q12=WEIGHTS,
    structure_q16=RESPONSE,
    colour_q16=RESPONSE,
    fused_q16=RESPONSE,
    features_q14=(np.int16, MOST_TAPS),
    peak_q16=(np.int64, 2),
    top_q16=np.int64,  # This is the template's response at the peak.
    rival=np.int64,  # This is the position of its highest response elsewhere.
    cues_q16=(np.int64, CUES),
)
SCRATCH = record_type(
    near=VIEW,
    far=VIEW,
    probe=CELLS,
    scores_q16=(np.int64, 2),  # These are the size probes' scores.
    taps=NARROWED,
    cells=CELL_WORK,
    colour=COLOUR_WORK,
    network=NETWORK_WORK,
    rings_q3=RING_WORK,
    descent=DESCENT_WORK,
    scan=SCAN,
    speed_q16=np.int64,  # boxes a frame, at most 1
    is_colour_blind=np.int64,  # The colour model does not fit this frame's light.
    side=np.int64,  # The network sees this side of the frame's windows.
    rules=RULES,
)

Match: TypeAlias = tuple[Place, int]  # The place has a Q16 confidence, which can pass 1.


@kernel
def prepare(model: Model, scratch: Scratch) -> None:
    """What all of a frame's looks share."""
    grid = grid_of(model.columns)
    narrow(scratch.taps, model.template_q20, grid[0] * grid[1] * CHANNELS)
    fill_profiles(scratch.colour, grid, model.padding_q16)


@kernel
def look(
    view: Scratch, model: Model, scratch: Scratch, tables: Tables, planes: Planes, place: Place, edge_penalty_q16: int
) -> Match:
    """The response is cut by the edge penalty at the end of the reach, and by less nearer in."""
    grid, covered = grid_of(model.columns), padded(model, place)
    observe(view.window, scratch.cells, planes, covered, grid, REACH)
    take_off_mean(view.window.features_q10, view.window.columns * view.window.rows)
    respond(scratch.taps, view.window, grid, view.structure_q16)
    mean_weight_q16 = weigh(model.colours, view.window, view.weights_q12)
    smooth(scratch.colour, view.weights_q12, grid, view.colour_q16)
    best = fuse(view, edge_penalty_q16)
    view.peak_q16[0], view.peak_q16[1] = climb_q16(tables, view.fused_q16, best)
    view.top_q16, view.rival = view.structure_q16[best], runner_up(view.structure_q16, best)
    rival_q16 = max(view.structure_q16[view.rival], 0)

    found = shifted(model, place, view.peak_q16[0], view.peak_q16[1], planes)
    observe_patch(view, model, scratch, planes, found)
    contrast_q16 = view.colour_q16[best] - mean_weight_q16
    contrast_weight_q16 = CONTRAST_WEIGHT_Q16 + times(scratch.speed_q16, BLURRED_CONTRAST_WEIGHT_Q16)
    peak_q16 = view.top_q16 - times(rival_q16, RIVAL_WEIGHT_Q16) + times(contrast_q16, contrast_weight_q16)
    view.cues_q16[PEAK] = clamp(peak_q16, 0, HIGHEST_CUE_Q16)
    view.cues_q16[COLOUR] = similarity_q16(scratch.colour, tables, model.colours, view.patch, grid)
    view.cues_q16[LIKENESS] = max(likeness_q16(tables, view.features_q14, model.mean_features_q14, grid), 0)
    return found, confidence_q16(view, model)


@kernel
def shifted(model: Model, place: Place, right_q16: int, down_q16: int, planes: Planes) -> Place:
    """The place this many cells away."""
    grid, covered = grid_of(model.columns), padded(model, place)
    right_q32, down_q32 = right_q16 * covered[2], down_q16 * covered[3]
    return moved(place, divide_round(right_q32, grid[0] << 16), divide_round(down_q32, grid[1] << 16), planes)


@kernel
def observe_patch(view: Scratch, model: Model, scratch: Scratch, planes: Planes, place: Place) -> None:
    grid = grid_of(model.columns)
    observe(view.patch, scratch.cells, planes, padded(model, place), grid, PATCH_MARGIN)
    extract(view.features_q14, view.patch, grid)


@kernel
def fuse(view: Scratch, edge_penalty_q16: int) -> int:
    """Mix the two responses. Returns the highest position."""
    for j in range(POSITIONS):
        for i in range(POSITIONS):
            at, distance_squared = j * POSITIONS + i, (i - REACH) ** 2 + (j - REACH) ** 2
            mixed_q16 = blend(view.structure_q16[at], view.colour_q16[at], COLOUR_SHARE_Q15)
            view.fused_q16[at] = times(mixed_q16, max(ONE_Q16 - edge_penalty_q16 * distance_squared // REACH**2, 0))
    return highest(view.fused_q16)


@kernel
def confidence_q16(view: Scratch, model: Model) -> int:
    """A mix of the cues, each as a share of its usual value.

    If the features match their running mean closely, that is enough, even when the colours have changed.
    """
    cues_q16, usual_q16 = view.cues_q16, model.usual_q16
    peak_q16 = _ratio_q16(cues_q16[PEAK], blend(usual_q16[PEAK], TYPICAL_PEAK_Q16, TYPICAL_SHARE_Q15))
    colour_q16 = _ratio_q16(cues_q16[COLOUR], max(usual_q16[COLOUR], LEAST_RHO_Q16))
    alike_q16 = _ratio_q16(cues_q16[LIKENESS], max(usual_q16[LIKENESS], LEAST_LIKENESS_Q16))
    mixed_q16 = blend(blend(peak_q16, colour_q16, RHO_SHARE_Q15), alike_q16, LIKENESS_SHARE_Q15)
    return max(mixed_q16, alike_q16 - LIKENESS_DISCOUNT_Q16)


@kernel
def _ratio_q16(cue_q16: int, usual_q16: int) -> int:
    return min(divide_round(cue_q16 << 16, usual_q16), MOST_RATIO_Q16)
