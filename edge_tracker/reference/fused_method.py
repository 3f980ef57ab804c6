"""The `fused` method: a correlation filter on gradient histograms and colour weights, corrected by a small network."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.bins import colour_bins
from edge_tracker.reference.fused.asking import Conditions, learn_first_keys, learn_keys
from edge_tracker.reference.fused.colour import surround_shares
from edge_tracker.reference.fused.course import is_contested, place_on_course, set_course
from edge_tracker.reference.fused.deciding import decide, search_if_in_doubt
from edge_tracker.reference.fused.describing import describe
from edge_tracker.reference.fused.gallery import remember_target
from edge_tracker.reference.fused.grid import grid_of
from edge_tracker.reference.fused.learning import learn_first, update_model
from edge_tracker.reference.fused.locating import Sighting, locate
from edge_tracker.reference.fused.looking import View, look
from edge_tracker.reference.fused.model import COLOUR, boxes_away
from edge_tracker.reference.fused.recovery import note_distractor, sample_distractors, scan
from edge_tracker.reference.histograms import normalised, similarity
from edge_tracker.reference.motion import predicted, tick_s
from edge_tracker.reference.presence import Rules, expected_place
from edge_tracker.reference.published import Options
from edge_tracker.reference.target import (
    LOST,
    TRACKING,
    Floats,
    Indices,
    Model,
    Place,
    Struct,
    place_of,
)

RULES = Rules(
    lost_threshold=tuning.LOST_THRESHOLD,
    coasting_threshold=tuning.COASTING_THRESHOLD,
    tracking_threshold=tuning.TRACKING_THRESHOLD,
    candidate_threshold=tuning.FAR_THRESHOLD,
    patience=tuning.PATIENCE,
    confirmations=tuning.CONFIRMATIONS,
    momentum=tuning.MOMENTUM,
)


def start(state: Struct, options: Options, frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    learn_first(state, frame)
    learn_first_keys(state.model, frame, place_of(state.target))
    state.answer.presence, state.model.mean_confidence = 1, tuning.FIRST_CONFIDENCE
    matches = [note_distractor(state, frame, peak, Conditions()) for peak in scan(state, frame, 0, False)]
    look_alikes = [place for place, confidence in matches if confidence >= tuning.FAR_THRESHOLD]
    return similarity(state.model.colours.inside, state.model.colours.outside), look_alikes


def step(state: Struct, options: Options, frame: Frame, time_ns: int) -> None:
    target = state.target
    elapsed_s, was_lost = tick_s(target, time_ns, options["frame_rate"]), target.state == LOST
    speed = min(boxes_away(state, predicted(target, elapsed_s, 1, frame)), 1)
    rules = RULES._replace(momentum=float(np.interp(speed, (0, 0.5), (RULES.momentum, 1))))
    expected, view, conditions = _filter(state, frame, rules, elapsed_s, speed)
    sighting = locate(state, frame, expected, view, conditions)
    sighting, jumped = search_if_in_doubt(state, frame, sighting, conditions)
    decide(state, frame, rules, elapsed_s, expected, sighting, conditions.is_colour_blind)
    if not (was_lost or jumped or target.missed):
        update_model(state, frame, view, sighting)
        if target.state == TRACKING or state.course.frames:
            _teach_network(state, frame, sighting, conditions)


def pixel_weights(state: Struct, options: Options, frame: Frame, columns: Indices, rows: Indices) -> Floats:
    return state.model.colours.weights[colour_bins(frame, columns, rows)]


def histograms(state: Struct, options: Options) -> dict[str, Floats]:
    colours = state.model.colours
    return {"colour": normalised(colours.inside), "colour surround": normalised(colours.outside)}


def _filter(
    state: Struct, frame: Frame, rules: Rules, elapsed_s: float, speed: float
) -> tuple[Place, View, Conditions]:
    """Run the filter round the expected place. Returns that place, the filter's view, and the conditions."""
    target, model, course = state.target, state.model, state.course
    if target.state == LOST:
        course.frames = 0
    if course.frames:
        expected, penalty = place_on_course(course, target, elapsed_s, frame), tuning.COURSE_EDGE_PENALTY
    else:
        expected, penalty = expected_place(target, rules, elapsed_s, frame), tuning.EDGE_PENALTY * (1 - speed / 2)
    view = look(model, frame, expected, speed, penalty)
    conditions = Conditions(speed, _has_light_changed(model, view), int(model.frames) // 2 % 2)
    is_clear = target.state == TRACKING and view.confidence >= tuning.CLEAR_CONFIDENCE
    if is_clear and not course.frames and is_contested(model, frame, expected, view, conditions):
        set_course(course, target)
        expected = place_on_course(course, target, elapsed_s, frame)
    return expected, view, conditions


def _has_light_changed(model: Model, view: View) -> bool:
    if view.cues[COLOUR] >= tuning.BLIND_TARGET_RHO:
        return False
    surround = surround_shares(view.window.bins, view.peak, grid_of(model.columns), model.padding)
    return similarity(model.colours.outside, surround) < tuning.BLIND_SURROUND_RHO


def _teach_network(state: Struct, frame: Frame, sighting: Sighting, conditions: Conditions) -> None:
    """Learn the keys. When a calm tracker does not ask, learn the target's look or a distractor's score."""
    model, place = state.model, place_of(state.target)
    if not model.has_keys:
        if sighting.confidence >= tuning.FIRST_KEYS_CONFIDENCE:
            learn_first_keys(model, frame, place)
    elif not sighting.rests:
        if sighting.network_trust and state.answer.presence > tuning.KEYS_PRESENCE:
            learn_keys(model, frame, place, conditions, 1 - sighting.strangeness, sighting.keys)
        if model.frames % tuning.GALLERY_EVERY == 0 and sighting.confidence >= tuning.GALLERY_CONFIDENCE:
            remember_target(model.gallery, describe(frame, place))
        is_due = model.frames % tuning.DISTRACTOR_EVERY == 2 and not conditions.is_colour_blind
        if is_due and sighting.confidence >= tuning.DISTRACTOR_CONFIDENCE:
            sample_distractors(state, frame, conditions)
