"""From each frame's confidence to `tracking`, `coasting` or `lost`, and what that means for the box."""

from typing import NamedTuple

from edge_tracker.frame import Frame
from edge_tracker.reference.motion import move_to, predicted, rest_at
from edge_tracker.reference.target import (
    COASTING,
    COUNTER_PERIOD,
    LOST,
    TRACKING,
    Place,
    Struct,
    moved,
    place_of,
)


class Rules(NamedTuple):
    lost_threshold: float  # Below this confidence there is no sign of the target.
    coasting_threshold: float  # Below this, tracking turns to coasting.
    tracking_threshold: float  # From this on, the state returns to tracking.
    candidate_threshold: float  # From this on, a place that the search found is the candidate.
    patience: int  # This many frames with no sign are coasted through.
    confirmations: int  # This many sightings in a row end a loss.
    momentum: float  # This share of the expected move is made before looking.


def expected_place(target: Struct, rules: Rules, elapsed_s: float, frame: Frame) -> Place:
    """Where to look first."""
    if target.state == LOST and target.sightings > 0:
        return moved(Place(target.candidate_centre, target.candidate_sides.copy()), 0, frame)
    return predicted(target, elapsed_s, rules.momentum, frame)


def should_search(target: Struct, rules: Rules, confidence: float) -> bool:
    """The target is lost, no candidate is being confirmed, and nothing convincing is where it last was."""
    return target.state == LOST and target.sightings == 0 and confidence < rules.candidate_threshold


def judge(target: Struct, rules: Rules, confidence: float) -> None:
    """Set the state and its counters."""
    target.confidence = confidence
    if target.state == LOST:
        target.sightings = target.sightings + 1 if confidence >= rules.tracking_threshold else 0
        if target.sightings >= rules.confirmations:
            target.state = TRACKING
            target.missed = target.sightings = target.search_cursor = 0
    else:
        target.missed = (target.missed + 1) % COUNTER_PERIOD if confidence < rules.lost_threshold else 0
        seen = confidence >= (rules.coasting_threshold if target.state == TRACKING else rules.tracking_threshold)
        target.state = TRACKING if seen else LOST if target.missed > rules.patience else COASTING


def conclude(target: Struct, rules: Rules, found: Place, confidence: float, elapsed_s: float, frame: Frame) -> None:
    """Judge the frame's best place. The box follows it, coasts on with no sign of the target, or is frozen if lost."""
    was_lost = target.state == LOST
    judge(target, rules, confidence)
    if target.state == LOST:
        rest_at(target, moved(place_of(target), 0, frame))
        target.candidate_centre, target.candidate_sides = found
    elif was_lost:
        rest_at(target, found)
    else:
        move_to(target, predicted(target, elapsed_s, rules.momentum, frame) if target.missed else found, elapsed_s)
