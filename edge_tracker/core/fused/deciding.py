"""From a frame's sighting to a state: whether to search, whether to believe the search, and how sure to be."""

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, shift_round, times
from edge_tracker.core.fused.course import hold_course
from edge_tracker.core.fused.gallery import remember_impostor
from edge_tracker.core.fused.locating import Sighting, is_guessing
from edge_tracker.core.fused.model import boxes_away_q16, padded
from edge_tracker.core.fused.recognising import (
    confirmations,
    note_drop,
    note_sure_sighting,
    reacquire_threshold_q16,
)
from edge_tracker.core.fused.recovery import search
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.presence import conclude
from edge_tracker.core.records import Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.search import advance_search
from edge_tracker.core.target import COASTING, LOST, TRACKING, place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import COASTING_FRAMES, FADED_FRAMES, GUESSING_FRAMES, PATIENCE

LOST_THRESHOLD_Q16 = fixed(tuning.LOST_THRESHOLD, 16)
COASTING_THRESHOLD_Q16 = fixed(tuning.COASTING_THRESHOLD, 16)
TRACKING_THRESHOLD_Q16 = fixed(tuning.TRACKING_THRESHOLD, 16)
SUDDEN_DROP_Q16 = fixed(tuning.SUDDEN_DROP, 16)
MEAN_CONFIDENCE_RATE_Q15 = fixed(tuning.MEAN_CONFIDENCE_RATE, 15)
FADED_THRESHOLD_Q16 = fixed(tuning.FADED_THRESHOLD, 16)
GUESSING_THRESHOLD_Q16 = fixed(tuning.GUESSING_THRESHOLD, 16)
JUMP_THRESHOLD_Q16 = fixed(tuning.JUMP_THRESHOLD, 16)
SEARCH_MARGIN_Q16 = fixed(tuning.SEARCH_MARGIN, 16)
BOLT_ALLOWANCE_Q16 = fixed(tuning.BOLT_ALLOWANCE, 16)
BLIND_PRESENCE_Q16 = fixed(tuning.BLIND_PRESENCE, 16)
LEAP_Q16 = fixed(tuning.LEAP, 16)
NEVER_Q16 = 4 << 16


@inlined
def search_if_in_doubt(
    state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, sighting: Sighting
) -> tuple[Sighting, bool]:
    """Returns the best sighting, and whether the search found it."""
    target, last, is_lost = state.target, state.answer, state.target.state == LOST
    if sighting.confidence_q16 >= _enough_q16(state, tables, sighting.place):
        target.search_cursor = target.search_cursor if is_lost else 0
        return sighting, False
    place, jumped, guesses = sighting.place, False, is_guessing(target)
    # The working space holds the descriptor of the last place that was judged.
    refused, descriptor_q12 = state.doubt.refused, scratch.network.descriptor_q12
    # The box is probably still on a target that has only faded, or that is seen in a new light.
    is_relit = scratch.is_colour_blind and last.presence_q16 > BLIND_PRESENCE_Q16
    if not is_relit and (is_lost or (target.state == COASTING and not state.doubt.has_faded)):
        remember_impostor(refused, descriptor_q12, target.search_cursor)
    if guesses or sighting.confidence_q16 < JUMP_THRESHOLD_Q16:
        (place, presence_q16, _), other_q16 = search(state, scratch, tables, network, planes)
        boxes_q16, near_q16 = boxes_away_q16(state, tables, place), min(sighting.confidence_q16, sighting.same_q16)
        margin_q16, least_q16 = other_q16 - reacquire_threshold_q16(state, boxes_q16), reacquire_threshold_q16(state, 0)
        margin_q16 += times(presence_q16, BOLT_ALLOWANCE_Q16) if not is_lost and target.search_cursor < PATIENCE else 0
        is_better = other_q16 > near_q16 + (0 if is_lost else SEARCH_MARGIN_Q16)
        is_in_reach = guesses or boxes_q16 < LEAP_Q16 + times(LEAP_Q16, scratch.speed_q16)
        jumped = is_better and is_in_reach and margin_q16 >= 0
        if other_q16 and margin_q16 < 0:
            remember_impostor(refused, descriptor_q12, target.search_cursor)
        if jumped:
            sighting = Sighting(place, other_q16, least_q16 + margin_q16, place, 0, 0, 0, False, False)
            last.presence_q16 = presence_q16
            state.course.frames = last.correction_q16[0] = last.correction_q16[1] = 0
    # A fast candidate outruns the near view, and is confirmed if the search finds it again close by.
    if not (jumped and _is_by_candidate(state, place)):
        target.sightings = 0
    advance_search(target)
    return sighting, jumped


