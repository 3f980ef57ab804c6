"""Where the target is near its expected place: the filter's peak, as the network corrects it."""

from typing import NamedTuple

from edge_tracker.core.arithmetic import ONE_Q16, blend, clamp, divide_round, ramp_q16, shift_round, times
from edge_tracker.core.fused.asking import Answer, ask
from edge_tracker.core.fused.describing import describe
from edge_tracker.core.fused.gallery import target_distance_q16
from edge_tracker.core.fused.grid import grid_of
from edge_tracker.core.fused.looking import Match
from edge_tracker.core.fused.mean_features import is_unchanged
from edge_tracker.core.fused.model import COLOUR, LARGEST_CORRECTION_Q16, boxes_away_q16, log_ratio_q16, resized
from edge_tracker.core.fused.network import take_keys
from edge_tracker.core.fused.recognising import BLIND_PENALTY_Q16, search_confidence_q16
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Array, Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.target import LOST, TRACKING, moved
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import COASTING_FRAMES, GALLERY_LAG

REST_SPEED_Q16 = fixed(tuning.REST_SPEED, 16)
CALM_CONFIDENCE_Q16 = fixed(tuning.CALM_CONFIDENCE, 16)
FOLLOW_CONFIDENCE_Q16 = fixed(tuning.FOLLOW_CONFIDENCE, 16)
FOLLOW_PENALTIES_Q16 = fixed(tuning.FOLLOW_PENALTY, 16), fixed(tuning.SIZE_PENALTY, 16)
DOUBT_PENALTIES_Q16 = fixed(tuning.DOUBT_PENALTY, 16), fixed(tuning.SIZE_PENALTY, 16)
RETRY_PENALTIES_Q16 = fixed(tuning.DOUBT_PENALTY, 16), fixed(tuning.SIZE_PENALTY / 2, 16)
RETRY_PRESENCE_Q16 = fixed(tuning.RETRY_PRESENCE, 16)
RETRY_GROWTH_Q16 = fixed(tuning.RETRY_GROWTH, 16)
RETRY_SQUARENESS_Q16 = fixed(tuning.RETRY_SQUARENESS, 16)
FILTER_TRUST_Q16 = fixed(tuning.FILTER_TRUST_FROM, 16), fixed(tuning.FILTER_TRUST_SPAN, 16)
NETWORK_TRUST_Q16 = fixed(tuning.NETWORK_TRUST_FROM, 16), fixed(tuning.NETWORK_TRUST_SPAN, 16)
CENTRE_GAIN_Q16 = fixed(tuning.CENTRE_GAIN, 16)
LEAST_TRUST_Q16 = fixed(tuning.LEAST_TRUST, 16)
DEAD_ZONE_Q16 = fixed(tuning.DEAD_ZONE, 16)
FILTER_SHARE_Q15 = fixed(tuning.FILTER_SHARE, 15)
LARGE_CORRECTION_Q32 = fixed(tuning.LARGE_CORRECTION**2, 32)
FAMILIAR_CONFIDENCE_Q16 = fixed(tuning.FAMILIAR_CONFIDENCE, 16)
STRANGENESS_Q16 = fixed(tuning.STRANGE_FROM, 16), fixed(tuning.STRANGE_SPAN, 16)
SHAKEN_DROP_Q16, SHAKEN_THRESHOLD_Q16 = fixed(tuning.SHAKEN_DROP, 16), fixed(tuning.SHAKEN_THRESHOLD, 16)
LARGEST_STRETCH_Q16 = 2 << 16


class Sighting(NamedTuple):
    place: Place
    confidence_q16: int
    same_q16: int  # This is how the search would judge the place, or 1 if it was not judged.
    network_place: Place
    filter_trust_q16: int
    network_trust_q16: int  # This is 0 if the network was not asked.
    strangeness_q16: int  # This rises to 1 the less the place looks like the target did a short while ago.
    rests: bool
    has_keys: bool  # The network's window was on the target, and its keys are in the working space.


