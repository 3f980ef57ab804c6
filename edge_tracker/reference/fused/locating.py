"""Where the target is near its expected place: the filter's peak, as the network corrects it."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.fused.asking import Answer, Conditions, ask
from edge_tracker.reference.fused.describing import describe
from edge_tracker.reference.fused.gallery import target_distance
from edge_tracker.reference.fused.looking import View
from edge_tracker.reference.fused.mean_features import is_unchanged
from edge_tracker.reference.fused.model import boxes_away, cells_of, ramp, resized
from edge_tracker.reference.fused.recognising import search_confidence
from edge_tracker.reference.target import LOST, TRACKING, Floats, Place, Struct, moved

FOLLOW_PENALTIES = tuning.FOLLOW_PENALTY, tuning.SIZE_PENALTY
DOUBT_PENALTIES = tuning.DOUBT_PENALTY, tuning.SIZE_PENALTY
RETRY_PENALTIES = tuning.DOUBT_PENALTY, tuning.SIZE_PENALTY / 2
LARGEST_STRETCH, LARGEST_CORRECTION = 2, 4


class Sighting(NamedTuple):
    place: Place
    confidence: float
    same: float  # This is how the search would judge the place, or 1 if it was not judged.
    network_place: Place
    filter_trust: float = 0
    network_trust: float = 0  # This is 0 if the network was not asked.
    strangeness: float = 0  # This rises to 1 the less the place looks like the target did a short while ago.
    rests: bool = False
    keys: Floats | None = None  # These are the keys of the network's window, if that was on the target.
    descriptor: Floats | None = None


def locate(state: Struct, frame: Frame, expected: Place, view: View, conditions: Conditions) -> Sighting:
    """Ask the network if it is needed, and weigh its answer against the filter's match."""
    target, model, last, peak = state.target, state.model, state.answer, view.place
    is_still = target.state == TRACKING and boxes_away(state, peak) < tuning.REST_SPEED
    rests = is_still and is_unchanged(view.features, cells_of(model, "mean_features"), model.last_colours)
    filter_trust = ramp(view.confidence, tuning.FILTER_TRUST_FROM, tuning.FILTER_TRUST_SPAN)
    network_trust, best, keys = 0.0, Answer(peak, 0, 0), None
    is_calm = view.confidence >= tuning.CALM_CONFIDENCE
    if is_calm and target.state == TRACKING and last.presence > tuning.RETRY_PRESENCE and (rests or model.frames % 2):
        if rests:
            last.correction = 0
    else:
        follows = view.confidence >= tuning.FOLLOW_CONFIDENCE
        window, penalties = (peak, FOLLOW_PENALTIES) if follows else (expected, DOUBT_PENALTIES)
        best = first = ask(model, frame, window, conditions, penalties)
        if first.presence < tuning.RETRY_PRESENCE and not is_calm and not is_guessing(target):
            roomier = squarer(state, frame, expected, tuning.RETRY_SQUARENESS, tuning.RETRY_GROWTH)
            best = max(first, ask(model, frame, roomier, conditions, RETRY_PENALTIES), key=lambda each: each.presence)
        last.presence = best.presence
        network_trust = ramp(last.presence, tuning.NETWORK_TRUST_FROM, tuning.NETWORK_TRUST_SPAN)
        last.correction = _correction(peak, best.place, filter_trust, network_trust)
        if follows and not conditions.is_colour_blind and not is_large(last.correction):
            keys = first.keys
    place = moved(peak, last.correction * peak.size, frame)
    mixed = last.presence + tuning.FILTER_SHARE * (view.confidence - last.presence)
    confidence = max(mixed - tuning.BLIND_PENALTY * conditions.is_colour_blind, 0)
    same, strangeness, descriptor = 1.0, 0.0, None
    is_shaken = network_trust > 0 and target.confidence - confidence > tuning.SHAKEN_DROP
    is_judged = target.state != TRACKING or is_shaken
    if is_judged or view.confidence < tuning.FAMILIAR_CONFIDENCE:
        descriptor = describe(frame, best.place)
        apart = target_distance(model.gallery, descriptor, tuning.GALLERY_LAG)
        strangeness = ramp(apart, tuning.STRANGE_FROM, tuning.STRANGE_SPAN)
        if is_judged:
            same = search_confidence(state, frame, best, descriptor, view, conditions)
    if target.state == LOST:
        confidence = same
        place = Place(place.centre, best.place.size) if target.sightings else place
    elif target.state == TRACKING and same < tuning.SHAKEN_THRESHOLD:
        confidence = min(confidence, same)
    trusts = filter_trust, network_trust
    return Sighting(place, confidence, same, best.place, *trusts, strangeness, bool(rests), keys, descriptor)


def is_large(correction: Floats) -> bool:
    """What was seen round the filter's peak is then too far off the target to learn from."""
    return bool(np.hypot(*correction) > tuning.LARGE_CORRECTION)


def is_guessing(target: Struct) -> bool:
    """The target is lost, or has been in doubt for so long that the box is only a guess."""
    return bool(target.state == LOST or target.search_cursor >= tuning.COASTING_FRAMES)


def squarer(state: Struct, frame: Frame, place: Place, share: float, growth: float) -> Place:
    """The place with its shape this share of the way to a square, and grown by this natural logarithm."""
    stretch = np.clip(np.log(place.size[1] / place.size[0]) * share / 2, -LARGEST_STRETCH, LARGEST_STRETCH)
    return resized(state.model, place, growth + np.array([stretch, -stretch]), frame)


def _correction(peak: Place, found: Place, filter_trust: float, network_trust: float) -> Floats:
    """The centre goes the farther towards the network's, the more that is trusted and the less the filter is."""
    of_network = tuning.LEAST_TRUST + network_trust * (1 - filter_trust * (1 - tuning.CENTRE_GAIN))
    of_filter = tuning.LEAST_TRUST + filter_trust * (1 - tuning.CENTRE_GAIN * network_trust)
    offset, dead = (found.centre - peak.centre) / peak.size, tuning.DEAD_ZONE * filter_trust
    correction = (offset - offset.clip(-dead, dead)) * of_network / (of_network + of_filter)
    return correction.clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)
