"""How the model is first made, and how it keeps up with the target."""

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.fused.colour import learn_colours, surround_shares
from edge_tracker.reference.fused.descent import descend, settle
from edge_tracker.reference.fused.grid import columns_for, grid_of
from edge_tracker.reference.fused.locating import Sighting, is_large
from edge_tracker.reference.fused.looking import View, look, observe_patch
from edge_tracker.reference.fused.mean_features import keep_colours
from edge_tracker.reference.fused.model import PEAK, cells_of, ramp
from edge_tracker.reference.fused.sizing import probe_growth, resize
from edge_tracker.reference.fused.template import respond
from edge_tracker.reference.target import COUNTER_PERIOD, TRACKING, Model, Place, Struct, place_of


def learn_first(state: Struct, frame: Frame) -> None:
    """Make the filter's model, from a state that has only the target's place."""
    model, place = state.model, place_of(state.target)
    model.columns, model.first_sides = columns_for(place.size), place.size
    model.padding = max(tuning.PADDED_SIDE / place.size.max(), 1)
    view, template = look(model, frame, place, 0), cells_of(model, "template")
    for _ in range(tuning.FIRST_STEPS):
        descend(template, view.window.features, respond(template, view.window.features), view.peak, model.padding, 1)
    _learn_colours(model, view, 1, 1)
    model.slow = model.template
    cells_of(model, "mean_features")[:] = view.features
    keep_colours(model.last_colours, view.features)
    model.usual = look(model, frame, place, 0, edge_penalty=1).cues
    model.usual[PEAK] *= tuning.FIRST_PEAK


def update_model(state: Struct, frame: Frame, view: View, sighting: Sighting) -> None:
    """Learn from the view. At rest only noise would be learnt, so the size and the model then stay."""
    model = state.model
    sure = ramp(sighting.confidence, tuning.PACE_FROM, tuning.PACE_SPAN) if state.target.state == TRACKING else 0
    pace = max(sure, tuning.DOUBTFUL_PACE)
    model.frames = (model.frames + 1) % COUNTER_PERIOD
    model.usual += pace * max(tuning.USUAL_RATE, 1 / (model.frames + 1)) * (view.cues - model.usual)
    keep_colours(model.last_colours, view.features)
    is_trusted = state.target.state == TRACKING or state.course.frames > 0  # What is in doubt may be a cover.
    if sighting.rests or not (is_trusted or state.doubt.has_faded):
        return
    # The probes take the frames in which a calm tracker does not ask the network.
    resize(state, frame, sighting, 0 if model.frames % 2 else probe_growth(model, frame, view))
    if not is_trusted:
        return
    view = _corrected(state, frame, view, sighting.place)
    template, mean = cells_of(model, "template"), cells_of(model, "mean_features")
    descend(template, view.window.features, view.structure, view.peak, model.padding, tuning.TEMPLATE_RATE * pace)
    settle(template, cells_of(model, "slow"))
    _learn_colours(model, view, tuning.COLOUR_RATE * pace, tuning.SURROUND_RATE * pace)
    mean += tuning.MEAN_FEATURES_RATE * pace * (view.features - mean)


def _corrected(state: Struct, frame: Frame, view: View, place: Place) -> View:
    """The view with its peak moved towards the corrected place, so that the filter learns from the network."""
    model, correction, share = state.model, state.answer.correction, tuning.TEACHING_SHARE
    if is_large(correction):
        patch, colours, features = observe_patch(model, frame, place)
        view, share = view._replace(patch=patch, colours=colours, features=features), 1
    peak = view.peak + correction * share * grid_of(model.columns) / model.padding
    return view._replace(peak=peak.clip(-tuning.REACH, tuning.REACH))


def _learn_colours(model: Model, view: View, inside_share: float, outside_share: float) -> None:
    outside = surround_shares(view.window.bins, view.peak, grid_of(model.columns), model.padding)
    learn_colours(model.colours, view.colours, outside, inside_share, outside_share)