@inlined
def locate(
    state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, expected: Place, match: Match
) -> Sighting:
    """Ask the network if it is needed, and weigh its answer against the filter's match."""
    target, model, last, (peak, filter_q16) = state.target, state.model, state.answer, match
    is_still = target.state == TRACKING and boxes_away_q16(state, tables, peak) < REST_SPEED_Q16
    rests = is_still and is_unchanged(
        scratch.near.features_q14, model.mean_features_q14, model.last_colours_q14, grid_of(model.columns)
    )
    is_calm = filter_q16 >= CALM_CONFIDENCE_Q16
    filter_trust_q16, network_trust_q16 = ramp_q16(filter_q16, *FILTER_TRUST_Q16), 0
    best: Answer = (peak, -1, 0)
    has_keys = False
    if is_calm and target.state == TRACKING and last.presence_q16 > RETRY_PRESENCE_Q16 and (rests or model.frames & 1):
        if rests:
            last.correction_q16[0] = last.correction_q16[1] = 0
    else:
        follows = filter_q16 >= FOLLOW_CONFIDENCE_Q16
        window, penalties = (peak, FOLLOW_PENALTIES_Q16) if follows else (expected, DOUBT_PENALTIES_Q16)
        for attempt in range(1 if is_calm or is_guessing(target) else 2):
            answer = ask(model, scratch, tables, network, planes, window, penalties)
            if not attempt:
                take_keys(scratch.network)
            best = answer if answer[1] > best[1] else best
            if best[1] >= RETRY_PRESENCE_Q16:
                break
            window = squarer(state, tables, planes, expected, RETRY_SQUARENESS_Q16, RETRY_GROWTH_Q16)
            penalties = RETRY_PENALTIES_Q16
        last.presence_q16 = best[1]
        network_trust_q16 = ramp_q16(last.presence_q16, *NETWORK_TRUST_Q16)
        _set_correction(last, peak, best[0], filter_trust_q16, network_trust_q16)
        has_keys = follows and not scratch.is_colour_blind and not is_large(last.correction_q16)
    blind_q16 = BLIND_PENALTY_Q16 * scratch.is_colour_blind
    place = moved(peak, times(peak[2], last.correction_q16[0]), times(peak[3], last.correction_q16[1]), planes)
    confidence_q16 = max(blend(last.presence_q16, filter_q16, FILTER_SHARE_Q15) - blind_q16, 0)
    is_shaken = network_trust_q16 > 0 and 2 * target.confidence_q15 - confidence_q16 > SHAKEN_DROP_Q16
    same_q16, strangeness_q16 = _recognise(state, scratch, tables, network, planes, best, filter_q16, is_shaken)
    if target.state == LOST:
        confidence_q16 = same_q16
        place = (place[0], place[1], best[0][2], best[0][3]) if target.sightings else place
    elif target.state == TRACKING and same_q16 < SHAKEN_THRESHOLD_Q16:
        confidence_q16 = min(confidence_q16, same_q16)
    return Sighting(
        place, confidence_q16, same_q16, best[0], filter_trust_q16, network_trust_q16, strangeness_q16, rests, has_keys
    )


@inlined
def _recognise(
    state: Struct,
    scratch: Scratch,
    tables: Tables,
    network: Struct,
    planes: Planes,
    answer: Answer,
    filter_q16: int,
    is_shaken: bool,
) -> tuple[int, int]:
    """How the search would judge the answer, and how strange it looks. Neither is worked out without cause."""
    same_q16, strangeness_q16, is_judged = ONE_Q16, 0, is_shaken or state.target.state != TRACKING
    if is_judged or filter_q16 < FAMILIAR_CONFIDENCE_Q16:
        describe(scratch.network, network, tables, planes, answer[0])
        apart_q16 = target_distance_q16(state.model.gallery, tables, scratch.network.descriptor_q12, GALLERY_LAG)
        strangeness_q16 = ramp_q16(apart_q16, *STRANGENESS_Q16)
    if is_judged:
        rho_q16 = scratch.near.cues_q16[COLOUR]
        same_q16 = search_confidence_q16(state, scratch, tables, planes, answer, filter_q16, rho_q16)
    return same_q16, strangeness_q16


@kernel
def is_large(correction_q16: Array) -> bool:
    """What was seen round the filter's peak is then too far off the target to learn from."""
    return correction_q16[0] ** 2 + correction_q16[1] ** 2 > LARGE_CORRECTION_Q32


@kernel
def is_guessing(target: Struct) -> bool:
    """The target is lost, or has been in doubt for so long that the box is only a guess."""
    return target.state == LOST or target.search_cursor >= COASTING_FRAMES


@kernel
def squarer(state: Struct, tables: Tables, planes: Planes, place: Place, share_q16: int, growth_q16: int) -> Place:
    """The place with its shape this share of the way to a square, and grown by this natural logarithm."""
    stretch_q16 = shift_round(log_ratio_q16(tables, place[3], place[2]) * share_q16, 17)
    stretch_q16 = clamp(stretch_q16, -LARGEST_STRETCH_Q16, LARGEST_STRETCH_Q16)
    return resized(state.model, place, growth_q16 + stretch_q16, growth_q16 - stretch_q16, planes)


@kernel
def _set_correction(last: Struct, peak: Place, found: Place, filter_trust_q16: int, network_trust_q16: int) -> None:
    """The centre goes the farther towards the network's, the more that is trusted and the less the filter is."""
    network_q16 = times(network_trust_q16, blend(ONE_Q16, CENTRE_GAIN_Q16, filter_trust_q16 >> 1))
    filter_q16 = times(filter_trust_q16, ONE_Q16 - times(CENTRE_GAIN_Q16, network_trust_q16))
    gain_q16 = divide_round((network_q16 + LEAST_TRUST_Q16) << 16, network_q16 + filter_q16 + 2 * LEAST_TRUST_Q16)
    dead_q16 = times(DEAD_ZONE_Q16, filter_trust_q16)
    for axis in range(2):
        offset_q16 = divide_round((found[axis] - peak[axis]) << 16, peak[2 + axis])
        correction_q16 = times(offset_q16 - clamp(offset_q16, -dead_q16, dead_q16), gain_q16)
        last.correction_q16[axis] = clamp(correction_q16, -LARGEST_CORRECTION_Q16, LARGEST_CORRECTION_Q16)
