"""How the model is first made, and how it keeps up with the target."""

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, divide_round, ramp_q16, times
from edge_tracker.core.fused import mean_features
from edge_tracker.core.fused.colour import learn_colours
from edge_tracker.core.fused.descent import descend, settle
from edge_tracker.core.fused.grid import CHANNELS, columns_for, grid_of
from edge_tracker.core.fused.locating import Sighting, is_large
from edge_tracker.core.fused.looking import look, observe_patch, prepare
from edge_tracker.core.fused.model import CUES, PEAK
from edge_tracker.core.fused.sizing import probe_growth_q16, resize
from edge_tracker.core.fused.template import respond
from edge_tracker.core.jit import inlined
from edge_tracker.core.records import Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.target import COUNTER_MASK, TRACKING, place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import FIRST_STEPS, PADDED_SIDE, REACH

FIRST_PEAK_Q16 = fixed(tuning.FIRST_PEAK, 16)
TEMPLATE_RATE_Q15 = fixed(tuning.TEMPLATE_RATE, 15)
COLOUR_RATE_Q15 = fixed(tuning.COLOUR_RATE, 15)
SURROUND_RATE_Q15 = fixed(tuning.SURROUND_RATE, 15)
MEAN_FEATURES_RATE_Q15 = fixed(tuning.MEAN_FEATURES_RATE, 15)
USUAL_RATE_Q15 = fixed(tuning.USUAL_RATE, 15)
PACE_Q16 = fixed(tuning.PACE_FROM, 16), fixed(tuning.PACE_SPAN, 16)
DOUBTFUL_PACE_Q16 = fixed(tuning.DOUBTFUL_PACE, 16)
TEACHING_SHARE_Q16 = fixed(tuning.TEACHING_SHARE, 16)


def learn_first(state: Struct, scratch: Scratch, tables: Tables, planes: Planes) -> None:
    """Make the filter's model, from a state that has only the target's place."""
    model, view, place = state.model, scratch.near, place_of(state.target)
    model.columns, model.first_sides_q16 = columns_for(place[2], place[3]), place[2:]
    model.padding_q16 = max((PADDED_SIDE << 32) // max(place[2:]), ONE_Q16)
    grid = grid_of(model.columns)
    prepare(model, scratch)
    look(view, model, scratch, tables, planes, place, 0)
    for _ in range(FIRST_STEPS):
        descend(scratch.descent, tables, model, view, grid, ONE_Q15)
        prepare(model, scratch)
        respond(scratch.taps, view.window, grid, view.structure_q16)
    learn_colours(scratch.colour, model.colours, view, grid, ONE_Q15, ONE_Q15)
    model.slow_q20 = model.template_q20
    taps = grid[0] * grid[1] * CHANNELS
    model.mean_features_q14[:taps] = view.features_q14[:taps]
    mean_features.keep_colours(model.last_colours_q14, view.features_q14, grid)
    look(view, model, scratch, tables, planes, place, ONE_Q16)
    model.usual_q16 = view.cues_q16
    model.usual_q16[PEAK] = times(view.cues_q16[PEAK], FIRST_PEAK_Q16)


@inlined
def update_model(
    state: Struct, scratch: Scratch, tables: Tables, planes: Planes, peak: Place, sighting: Sighting
) -> None:
    """Learn from the near view. At rest only noise would be learnt, so the size and the model then stay."""
    model, view, grid = state.model, scratch.near, grid_of(state.model.columns)
    sure_q16 = ramp_q16(sighting.confidence_q16, *PACE_Q16) if state.target.state == TRACKING else 0
    pace_q16 = max(sure_q16, DOUBTFUL_PACE_Q16)
    model.frames = (model.frames + 1) & COUNTER_MASK
    usual_rate_q15 = times(max(USUAL_RATE_Q15, divide_round(ONE_Q15, model.frames + 1)), pace_q16)
    for cue in range(CUES):
        model.usual_q16[cue] = blend(model.usual_q16[cue], view.cues_q16[cue], usual_rate_q15)
    mean_features.keep_colours(model.last_colours_q14, view.features_q14, grid)
    is_trusted = state.target.state == TRACKING or state.course.frames > 0  # What is in doubt may be a cover.
    if sighting.rests or not (is_trusted or state.doubt.has_faded):
        return
    # The probes take the frames in which a calm tracker does not ask the network.
    probed_q16 = 0 if model.frames & 1 else probe_growth_q16(model, scratch, planes, peak)
    resize(state, tables, planes, sighting, probed_q16)
    if not is_trusted:
        return
    _correct_view(state, scratch, planes, sighting.place)
    descend(scratch.descent, tables, model, view, grid, times(TEMPLATE_RATE_Q15, pace_q16))
    settle(model, grid)
    inside_q15, outside_q15 = times(COLOUR_RATE_Q15, pace_q16), times(SURROUND_RATE_Q15, pace_q16)
    learn_colours(scratch.colour, model.colours, view, grid, inside_q15, outside_q15)
    mean_features.update(model.mean_features_q14, view.features_q14, grid, times(MEAN_FEATURES_RATE_Q15, pace_q16))


@inlined
def _correct_view(state: Struct, scratch: Scratch, planes: Planes, place: Place) -> None:
    """Move the near view's peak towards the corrected place, so that the filter learns from the network."""
    model, view, correction_q16 = state.model, scratch.near, state.answer.correction_q16
    share_q16 = TEACHING_SHARE_Q16
    if is_large(correction_q16):
        share_q16 = ONE_Q16
        observe_patch(view, model, scratch, planes, place)
    for axis in range(2):
        cells_q16 = divide_round(correction_q16[axis] * share_q16 * grid_of(model.columns)[axis], model.padding_q16)
        view.peak_q16[axis] = clamp(view.peak_q16[axis] + cells_q16, -REACH << 16, REACH << 16)
