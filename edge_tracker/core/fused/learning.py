"""How the model is first made, and how it keeps up with the target."""

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, divide_round, times
from edge_tracker.core.fused.blob import blob_slopes_q16
from edge_tracker.core.fused.colour import learn_colours
from edge_tracker.core.fused.descent import descend, settle
from edge_tracker.core.fused.grid import CHANNELS, columns_for, grid_of
from edge_tracker.core.fused.looking import look, prepare
from edge_tracker.core.fused.model import CUES, LEAST_SIDE, PEAK
from edge_tracker.core.fused.portrait import is_unchanged, retouch
from edge_tracker.core.fused.sizing import probe_sizes, resize
from edge_tracker.core.fused.template import respond
from edge_tracker.core.jit import inlined
from edge_tracker.core.lanes import load, store
from edge_tracker.core.records import Record, Workspace, fixed
from edge_tracker.core.target import COUNTER_MASK, TRACKING, place_of
from edge_tracker.frame import Planes

FIRST_STEPS = 20
FIRST_PEAK_Q16 = fixed(0.8, 16)  # later frames match the template less well than the one that it was made from
TEMPLATE_RATE_Q15 = fixed(0.12, 15)
COLOUR_RATE_Q15 = fixed(0.04, 15)
SURROUND_RATE_Q15 = fixed(0.06, 15)
PORTRAIT_RATE_Q15 = fixed(0.03, 15)
USUAL_RATE_Q15 = fixed(0.03, 15)
RAMP_LOW_Q16 = fixed(0.5, 16)  # learning gathers pace from this confidence on: less may be an occluder
RAMP_SPAN_Q16 = fixed(0.25, 16)
DOUBTFUL_PACE_Q16 = fixed(0.13, 16)  # the least pace, which is that while coasting
DOUBTFUL_SIZE_Q16 = fixed(0.4, 16)  # the pace of resizing while coasting
AT_REST_Q16 = fixed(0.025, 16)  # boxes a frame


def learn_first(work: Workspace, planes: Planes) -> None:
    """Make the model, from a state that has only the target's place."""
    state, scratch, tables, _ = work
    model, view, place = state.model, scratch.near, place_of(state.target)
    model.columns, model.first_sides_q16 = columns_for(place[2], place[3]), place[2:]
    model.padding_q16 = max((LEAST_SIDE << 32) // max(place[2:]), ONE_Q16)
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
    model.portrait_q14[:taps] = model.last_view_q14[:taps] = view.portrait_q14[:taps]
    look(view, model, scratch, tables, planes, place, ONE_Q16)
    model.first_slopes_q16 = blob_slopes_q16(scratch.blob, tables, view, grid, model.padding_q16)
    model.usual_q16 = view.cues_q16
    model.usual_q16[PEAK] = times(view.cues_q16[PEAK], FIRST_PEAK_Q16)


@inlined
def keep_up(
    state: Record, scratch: Record, tables: Record, planes: Planes, moved_q16: int, confidence_q16: int
) -> bool:
    """Learn from the near view, and return True. At rest only noise would be learnt, so size and model then stay."""
    model, view, grid = state.model, scratch.near, grid_of(state.model.columns)
    is_sure = state.target.state == TRACKING
    ramp_q16 = divide_round((confidence_q16 - RAMP_LOW_Q16) << 16, RAMP_SPAN_Q16)
    pace_q16 = clamp(ramp_q16 if is_sure else 0, DOUBTFUL_PACE_Q16, ONE_Q16)
    model.frames = (model.frames + 1) & COUNTER_MASK
    usual_rate_q15 = times(max(USUAL_RATE_Q15, divide_round(ONE_Q15, model.frames + 1)), pace_q16)
    for cue in range(CUES):
        model.usual_q16[cue] = blend(model.usual_q16[cue], view.cues_q16[cue], usual_rate_q15)
    rests = moved_q16 < AT_REST_Q16 and is_unchanged(view.portrait_q14, model.portrait_q14, model.last_view_q14, grid)
    for i in range(0, grid[0] * grid[1] * CHANNELS, CHANNELS):
        store(model.last_view_q14, i, load(view.portrait_q14, i))
    if not rests:
        probe_sizes(state, scratch, planes)
        resize(state, scratch, tables, planes, ONE_Q16 if is_sure else DOUBTFUL_SIZE_Q16)
        descend(scratch.descent, tables, model, view, grid, times(TEMPLATE_RATE_Q15, pace_q16))
        settle(model, grid)
        inside_q15, outside_q15 = times(COLOUR_RATE_Q15, pace_q16), times(SURROUND_RATE_Q15, pace_q16)
        learn_colours(scratch.colour, model.colours, view, grid, inside_q15, outside_q15)
        retouch(model.portrait_q14, view.portrait_q14, grid, times(PORTRAIT_RATE_Q15, pace_q16))
    return not rests
