"""How surely a place holds the very same target, and how sure that must be before the target is taken up again."""

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, ramp_q16, shift_round, times
from edge_tracker.core.fused.asking import Answer
from edge_tracker.core.fused.colour import distinctness_q16
from edge_tracker.core.fused.gallery import forget_impostors, impostor_distance_q16, target_distance_q16
from edge_tracker.core.fused.model import log_ratio_q16
from edge_tracker.core.fused.rings import contrast_q16, turned_likeness_q16
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Model, Place, Scratch, Struct, Tables, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import (
    CAUTION_FRAMES,
    LATE_FRAMES,
    MOST_CONFIRMATIONS,
    RING_CLIMBS,
    RING_MOVES,
)

IDENTITY_SHARE_Q15 = fixed(tuning.IDENTITY_SHARE, 15)
BLIND_PRESENCE_SHARE_Q15 = fixed(tuning.BLIND_PRESENCE_SHARE, 15)
GALLERY_SHARE_Q15 = fixed(tuning.GALLERY_SHARE, 15)
GALLERY_TOP_Q16, GALLERY_GAIN_Q16 = fixed(tuning.GALLERY_TOP, 16), fixed(tuning.GALLERY_GAIN, 16)
SURE_FILTER_GAIN_Q16 = fixed(tuning.SURE_FILTER_GAIN, 16)
BLIND_PENALTY_Q16 = fixed(tuning.BLIND_PENALTY, 16)
OTHER_SIZE_PENALTY_Q16 = fixed(tuning.OTHER_SIZE_PENALTY, 16)
RING_STEP_Q16, HOPELESS_RINGS_Q16 = fixed(tuning.RING_STEP, 16), fixed(tuning.HOPELESS_RINGS, 16)
RING_TRUST_Q16 = fixed(tuning.RING_TRUST_FROM, 16), fixed(tuning.RING_TRUST_SPAN, 16)
DISTINCT_Q16 = fixed(tuning.DISTINCT_FROM, 16), fixed(tuning.DISTINCT_SPAN, 16)
VOUCH_RHO_Q16 = fixed(tuning.VOUCH_RHO_FROM, 16), fixed(tuning.VOUCH_RHO_SPAN, 16)
VOUCH_PRESENCE_Q16 = fixed(tuning.VOUCH_PRESENCE_FROM, 16), fixed(tuning.VOUCH_PRESENCE_SPAN, 16)
VOUCH_RINGS_Q16 = fixed(tuning.VOUCH_RINGS_FROM, 16), fixed(tuning.VOUCH_RINGS_SPAN, 16)
PLAIN_Q16 = fixed(tuning.PLAIN_FROM, 16), fixed(tuning.PLAIN_SPAN, 16)
VOUCH_SHARE_Q16 = fixed(tuning.VOUCH_SHARE, 16)
NEAR_THRESHOLD_Q16, FAR_THRESHOLD_Q16 = fixed(tuning.NEAR_THRESHOLD, 16), fixed(tuning.FAR_THRESHOLD, 16)
FAR_Q16 = fixed(tuning.FAR, 16)
DISTRACTOR_MARGIN_Q16 = fixed(tuning.DISTRACTOR_MARGIN, 16)
DISTRACTOR_CAP_Q16 = fixed(tuning.DISTRACTOR_CAP, 16)
PARDON_Q16 = fixed(tuning.PARDON_FROM, 16), fixed(tuning.PARDON_SPAN, 16)
IMPOSTOR_REACH_Q16, IMPOSTOR_GAIN_Q16 = fixed(tuning.IMPOSTOR_REACH, 16), fixed(tuning.IMPOSTOR_GAIN, 16)
SHARP_DROP_Q16, DROP_GAIN_Q16 = fixed(tuning.SHARP_DROP, 16), fixed(tuning.DROP_GAIN, 16)
LEAST_CAUTION_Q16 = fixed(tuning.LEAST_CAUTION, 16)
MOST_CAUTION_Q16, BLIND_CAUTION_Q16 = fixed(tuning.MOST_CAUTION, 16), fixed(tuning.BLIND_CAUTION, 16)
EVIDENCE_Q16 = fixed(tuning.EVIDENCE, 16)


@kernel
def search_confidence_q16(
    state: Struct, scratch: Scratch, tables: Tables, planes: Planes, answer: Answer, filter_q16: int, rho_q16: int
) -> int:
    """How sure it is that the last described place holds the very same target. The rings know it at any angle."""
    model, descriptor_q12, (place, presence_q16, identity_q16) = state.model, scratch.network.descriptor_q12, answer
    if scratch.is_colour_blind or not model.has_keys:
        alike_q16 = blend(filter_q16, presence_q16, BLIND_PRESENCE_SHARE_Q15)
    else:
        apart_q16 = target_distance_q16(model.gallery, tables, descriptor_q12, 0)
        alike_q16 = blend(filter_q16, GALLERY_TOP_Q16 - times(apart_q16, GALLERY_GAIN_Q16), GALLERY_SHARE_Q15)
    alike_q16 = max(alike_q16, ONE_Q16 - times(ONE_Q16 - filter_q16, SURE_FILTER_GAIN_Q16))
    turned_q16 = _turned_q16(model, scratch, tables, planes, place)
    alike_q16 = max(alike_q16, ramp_q16(turned_q16, *RING_TRUST_Q16))
    alike_q16 += times(max(ONE_Q16 - alike_q16, 0), _vouched_q16(model, rho_q16, presence_q16, turned_q16))
    change_q16 = _growth_q16(model, tables, place) - model.sure_growth_q16
    score_q16 = blend(alike_q16, identity_q16, IDENTITY_SHARE_Q15) - BLIND_PENALTY_Q16 * scratch.is_colour_blind
    score_q16 -= times(times(change_q16, change_q16), OTHER_SIZE_PENALTY_Q16)
    apart_q16 = impostor_distance_q16(state.doubt.refused, tables, descriptor_q12, state.target.search_cursor)
    penalty_q16 = times(max(IMPOSTOR_REACH_Q16 - apart_q16, 0), IMPOSTOR_GAIN_Q16)
    # The target itself may have been refused at first, so a convincing place is pardoned.
    return max(score_q16 - times(penalty_q16, ONE_Q16 - ramp_q16(score_q16, *PARDON_Q16)), 0)


