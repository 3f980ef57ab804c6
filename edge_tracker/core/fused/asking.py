"""Asking the network about a window, and reading one box from its answers at all places."""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, divide_round, interpolate, shift_round, times
from edge_tracker.core.fused.describing import describe
from edge_tracker.core.fused.gallery import remember_target
from edge_tracker.core.fused.looking import look
from edge_tracker.core.fused.model import resized
from edge_tracker.core.fused.network import KEY_LENGTH, answer, embed, take_keys
from edge_tracker.core.fused.network_layout import ANSWERS
from edge_tracker.core.fused.rings import sample_rings
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import LANES, convert, load, store
from edge_tracker.core.pixels import part_of
from edge_tracker.core.records import Array, Model, Place, Scratch, Struct, Tables, fixed
from edge_tracker.core.tables import DECAY_BITS, DECAY_END
from edge_tracker.core.target import moved
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.architecture import (
    BOX_OUTPUT,
    BOX_OUTPUT_SCALE,
    IDENTITY,
    LARGEST_BOX_OUTPUT,
    PLACES,
    PLACES_PER_BOX,
    PRESENCE,
    SIDES,
)

FIRST_ANSWER, OUTPUTS = ANSWERS.first, ANSWERS.channels
MIDDLE = PLACES * PLACES // 2
OUTPUT_SCALE_Q8 = fixed(BOX_OUTPUT_SCALE, 8)
LARGEST_OUTPUT_Q16 = fixed(LARGEST_BOX_OUTPUT, 16)
DISAGREEMENT_PENALTY_Q16 = fixed(1 / (2 * tuning.AGREEMENT_SIGMA**2), 16)
PER_IDENTITY_Q16 = fixed(1 / tuning.IDENTITY_SPAN, 16)
MOST_IDENTITY_Q16 = fixed(tuning.MOST_IDENTITY, 16)
KEYS_RATE_Q15, BLIND_KEYS_RATE_Q15 = fixed(tuning.KEYS_RATE, 15), fixed(tuning.BLIND_KEYS_RATE, 15)

Answer: TypeAlias = tuple[Place, int, int]  # The place that was found has a Q16 presence and identity.
Penalties: TypeAlias = tuple[int, int]  # These are Q16, on the squared offset and on the squared change in size.
Box: TypeAlias = tuple[int, int, int, int]  # These are the Q16 offset in boxes, and the logarithms of the sides.


@inlined
def ask(
    model: Model, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, place: Place, penalties: Penalties
) -> Answer:
    """Until a target has keys, the filter answers in the network's stead."""
    if not model.has_keys:
        found, confidence_q16 = look(scratch.far, model, scratch, tables, planes, place, 0)
        return found, confidence_q16, confidence_q16
    work, side = scratch.network, scratch.side
    _embed(model, work, tables, network, planes, place, side, scratch.is_colour_blind)
    first_q12 = model.grey_keys_q12[side] if scratch.is_colour_blind else model.first_keys_q12[side]
    answer(work, network, first_q12, first_q12 if scratch.is_colour_blind else model.recent_keys_q12[side])
    return read_answer(model, work, tables, planes, place, side, penalties)


@inlined
def learn_first_keys(
    model: Model, work: Scratch, tables: Tables, network: Struct, planes: Planes, place: Place
) -> None:
    """Learn all that recognises the target: its first descriptor, its rings and its keys."""
    describe(work, network, tables, planes, place)
    remember_target(model.gallery, work.descriptor_q12)
    sample_rings(model.rings_q3, tables, planes, place)
    for view in range(2 * SIDES):
        in_grey, side = divmod(view, SIDES)
        _embed(model, work, tables, network, planes, place, side, in_grey)
        take_keys(work)
        blend_keys(model.grey_keys_q12[side] if in_grey else model.first_keys_q12[side], work.keys_q12, ONE_Q15)
        blend_keys(model.recent_keys_q12[side], model.first_keys_q12[side], ONE_Q15)
    model.has_keys = 1


@inlined
def learn_keys(
    model: Model,
    scratch: Scratch,
    tables: Tables,
    network: Struct,
    planes: Planes,
    place: Place,
    pace_q16: int,
    are_taken: bool,
) -> None:
    """Blend the keys of a place into the recent ones of the frame's side. They may have been taken already.

    A new light is noticed in only a few frames, so both sides then learn it, and so do the first keys.
    """
    work, renewal_q15 = scratch.network, BLIND_KEYS_RATE_Q15 * scratch.is_colour_blind
    for side in range(SIDES):
        if side == scratch.side or scratch.is_colour_blind:
            if not are_taken:
                _embed(model, work, tables, network, planes, place, side, False)
                take_keys(work)
            blend_keys(model.recent_keys_q12[side], work.keys_q12, max(renewal_q15, times(KEYS_RATE_Q15, pace_q16)))
            blend_keys(model.first_keys_q12[side], work.keys_q12, renewal_q15)


