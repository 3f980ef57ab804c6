"""How the model is first made, and how it keeps up with the target."""

from edge_tracker.frame import Frame
from edge_tracker.reference.fused.blob import blob_slopes
from edge_tracker.reference.fused.colour import learn_colours, surround_shares
from edge_tracker.reference.fused.descent import descend, settle
from edge_tracker.reference.fused.grid import columns_for, grid_of
from edge_tracker.reference.fused.looking import View, look
from edge_tracker.reference.fused.model import LEAST_SIDE, PEAK, cells_of
from edge_tracker.reference.fused.portrait import is_unchanged
from edge_tracker.reference.fused.sizing import resize
from edge_tracker.reference.fused.template import respond
from edge_tracker.reference.target import COUNTER_PERIOD, TRACKING, Record, place_of

FIRST_STEPS = 20
FIRST_PEAK = 0.8  # later frames match the template less well than the one that it was made from
TEMPLATE_RATE = 0.12
COLOUR_RATE, SURROUND_RATE = 0.04, 0.06
PORTRAIT_RATE = 0.03
USUAL_RATE = 0.03
RAMP_LOW, RAMP_SPAN = 0.5, 0.25  # the confidences over which learning gathers pace: less may be an occluder
DOUBTFUL_PACE = 0.13  # the least pace, which is that while coasting
DOUBTFUL_SIZE = 0.4  # the pace of resizing while coasting
AT_REST = 0.025  # boxes a frame


def learn_first(state: Record, frame: Frame) -> None:
    """Make the model, from a state that has only the target's place."""
    model, place = state.model, place_of(state.target)
    model.columns, model.first_sides = columns_for(place.size), place.size
    model.padding = max(LEAST_SIDE / place.size.max(), 1)
    view, template = look(model, frame, place, 0), cells_of(model, "template")
    for _ in range(FIRST_STEPS):
        descend(template, view.window.features, respond(template, view.window.features), view.peak, model.padding, 1)
    _learn_colours(model, view, 1, 1)
    model.slow = model.template
    cells_of(model, "portrait")[:] = cells_of(model, "last_view")[:] = view.portrait
    view = look(model, frame, place, 0, fall=1)
    model.first_slopes = blob_slopes(view.weights, view.peak, grid_of(model.columns), model.padding)
    model.usual = view.cues
    model.usual[PEAK] *= FIRST_PEAK


def keep_up(state: Record, frame: Frame, view: View, moved: float) -> bool:
    """Learn from the view, and return True. At rest only noise would be learnt, so size and model then stay."""
    model, is_sure = state.model, state.target.state == TRACKING
    pace = min(max((view.confidence - RAMP_LOW) / RAMP_SPAN if is_sure else 0, DOUBTFUL_PACE), 1)
    model.frames = (model.frames + 1) % COUNTER_PERIOD
    model.usual += pace * max(USUAL_RATE, 1 / (model.frames + 1)) * (view.cues - model.usual)
    template, portrait, last_view = (cells_of(model, name) for name in ("template", "portrait", "last_view"))
    rests = moved < AT_REST and is_unchanged(view.portrait, portrait, last_view)
    last_view[:] = view.portrait
    if not rests:
        resize(state, frame, view, 1 if is_sure else DOUBTFUL_SIZE)
        descend(template, view.window.features, view.structure, view.peak, model.padding, TEMPLATE_RATE * pace)
        settle(template, cells_of(model, "slow"))
        _learn_colours(model, view, COLOUR_RATE * pace, SURROUND_RATE * pace)
        portrait += PORTRAIT_RATE * pace * (view.portrait - portrait)
    return not rests


def _learn_colours(model: Record, view: View, inside_share: float, outside_share: float) -> None:
    outside = surround_shares(view.window.bins, view.peak, grid_of(model.columns), model.padding)
    learn_colours(model.colours, view.colours, outside, inside_share, outside_share)