@kernel
def decide(
    state: Struct,
    scratch: Scratch,
    tables: Tables,
    planes: Planes,
    elapsed_us: int,
    expected: Place,
    sighting: Sighting,
) -> None:
    """Set the state, and move the box."""
    target, model, rules, was_lost = state.target, state.model, scratch.rules, state.target.state == LOST
    boxes_q16, confidence_q16 = boxes_away_q16(state, tables, sighting.place), min(sighting.confidence_q16, ONE_Q16)
    threshold_q16 = reacquire_threshold_q16(state, boxes_q16 if was_lost else 0)
    tracking_q16 = TRACKING_THRESHOLD_Q16 if sighting.same_q16 >= threshold_q16 else NEVER_Q16
    coasting_q16 = max(COASTING_THRESHOLD_Q16, model.mean_confidence_q16 - SUDDEN_DROP_Q16)
    rules.lost_threshold_q15 = _lost_threshold_q16(state, tracking_q16) >> 1
    rules.coasting_threshold_q15 = coasting_q16 >> 1
    rules.tracking_threshold_q15 = (threshold_q16 if was_lost else tracking_q16) >> 1
    rules.patience = PATIENCE
    rules.confirmations = confirmations(boxes_q16, sighting.confidence_q16 - threshold_q16)
    was_tracking, drop_q16 = target.state == TRACKING, 2 * target.confidence_q15 - confidence_q16
    conclude(target, rules, sighting.place, shift_round(confidence_q16, 1), elapsed_us, planes)
    if state.course.frames:
        hold_course(state.course, target, expected, sighting.place)
    if target.state == TRACKING:
        rate_q15 = ONE_Q15 if was_lost else MEAN_CONFIDENCE_RATE_Q15
        model.mean_confidence_q16 = blend(model.mean_confidence_q16, confidence_q16, rate_q15)
        note_sure_sighting(state, tables, place_of(target))
    elif was_tracking:
        note_drop(state.doubt, drop_q16, scratch.is_colour_blind)


@kernel
def _lost_threshold_q16(state: Struct, tracking_q16: int) -> int:
    """The longer the doubt lasts, the more confidence it takes to count as a sign of the target."""
    target, cursor = state.target, state.target.search_cursor
    if target.state == COASTING and state.doubt.has_faded and cursor < GUESSING_FRAMES:
        return FADED_THRESHOLD_Q16 if cursor < FADED_FRAMES else GUESSING_THRESHOLD_Q16
    return LOST_THRESHOLD_Q16 if cursor < COASTING_FRAMES else tracking_q16


@kernel
def _enough_q16(state: Struct, tables: Tables, place: Place) -> int:
    """The confidence at which the frame does not count as one of searching."""
    if state.target.state == LOST:
        return reacquire_threshold_q16(state, boxes_away_q16(state, tables, place))
    if state.course.frames:  # On a course, a search would find the look-alike.
        return LOST_THRESHOLD_Q16
    return NEVER_Q16 if state.target.state == COASTING else JUMP_THRESHOLD_Q16


@kernel
def _is_by_candidate(state: Struct, place: Place) -> bool:
    (x_q16, y_q16, width_q16, height_q16), candidate_q16 = padded(state.model, place), state.target.candidate_centre_q16
    reach_q16 = times(width_q16 + height_q16, LEAP_Q16 >> 1)
    return max(abs(x_q16 - candidate_q16[0]), abs(y_q16 - candidate_q16[1])) < reach_q16
