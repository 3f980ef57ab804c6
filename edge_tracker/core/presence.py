"""From each frame's confidence to `tracking`, `coasting` or `lost`, and what that means for the box."""

import numpy as np

from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import move_to, predicted, rest_at
from edge_tracker.core.records import Place, Struct, record_type
from edge_tracker.core.target import COASTING, COUNTER_MASK, LOST, TRACKING, moved, place_of
from edge_tracker.frame import Planes

RULES = record_type(
    lost_threshold_q15=np.int64,  # Below this confidence there is no sign of the target.
    coasting_threshold_q15=np.int64,  # Below this, tracking turns to coasting.
    tracking_threshold_q15=np.int64,  # From this on, the state returns to tracking.
    candidate_threshold_q15=np.int64,  # From this on, a place that the search found is the candidate.
    patience=np.int64,  # This many frames with no sign are coasted through.
    confirmations=np.int64,  # This many sightings in a row end a loss.
    momentum_q15=np.int64,  # This share of the expected move is made before looking.
)


@kernel
def expected_place(target: Struct, rules: Struct, elapsed_us: int, planes: Planes) -> Place:
    """Where to look first."""
    if target.state == LOST and target.sightings > 0:
        centre_q16, size_q16 = target.candidate_centre_q16, target.candidate_sides_q16
        return moved((centre_q16[0], centre_q16[1], size_q16[0], size_q16[1]), 0, 0, planes)
    return predicted(target, elapsed_us, rules.momentum_q15, planes)


@kernel
def should_search(target: Struct, rules: Struct, confidence_q15: int) -> bool:
    """The target is lost, no candidate is being confirmed, and nothing convincing is where it last was."""
    return target.state == LOST and target.sightings == 0 and confidence_q15 < rules.candidate_threshold_q15


@kernel
def judge(target: Struct, rules: Struct, confidence_q15: int) -> None:
    """Set the state and its counters."""
    target.confidence_q15 = confidence_q15
    if target.state == LOST:
        target.sightings = target.sightings + 1 if confidence_q15 >= rules.tracking_threshold_q15 else 0
        if target.sightings >= rules.confirmations:
            target.state = TRACKING
            target.missed = target.sightings = target.search_cursor = 0
        return
    target.missed = (target.missed + 1) & COUNTER_MASK if confidence_q15 < rules.lost_threshold_q15 else 0
    if confidence_q15 >= (rules.coasting_threshold_q15 if target.state == TRACKING else rules.tracking_threshold_q15):
        target.state = TRACKING
    else:
        target.state = LOST if target.missed > rules.patience else COASTING


@kernel
def conclude(target: Struct, rules: Struct, found: Place, confidence_q15: int, elapsed_us: int, planes: Planes) -> None:
    """Judge the frame's best place. The box follows it, coasts on with no sign of the target, or is frozen if lost."""
    was_lost = target.state == LOST
    judge(target, rules, confidence_q15)
    if target.state == LOST:
        rest_at(target, moved(place_of(target), 0, 0, planes))
        for axis in range(2):
            target.candidate_centre_q16[axis], target.candidate_sides_q16[axis] = found[axis], found[2 + axis]
    elif was_lost:
        rest_at(target, found)
    else:
        move_to(
            target, predicted(target, elapsed_us, rules.momentum_q15, planes) if target.missed else found, elapsed_us
        )