@kernel
def blend_keys(keys_q12: Array, new_q12: Array, share_q15: int) -> None:
    for i in range(0, KEY_LENGTH, LANES):
        old_q12 = convert(load(keys_q12, i), np.int32)
        store(keys_q12, i, blend(old_q12, convert(load(new_q12, i), np.int32), share_q15))


@kernel
def read_answer(
    model: Model, work: Scratch, tables: Tables, planes: Planes, place: Place, side: int, penalties: Penalties
) -> Answer:
    """Take the best place, and then one step of mean shift over the boxes that agree with it."""
    scores_q24 = work.scores_q24
    for number in range(PLACES * PLACES):
        x, y, width, height = _box(work, number)
        penalty_q16 = times(_squared(x, y), penalties[0]) + times(_squared(width, height), penalties[1])
        presence_q24 = logistic_q24(tables, work.maps[FIRST_ANSWER + number * OUTPUTS + PRESENCE])
        scores_q24[number] = shift_round(presence_q24 * _decay_q24(tables, penalty_q16), 24)
    best = MIDDLE
    for number in range(PLACES * PLACES):
        best = number if scores_q24[number] > scores_q24[best] else best
    top, mass, sums = _box(work, best), 0, (0, 0, 0, 0)
    for number in range(PLACES * PLACES):
        x, y, width, height = _box(work, number)
        share_q16 = divide_round(scores_q24[number] << 16, scores_q24[best])
        agreement_q24 = _decay_q24(tables, times(_squared(x - top[0], y - top[1]), DISAGREEMENT_PENALTY_Q16))
        weight = shift_round(share_q16 * share_q16 * agreement_q24, 32)
        sums = sums[0] + weight * x, sums[1] + weight * y, sums[2] + weight * width, sums[3] + weight * height
        mass += weight
    right_q16, down_q16 = (1 - 2 * side) * divide_round(sums[0], mass), divide_round(sums[1], mass)
    found = moved(place, times(place[2], right_q16), times(place[3], down_q16), planes)
    outputs_q8 = work.maps[FIRST_ANSWER + best * OUTPUTS :]
    return (
        resized(model, found, divide_round(sums[2], mass), divide_round(sums[3], mass), planes),
        shift_round(logistic_q24(tables, outputs_q8[PRESENCE]), 8),
        clamp((ONE_Q16 >> 1) + times(outputs_q8[IDENTITY] << 8, PER_IDENTITY_Q16), 0, MOST_IDENTITY_Q16),
    )


@kernel
def logistic_q24(tables: Tables, logit_q8: int) -> int:
    decay_q24 = _decay_q24(tables, abs(logit_q8) << 8)
    return divide_round((decay_q24 if logit_q8 < 0 else 1 << 24) << 24, (1 << 24) + decay_q24)


@kernel
def box_output_q16(output_q8: int) -> int:
    return clamp(output_q8 * OUTPUT_SCALE_Q8, -LARGEST_OUTPUT_Q16, LARGEST_OUTPUT_Q16)


@kernel
def _box(work: Scratch, number: int) -> Box:
    outputs_q8 = work.maps[FIRST_ANSWER + number * OUTPUTS + BOX_OUTPUT :]
    row, column = divmod(number, PLACES)
    return (
        divide_round((column - PLACES // 2) << 16, PLACES_PER_BOX) + box_output_q16(outputs_q8[0]),
        divide_round((row - PLACES // 2) << 16, PLACES_PER_BOX) + box_output_q16(outputs_q8[1]),
        box_output_q16(outputs_q8[2]),
        box_output_q16(outputs_q8[3]),
    )


@kernel
def _squared(first_q16: int, second_q16: int) -> int:
    return shift_round(first_q16 * first_q16 + second_q16 * second_q16, 16)


@kernel
def _decay_q24(tables: Tables, power_q16: int) -> int:
    """e**-power, for a power that is not negative."""
    return interpolate(tables.decay_q24, min(power_q16, DECAY_END << 16) << DECAY_BITS)


@inlined
def _embed(
    model: Model, work: Scratch, tables: Tables, network: Struct, planes: Planes, place: Place, side: int, in_grey: int
) -> None:
    seen = part_of(planes, 0, 0, planes.width, planes.height, not in_grey)
    embed(work, network, tables, seen, place, side, network.no_colours_q12 if in_grey else model.colours.weights_q12)
