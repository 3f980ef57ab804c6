"""How surely a place holds the very same target, and how sure that must be before the target is taken up again."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.reference.fused.asking import Answer, Conditions
from edge_tracker.reference.fused.model import ramp
from edge_tracker.reference.fused.rings import turned_likeness
from edge_tracker.reference.target import Model, Place, Struct

LEAST_MARGIN = 2**-16


def search_confidence(state: Struct, frame: Frame, answer: Answer, of_filter: float, conditions: Conditions) -> float:
    """How sure it is that a place holds the very same target. The filter fails on one that has turned; rings do not."""
    model, (place, presence, identity) = state.model, answer
    share = tuning.BLIND_PRESENCE_SHARE if conditions.is_colour_blind else tuning.PRESENCE_SHARE
    of_filter += share * (presence - of_filter)
    turned = max(_climbed(model, frame, Place(place.centre, size)) for size in (place.size, model.first_sides))
    of_filter = max(of_filter, ramp(turned, tuning.RING_TRUST_FROM, tuning.RING_TRUST_SPAN))
    penalty = tuning.OTHER_SIZE_PENALTY * (_growth(model, place) - model.sure_growth) ** 2
    penalty += tuning.BLIND_PENALTY * conditions.is_colour_blind
    return max(of_filter + tuning.IDENTITY_SHARE * (identity - of_filter) - penalty, 0)


def reacquire_threshold(state: Struct, boxes: float) -> float:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    model = state.model
    by_distance = np.interp(boxes, (0, tuning.FAR), (tuning.NEAR_THRESHOLD, tuning.FAR_THRESHOLD))
    distractor = model.distractor_score + tuning.DISTRACTOR_MARGIN
    distractor -= _lateness(state) * max(distractor - tuning.DISTRACTOR_CAP, 0)
    return max(by_distance + tuning.CLARITY_GAIN * model.clarity + state.doubt.clutter, distractor * min(boxes, 1))


def confirmations(boxes: float, margin: float) -> int:
    """A lost target must be seen in more frames in a row the farther off it is, and the more narrowly it passes."""
    evidence = tuning.EVIDENCE * min(boxes, tuning.FAR)
    return min(1 + int(evidence / max(margin, LEAST_MARGIN)), tuning.MOST_CONFIRMATIONS)


def note_clutter(state: Struct, margin: float) -> None:
    """The threshold rises while the search's finds nearly pass. It falls, ever more slowly, while they are far off."""
    gap = np.clip(margin + tuning.CLUTTER_MARGIN, *tuning.CLUTTER_GAPS)
    frames = min(state.target.search_cursor, tuning.CLUTTER_MOST_FRAMES)
    rate = tuning.CLUTTER_RISE if gap > 0 else tuning.CLUTTER_FALL / (1 + frames / tuning.CLUTTER_FRAMES)
    state.doubt.clutter = np.clip(state.doubt.clutter + rate * gap, tuning.LEAST_CLUTTER, tuning.MOST_CLUTTER)


def note_drop(doubt: Struct, drop: float, is_colour_blind: bool) -> None:
    """A target that changes its look fades slowly. After a sharp drop it has probably gone, so the threshold rises."""
    doubt.has_faded = drop < tuning.SHARP_DROP
    most = tuning.BLIND_CLUTTER if is_colour_blind else tuning.DROP_CLUTTER
    doubt.clutter = np.clip(tuning.DROP_GAIN * (drop - tuning.SHARP_DROP), tuning.LEAST_CLUTTER, most)


def note_sure_sighting(state: Struct, place: Place, confidence: float) -> None:
    """Keep the size that the target has, and how clearly it is seen."""
    model = state.model
    rate = max(tuning.CLARITY_RATE, 1 / (model.frames + 2))
    model.clarity += rate * (confidence - tuning.TYPICAL_CONFIDENCE - model.clarity)
    model.sure_growth, state.doubt.clutter = _growth(model, place), 0


def _growth(model: Model, place: Place) -> float:
    """The natural logarithm of a place's size over the target's first."""
    return float(np.log(place.size / model.first_sides).mean())


def _lateness(state: Struct) -> float:
    return min(state.target.search_cursor / tuning.LATE_FRAMES, 1)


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
