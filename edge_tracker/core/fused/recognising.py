"""How surely a place holds the very same target, and how sure that must be before the target is taken up again."""

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, divide_round, ramp_q16, shift_round, times
from edge_tracker.core.fused.asking import Answer
from edge_tracker.core.fused.model import log_ratio_q16
from edge_tracker.core.fused.rings import turned_likeness_q16
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Model, Place, Scratch, Struct, Tables, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import (
    CLUTTER_FRAMES,
    CLUTTER_MOST_FRAMES,
    LATE_FRAMES,
    MOST_CONFIRMATIONS,
    RING_CLIMBS,
    RING_MOVES,
)

IDENTITY_SHARE_Q15 = fixed(tuning.IDENTITY_SHARE, 15)
PRESENCE_SHARE_Q15, BLIND_PRESENCE_SHARE_Q15 = fixed(tuning.PRESENCE_SHARE, 15), fixed(tuning.BLIND_PRESENCE_SHARE, 15)
BLIND_PENALTY_Q16 = fixed(tuning.BLIND_PENALTY, 16)
OTHER_SIZE_PENALTY_Q16 = fixed(tuning.OTHER_SIZE_PENALTY, 16)
RING_STEP_Q16, HOPELESS_RINGS_Q16 = fixed(tuning.RING_STEP, 16), fixed(tuning.HOPELESS_RINGS, 16)
RING_TRUST_Q16 = fixed(tuning.RING_TRUST_FROM, 16), fixed(tuning.RING_TRUST_SPAN, 16)
NEAR_THRESHOLD_Q16, FAR_THRESHOLD_Q16 = fixed(tuning.NEAR_THRESHOLD, 16), fixed(tuning.FAR_THRESHOLD, 16)
FAR_Q16 = fixed(tuning.FAR, 16)
TYPICAL_CONFIDENCE_Q16 = fixed(tuning.TYPICAL_CONFIDENCE, 16)
CLARITY_RATE_Q15, CLARITY_GAIN_Q16 = fixed(tuning.CLARITY_RATE, 15), fixed(tuning.CLARITY_GAIN, 16)
DISTRACTOR_MARGIN_Q16 = fixed(tuning.DISTRACTOR_MARGIN, 16)
DISTRACTOR_CAP_Q16 = fixed(tuning.DISTRACTOR_CAP, 16)
CLUTTER_MARGIN_Q16 = fixed(tuning.CLUTTER_MARGIN, 16)
CLUTTER_GAPS_Q16 = tuple(fixed(gap, 16) for gap in tuning.CLUTTER_GAPS)
CLUTTER_RISE_Q16, CLUTTER_FALL_Q16 = fixed(tuning.CLUTTER_RISE, 16), fixed(tuning.CLUTTER_FALL, 16)
CLUTTER_RANGE_Q16 = fixed(tuning.LEAST_CLUTTER, 16), fixed(tuning.MOST_CLUTTER, 16)
SHARP_DROP_Q16, DROP_GAIN_Q16 = fixed(tuning.SHARP_DROP, 16), fixed(tuning.DROP_GAIN, 16)
DROP_CLUTTER_Q16, BLIND_CLUTTER_Q16 = fixed(tuning.DROP_CLUTTER, 16), fixed(tuning.BLIND_CLUTTER, 16)
EVIDENCE_Q16 = fixed(tuning.EVIDENCE, 16)


@kernel
def search_confidence_q16(
    state: Struct, scratch: Scratch, tables: Tables, planes: Planes, answer: Answer, filter_q16: int
) -> int:
    """How sure it is that a place holds the very same target. The filter fails on one that has turned; rings do not."""
    model, (place, presence_q16, identity_q16) = state.model, answer
    share_q15 = BLIND_PRESENCE_SHARE_Q15 if scratch.is_colour_blind else PRESENCE_SHARE_Q15
    filter_q16 = blend(filter_q16, presence_q16, share_q15)
    filter_q16 = max(filter_q16, ramp_q16(_turned_q16(model, scratch, tables, planes, place), *RING_TRUST_Q16))
    change_q16 = _growth_q16(model, tables, place) - model.sure_growth_q16
    penalty_q16 = times(times(change_q16, change_q16), OTHER_SIZE_PENALTY_Q16)
    penalty_q16 += BLIND_PENALTY_Q16 * scratch.is_colour_blind
    return max(blend(filter_q16, identity_q16, IDENTITY_SHARE_Q15) - penalty_q16, 0)


