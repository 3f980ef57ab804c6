"""From a frame's sighting to a state: whether to search, whether to believe the search, and how sure to be."""

import math

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.fused.asking import Conditions
from edge_tracker.reference.fused.course import hold_course
from edge_tracker.reference.fused.gallery import remember_impostor
from edge_tracker.reference.fused.locating import Sighting, is_guessing
from edge_tracker.reference.fused.model import boxes_away, padded
from edge_tracker.reference.fused.recognising import (
    confirmations,
    note_drop,
    note_sure_sighting,
    reacquire_threshold,
)
from edge_tracker.reference.fused.recovery import search
from edge_tracker.reference.presence import Rules, conclude
from edge_tracker.reference.target import COASTING, COUNTER_PERIOD, LOST, TRACKING, Place, Struct, place_of


def search_if_in_doubt(
    state: Struct, frame: Frame, sighting: Sighting, conditions: Conditions
) -> tuple[Sighting, bool]:
    """Returns the best sighting, and whether the search found it."""
    target, last, is_lost = state.target, state.answer, state.target.state == LOST
    if sighting.confidence >= _enough(state, sighting.place):
        target.search_cursor = target.search_cursor if is_lost else 0
        return sighting, False
    jumped, guesses = False, is_guessing(target)
    # The box is probably still on a target that has only faded, or that is seen in a new light.
    is_relit = conditions.is_colour_blind and last.presence > tuning.BLIND_PRESENCE
    has_left = not is_relit and (is_lost or (target.state == COASTING and not state.doubt.has_faded))
    if has_left and sighting.descriptor is not None:
        remember_impostor(state.doubt.refused, sighting.descriptor, target.search_cursor)
    if guesses or sighting.confidence < tuning.JUMP_THRESHOLD:
        (place, presence, *_), other, descriptor = search(state, frame, conditions)
        boxes, near = boxes_away(state, place), min(sighting.confidence, sighting.same)
        margin, least = other - reacquire_threshold(state, boxes), reacquire_threshold(state, 0)
        margin += presence * tuning.BOLT_ALLOWANCE if not is_lost and target.search_cursor < tuning.PATIENCE else 0
        is_better = other > near + (0 if is_lost else tuning.SEARCH_MARGIN)
        is_in_reach = guesses or boxes < tuning.LEAP * (1 + conditions.speed)
        jumped = is_better and is_in_reach and margin >= 0
        if descriptor is not None and other and margin < 0:
            remember_impostor(state.doubt.refused, descriptor, target.search_cursor)
        if jumped:
            sighting, last.presence = Sighting(place, other, least + margin, place), presence
            state.course.frames = last.correction = 0
    # A fast candidate outruns the near view, and is confirmed if the search finds it again close by.
    reach = tuning.LEAP * padded(state.model, sighting.place).size.mean()
    if not (jumped and abs(sighting.place.centre - target.candidate_centre).max() < reach):
        target.sightings = 0
    target.search_cursor = (target.search_cursor + 1) % COUNTER_PERIOD
    return sighting, jumped


def decide(
    state: Struct,
    frame: Frame,
    rules: Rules,
    elapsed_s: float,
    expected: Place,
    sighting: Sighting,
    is_colour_blind: bool,
) -> None:
    """Set the state, and move the box."""
    target, model, was_lost = state.target, state.model, state.target.state == LOST
    boxes, confidence = boxes_away(state, sighting.place), min(sighting.confidence, 1)
    threshold = reacquire_threshold(state, boxes if was_lost else 0)
    tracking = rules.tracking_threshold if sighting.same >= threshold else math.inf
    rules = rules._replace(
        lost_threshold=_lost_threshold(state, tracking),
        coasting_threshold=max(rules.coasting_threshold, model.mean_confidence - tuning.SUDDEN_DROP),
        tracking_threshold=threshold if was_lost else tracking,
        confirmations=confirmations(boxes, sighting.confidence - threshold),
    )
    was_tracking, drop = target.state == TRACKING, target.confidence - confidence
    conclude(target, rules, sighting.place, confidence, elapsed_s, frame)
    if state.course.frames:
        hold_course(state.course, target, expected, sighting.place)
    if target.state == TRACKING:
        model.mean_confidence += (1 if was_lost else tuning.MEAN_CONFIDENCE_RATE) * (confidence - model.mean_confidence)
        note_sure_sighting(state, place_of(target))
    elif was_tracking:
        note_drop(state.doubt, drop, is_colour_blind)


def _lost_threshold(state: Struct, tracking: float) -> float:
    """The longer the doubt lasts, the more confidence it takes to count as a sign of the target."""
    target, cursor = state.target, state.target.search_cursor
    if target.state == COASTING and state.doubt.has_faded and cursor < tuning.GUESSING_FRAMES:
        return tuning.FADED_THRESHOLD if cursor < tuning.FADED_FRAMES else tuning.GUESSING_THRESHOLD
    return tuning.LOST_THRESHOLD if cursor < tuning.COASTING_FRAMES else tracking


def _enough(state: Struct, place: Place) -> float:
    """The confidence at which the frame does not count as one of searching."""
    if state.target.state == LOST:
        return reacquire_threshold(state, boxes_away(state, place))
    if state.course.frames:  # On a course, a search would find the look-alike.
        return tuning.LOST_THRESHOLD
    return math.inf if state.target.state == COASTING else tuning.JUMP_THRESHOLD
