"""How surely a place holds the very same target, and how sure that must be before the target is taken up again."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.fused.asking import Answer, Conditions
from edge_tracker.reference.fused.gallery import forget_impostors, impostor_distance, target_distance
from edge_tracker.reference.fused.looking import View
from edge_tracker.reference.fused.model import COLOUR, ramp
from edge_tracker.reference.fused.rings import turned_likeness
from edge_tracker.reference.target import Floats, Model, Place, Struct

LEAST_MARGIN = 2**-16


def search_confidence(
    state: Struct, frame: Frame, answer: Answer, descriptor: Floats, view: View, conditions: Conditions
) -> float:
    """How sure it is that a place holds the very same target. The rings know it at any angle."""
    model, place, of_filter = state.model, answer.place, view.confidence
    if conditions.is_colour_blind or not model.has_keys:
        alike = of_filter + tuning.BLIND_PRESENCE_SHARE * (answer.presence - of_filter)
    else:
        of_gallery = tuning.GALLERY_TOP - tuning.GALLERY_GAIN * target_distance(model.gallery, descriptor)
        alike = of_filter + tuning.GALLERY_SHARE * (of_gallery - of_filter)
    alike = max(alike, 1 - tuning.SURE_FILTER_GAIN * (1 - of_filter))
    turned = max(_climbed(model, frame, Place(place.centre, size)) for size in (place.size, model.first_sides))
    alike = max(alike, ramp(turned, tuning.RING_TRUST_FROM, tuning.RING_TRUST_SPAN))
    alike += max(1 - alike, 0) * _vouched(model, view.cues[COLOUR], answer.presence, turned)
    score = (
        alike + tuning.IDENTITY_SHARE * (answer.identity - alike) - tuning.BLIND_PENALTY * conditions.is_colour_blind
    )
    score -= tuning.OTHER_SIZE_PENALTY * (_growth(model, place) - model.sure_growth) ** 2
    apart = impostor_distance(state.doubt.refused, descriptor, state.target.search_cursor)
    penalty = tuning.IMPOSTOR_GAIN * max(tuning.IMPOSTOR_REACH - apart, 0)
    # The target itself may have been refused at first, so a convincing place is pardoned.
    return max(score - penalty * (1 - ramp(score, tuning.PARDON_FROM, tuning.PARDON_SPAN)), 0)


def reacquire_threshold(state: Struct, boxes: float) -> float:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    model = state.model
    by_distance = np.interp(boxes, (0, tuning.FAR), (tuning.NEAR_THRESHOLD, tuning.FAR_THRESHOLD))
    distractor = model.distractor_score + tuning.DISTRACTOR_MARGIN
    distractor -= _lateness(state) * max(distractor - tuning.DISTRACTOR_CAP, 0)
    caution = max(tuning.MOST_CAUTION - state.doubt.leniency, tuning.MOST_CAUTION * min(boxes, 1))
    caution *= max(1 - state.target.search_cursor / tuning.CAUTION_FRAMES, 0)
    return max(by_distance + caution, distractor * min(boxes, 1))


def confirmations(boxes: float, margin: float) -> int:
    """A lost target must be seen in more frames in a row the farther off it is, and the more narrowly it passes."""
    evidence = tuning.EVIDENCE * min(boxes, tuning.FAR)
    return min(1 + int(evidence / max(margin, LEAST_MARGIN)), tuning.MOST_CONFIRMATIONS)


def note_drop(doubt: Struct, drop: float, is_colour_blind: bool) -> None:
    """A target that changes its look fades slowly. After a sharp drop it has probably gone, so more caution is due."""
    doubt.has_faded = drop < tuning.SHARP_DROP
    most = tuning.BLIND_CAUTION if is_colour_blind else tuning.MOST_CAUTION
    doubt.leniency = tuning.MOST_CAUTION - np.clip(tuning.LEAST_CAUTION + tuning.DROP_GAIN * drop, 0, most)


def note_sure_sighting(state: Struct, place: Place) -> None:
    """Keep the size that the target has. What a search refused may have been the target, so that is forgotten."""
    state.model.sure_growth, state.doubt.leniency = _growth(state.model, place), 0
    forget_impostors(state.doubt.refused)


def _growth(model: Model, place: Place) -> float:
    """The natural logarithm of a place's size over the target's first."""
    return float(np.log(place.size / model.first_sides).mean())


def _lateness(state: Struct) -> float:
    return min(state.target.search_cursor / tuning.LATE_FRAMES, 1)


def _vouched(model: Model, rho: float, presence: float, turned: float) -> float:
    """Colours that the target's surround lacks vouch for an object that has them, unless its markings differ."""
    plain = 1 - ramp(np.abs(model.rings).mean(), tuning.PLAIN_FROM, tuning.PLAIN_SPAN)
    distinct = ramp(model.colours.inside @ model.colours.weights, tuning.DISTINCT_FROM, tuning.DISTINCT_SPAN)
    matches = ramp(rho, tuning.VOUCH_RHO_FROM, tuning.VOUCH_RHO_SPAN)
    matches *= ramp(presence, tuning.VOUCH_PRESENCE_FROM, tuning.VOUCH_PRESENCE_SPAN)
    matches *= max(ramp(turned, tuning.VOUCH_RINGS_FROM, tuning.VOUCH_RINGS_SPAN), plain)
    return tuning.VOUCH_SHARE * distinct * matches


def _climbed(model: Model, frame: Frame, top: Place) -> float:
    """The rings' best correlation near a place. They climb in halving steps."""
    best, step = max(turned_likeness(model.rings, frame, top), 0), tuning.RING_STEP * top.size.mean()
    for climb in range(tuning.RING_CLIMBS):
        for move in np.array(tuning.RING_MOVES[1:]):
            tried = Place(top.centre + move * step / 2**climb, top.size)
            if (turned := turned_likeness(model.rings, frame, tried)) > best:
                top, best = tried, turned
        if best < tuning.HOPELESS_RINGS:
            break
    return best