@kernel
def reacquire_threshold_q16(state: Struct, boxes_q16: int) -> int:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    model, boxes_q16 = state.model, min(boxes_q16, FAR_Q16)
    threshold_q16 = blend(NEAR_THRESHOLD_Q16, FAR_THRESHOLD_Q16, divide_round(boxes_q16 << 15, FAR_Q16))
    caution_q16 = max(MOST_CAUTION_Q16 - state.doubt.leniency_q16, times(MOST_CAUTION_Q16, min(boxes_q16, ONE_Q16)))
    threshold_q16 += divide_round(caution_q16 * max(CAUTION_FRAMES - state.target.search_cursor, 0), CAUTION_FRAMES)
    distractor_q16 = model.distractor_score_q16 + DISTRACTOR_MARGIN_Q16
    distractor_q16 = blend(distractor_q16, min(distractor_q16, DISTRACTOR_CAP_Q16), _lateness_q15(state))
    return max(threshold_q16, times(distractor_q16, min(boxes_q16, ONE_Q16)))


@kernel
def confirmations(boxes_q16: int, margin_q16: int) -> int:
    """A lost target must be seen in more frames in a row the farther off it is, and the more narrowly it passes."""
    evidence_q16 = times(min(boxes_q16, FAR_Q16), EVIDENCE_Q16)
    return min(1 + evidence_q16 // max(margin_q16, 1), MOST_CONFIRMATIONS)


@kernel
def note_drop(doubt: Struct, drop_q16: int, is_colour_blind: int) -> None:
    """A target that changes its look fades slowly. After a sharp drop it has probably gone, so more caution is due."""
    doubt.has_faded = drop_q16 < SHARP_DROP_Q16
    most_q16 = BLIND_CAUTION_Q16 if is_colour_blind else MOST_CAUTION_Q16
    doubt.leniency_q16 = MOST_CAUTION_Q16 - clamp(LEAST_CAUTION_Q16 + times(drop_q16, DROP_GAIN_Q16), 0, most_q16)


@kernel
def note_sure_sighting(state: Struct, tables: Tables, place: Place) -> None:
    """Keep the size that the target has. What a search refused may have been the target, so that is forgotten."""
    state.model.sure_growth_q16, state.doubt.leniency_q16 = _growth_q16(state.model, tables, place), 0
    forget_impostors(state.doubt.refused)


@kernel
def _growth_q16(model: Model, tables: Tables, place: Place) -> int:
    """The natural logarithm of a place's size over the target's first."""
    first_q16 = model.first_sides_q16
    return shift_round(log_ratio_q16(tables, place[2], first_q16[0]) + log_ratio_q16(tables, place[3], first_q16[1]), 1)


@kernel
def _lateness_q15(state: Struct) -> int:
    return divide_round(min(state.target.search_cursor, LATE_FRAMES) << 15, LATE_FRAMES)


@kernel
def _vouched_q16(model: Model, rho_q16: int, presence_q16: int, turned_q16: int) -> int:
    """Colours that the target's surround lacks vouch for an object that has them, unless its markings differ."""
    plain_q16 = ONE_Q16 - ramp_q16(contrast_q16(model.rings_q3), *PLAIN_Q16)
    matches_q16 = times(ramp_q16(rho_q16, *VOUCH_RHO_Q16), ramp_q16(presence_q16, *VOUCH_PRESENCE_Q16))
    matches_q16 = times(matches_q16, max(ramp_q16(turned_q16, *VOUCH_RINGS_Q16), plain_q16))
    return times(times(matches_q16, ramp_q16(distinctness_q16(model.colours), *DISTINCT_Q16)), VOUCH_SHARE_Q16)


@kernel
def _turned_q16(model: Model, scratch: Scratch, tables: Tables, planes: Planes, place: Place) -> int:
    """The rings' best correlation, at a place's own size and at the target's first. They climb in halving steps."""
    best_q16, first_q16 = 0, model.first_sides_q16
    for width_q16, height_q16 in (place[2], place[3]), (first_q16[0], first_q16[1]):
        top, top_q16 = (place[0], place[1], width_q16, height_q16), 0
        step_q16 = times(width_q16 + height_q16, RING_STEP_Q16 >> 1)
        for climb in range(RING_CLIMBS):
            for right, down in RING_MOVES:
                if right or down or not climb:
                    tried = top[0] + right * step_q16, top[1] + down * step_q16, width_q16, height_q16
                    turned_q16 = turned_likeness_q16(scratch.rings_q3, model.rings_q3, tables, planes, tried)
                    top, top_q16 = (tried, turned_q16) if turned_q16 > top_q16 else (top, top_q16)
            step_q16 >>= 1
            if top_q16 < HOPELESS_RINGS_Q16:
                break
        best_q16 = max(best_q16, top_q16)
    return best_q16