@kernel
def reacquire_threshold_q16(state: Struct, boxes_q16: int) -> int:
    """The confidence that retakes a target this far away. It is more than anything else was seen to score."""
    model, boxes_q16 = state.model, min(boxes_q16, FAR_Q16)
    threshold_q16 = blend(NEAR_THRESHOLD_Q16, FAR_THRESHOLD_Q16, divide_round(boxes_q16 << 15, FAR_Q16))
    threshold_q16 += times(model.clarity_q16, CLARITY_GAIN_Q16) + state.doubt.clutter_q16
    distractor_q16 = model.distractor_score_q16 + DISTRACTOR_MARGIN_Q16
    distractor_q16 = blend(distractor_q16, min(distractor_q16, DISTRACTOR_CAP_Q16), _lateness_q15(state))
    return max(threshold_q16, times(distractor_q16, min(boxes_q16, ONE_Q16)))


@kernel
def confirmations(boxes_q16: int, margin_q16: int) -> int:
    """A lost target must be seen in more frames in a row the farther off it is, and the more narrowly it passes."""
    evidence_q16 = times(min(boxes_q16, FAR_Q16), EVIDENCE_Q16)
    return min(1 + evidence_q16 // max(margin_q16, 1), MOST_CONFIRMATIONS)


@kernel
def note_clutter(state: Struct, margin_q16: int) -> None:
    """The threshold rises while the search's finds nearly pass, and falls while they are far below it.

    It falls ever more slowly, because a long search returns to the same impostors only now and then.
    """
    gap_q16 = clamp(margin_q16 + CLUTTER_MARGIN_Q16, *CLUTTER_GAPS_Q16)
    frames = min(state.target.search_cursor, CLUTTER_MOST_FRAMES)
    fall_q16 = divide_round(CLUTTER_FALL_Q16 * CLUTTER_FRAMES, CLUTTER_FRAMES + frames)
    change_q16 = times(gap_q16, CLUTTER_RISE_Q16 if gap_q16 > 0 else fall_q16)
    state.doubt.clutter_q16 = clamp(state.doubt.clutter_q16 + change_q16, *CLUTTER_RANGE_Q16)


@kernel
def note_drop(doubt: Struct, drop_q16: int, is_colour_blind: int) -> None:
    """A target that changes its look fades slowly. After a sharp drop it has probably gone, so the threshold rises."""
    doubt.has_faded = drop_q16 < SHARP_DROP_Q16
    most_q16 = BLIND_CLUTTER_Q16 if is_colour_blind else DROP_CLUTTER_Q16
    doubt.clutter_q16 = clamp(times(drop_q16 - SHARP_DROP_Q16, DROP_GAIN_Q16), CLUTTER_RANGE_Q16[0], most_q16)


@kernel
def note_sure_sighting(state: Struct, tables: Tables, place: Place, confidence_q16: int) -> None:
    """Keep the size that the target has, and how clearly it is seen."""
    model = state.model
    rate_q15 = max(CLARITY_RATE_Q15, divide_round(ONE_Q15, model.frames + 2))
    model.clarity_q16 = blend(model.clarity_q16, confidence_q16 - TYPICAL_CONFIDENCE_Q16, rate_q15)
    model.sure_growth_q16 = _growth_q16(model, tables, place)
    state.doubt.clutter_q16 = 0


@kernel
def _growth_q16(model: Model, tables: Tables, place: Place) -> int:
    """The natural logarithm of a place's size over the target's first."""
    first_q16 = model.first_sides_q16
    return shift_round(log_ratio_q16(tables, place[2], first_q16[0]) + log_ratio_q16(tables, place[3], first_q16[1]), 1)


@kernel
def _lateness_q15(state: Struct) -> int:
    return divide_round(min(state.target.search_cursor, LATE_FRAMES) << 15, LATE_FRAMES)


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
