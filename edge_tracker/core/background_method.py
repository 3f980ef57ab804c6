"""The `background` method: mean shift on the differences from a fixed camera's background.

A tracker on its own has the model in its state, and calls `start` and `step`. Trackers that share one model call
`announce`, then `observe` once for all of them, and then `begin` or `follow`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, blend, clamp, divide_round, shift_round, times
from edge_tracker.core.background.body import BODY, MEASURES, MOST_SWELLING_Q16, Ellipse, climb, square_root
from edge_tracker.core.background.grid import MODEL, VIEW, cell_span
from edge_tracker.core.background.model import guess_behind, observe
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.motion import predicted, tick_us
from edge_tracker.core.presence import RULES, conclude, expected_place
from edge_tracker.core.records import (
    Layout,
    Model,
    Place,
    Scratch,
    Struct,
    Workspace,
    fixed,
    new_record,
    record_type,
)
from edge_tracker.core.target import COUNTER_MASK, LOST, TARGET, TRACKING, Report, place_of, report
from edge_tracker.frame import Planes
from edge_tracker.parameters import background as tuning

LEARNING_Q15, SWOLLEN_LEARNING_Q15 = fixed(tuning.LEARNING, 15), fixed(tuning.SWOLLEN_LEARNING, 15)
LOST_BELOW_Q15, CLAIM_ABOVE_Q15 = fixed(tuning.LOST_BELOW, 15), fixed(tuning.CLAIM_ABOVE, 15)
DOUBT_Q15 = fixed(tuning.DOUBT, 15)
FILLED_BOX_Q15 = fixed(tuning.LEAST_FILL * np.pi / 4, 15)

STATE: Layout = {"target": TARGET, "body": BODY, "background": MODEL}
OPTIONS = record_type(rules=RULES, period_ns=np.int64)


def new_workspace(state: Struct, settings: Mapping[str, Any]) -> Workspace:
    """This method has no tables, so its measures take their place."""
    return Workspace(state, new_record(VIEW), new_record(MEASURES), new_options(settings))


def new_options(settings: Mapping[str, Any]) -> Struct:
    rules = new_record(
        RULES,
        lost_threshold_q15=LOST_BELOW_Q15,
        coasting_threshold_q15=fixed(tuning.KEEP_ABOVE, 15),
        tracking_threshold_q15=CLAIM_ABOVE_Q15,
        patience=tuning.PATIENCE,
        confirmations=tuning.CONFIRMATIONS,
        momentum_q15=ONE_Q15,
    )
    return new_record(OPTIONS, rules=rules, period_ns=round(1e9 / settings["frame_rate"]))


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns 1 in Q15 if nothing in the box differs from the background, and no look-alikes."""
    state, view, measures, _ = work
    view.body_count, view.bodies[0] = 1, (*state.target.centre_q16, *state.target.sides_q16, 0)
    observe(state.background, view, planes)
    return begin(state.target, state.body, state.background, view, measures, 0, planes), []


@kernel
def step(state: Struct, view: Scratch, measures: Struct, options: Struct, planes: Planes, time_ns: int) -> Report:
    view.body_count = 1
    announce(state.target, state.body, view, options, 0, planes, time_ns)
    observe(state.background, view, planes)
    return follow(state.target, state.body, state.background, view, measures, options, 0, planes, time_ns)


@kernel
def announce(
    target: Struct, body: Struct, view: Scratch, options: Struct, slot: int, planes: Planes, time_ns: int
) -> None:
    """Tell the model and the other targets where this one is expected in the coming frame."""
    last_ns = target.time_ns
    elapsed_us = tick_us(target, time_ns, options.period_ns)
    target.time_ns = last_ns
    _publish(view, slot, predicted(target, elapsed_us, ONE_Q15, planes), body.slant_q15, target.state)


@kernel
def begin(
    target: Struct, body: Struct, model: Model, view: Scratch, measures: Struct, slot: int, planes: Planes
) -> int:
    """Learn the foreground in the target's box. If there is little, the thing has been there all along."""
    place = place_of(target)
    left, right = cell_span(place[0], place[2], view.cell, view.columns)
    top, bottom = cell_span(place[1], place[3], view.cell, view.rows)
    foreground = 0
    for row in range(top, bottom):
        for column in range(left, right):
            foreground += view.excess[row * view.columns + column] > 0
    if 8 * foreground < (right - left) * (bottom - top):
        guess_behind(model, view, place)
    ellipse = place[0], place[1], place[2], place[3], 0
    body.luma_spread_q8 = 255 << 8
    for _ in range(tuning.FIRST_CLIMBS):
        ellipse = climb(measures, body, model, view, slot, ellipse, planes)
        _learn(body, measures, ellipse, ONE_Q15)
    for axis in range(2):
        target.centre_q16[axis], target.sides_q16[axis] = ellipse[axis], ellipse[2 + axis]
    body.slant_q15 = ellipse[4]
    _publish(view, slot, place_of(target), body.slant_q15, TRACKING)
    return 0 if body.area_q8 else ONE_Q15


@kernel
def follow(
    target: Struct,
    body: Struct,
    model: Model,
    view: Scratch,
    measures: Struct,
    options: Struct,
    slot: int,
    planes: Planes,
    time_ns: int,
) -> Report:
    """Find the target in the frame that the model has just observed."""
    elapsed_us = tick_us(target, time_ns, options.period_ns)
    body.luma_q8 = clamp(shift_round(body.luma_q8 * view.gain_q14, 14), -255 << 8, 255 << 8)
    body.contrast_q8 = min(shift_round(body.contrast_q8 * view.gain_q14, 14), 255 << 8)
    x_q16, y_q16, width_q16, height_q16 = expected_place(target, options.rules, elapsed_us, planes)
    found = climb(measures, body, model, view, slot, (x_q16, y_q16, width_q16, height_q16, body.slant_q15), planes)
    confidence_q15, touches = _confidence_q15(measures, body, target, found), measures.touches
    blob = _nearest_free_blob(target, body, view, slot) if confidence_q15 < CLAIM_ABOVE_Q15 else -1
    if blob >= 0:
        x_q16, y_q16 = _centre_q16(view.blobs[blob], view.cell)
        other = climb(measures, body, model, view, slot, (x_q16, y_q16, width_q16, height_q16, 0), planes)
        other_confidence_q15 = _confidence_q15(measures, body, target, other)
        if other_confidence_q15 >= CLAIM_ABOVE_Q15:
            found, confidence_q15, touches = other, other_confidence_q15, measures.touches
    conclude(target, options.rules, (found[0], found[1], found[2], found[3]), confidence_q15, elapsed_us, planes)
    if target.state == LOST:
        target.search_cursor = (target.search_cursor + 1) & COUNTER_MASK
    elif not target.missed:
        body.slant_q15 = found[4]
    body.touching = min(body.touching + 1, tuning.DOUBT_FRAMES) if touches else 0
    if target.state == TRACKING and not touches and confidence_q15 >= CLAIM_ABOVE_Q15:
        _learn(body, measures, found, LEARNING_Q15)
    margin_q16 = min(
        2 * min(found[0], (planes.width << 16) - found[0]) - found[2],
        2 * min(found[1], (planes.height << 16) - found[1]) - found[3],
    )
    body.frames = min(body.frames + 1, tuning.YOUNG_FRAMES) if margin_q16 > 0 else 0
    _publish(view, slot, place_of(target), body.slant_q15, target.state)
    return report(target)


@kernel
def _publish(view: Scratch, slot: int, place: Place, slant_q15: int, state: int) -> None:
    row = view.bodies[slot]
    row[0], row[1], row[2], row[3], row[4] = place[0], place[1], 0 if state == LOST else place[2], place[3], slant_q15


@kernel
def _learn(body: Struct, measures: Struct, found: Ellipse, share_q15: int) -> None:
    span_q16 = square_root(found[2] * found[2] + found[3] * found[3])
    if body.frames == tuning.YOUNG_FRAMES and 32 * span_q16 > 31 * times(body.span_q16, MOST_SWELLING_Q16):
        share_q15 = SWOLLEN_LEARNING_Q15
    body.span_q16 = blend(body.span_q16, span_q16, share_q15)
    body.area_q8 = blend(body.area_q8, measures.area_q8, share_q15)
    body.contrast_q8 = blend(body.contrast_q8, measures.contrast_q8, share_q15)
    body.luma_q8 = blend(body.luma_q8, measures.luma_q8, share_q15)
    body.luma_spread_q8 = blend(body.luma_spread_q8, measures.luma_spread_q8, share_q15)


@kernel
def _confidence_q15(measures: Struct, body: Struct, target: Struct, found: Ellipse) -> int:
    """The share of the usual area that is seen. It is less if the ellipse is hollow, or mostly within another."""
    filled_q8 = shift_round(shift_round(found[2] * found[3], 24) * FILLED_BOX_Q15, 15)
    filled_q8 = shift_round(filled_q8 * (2 * ONE_Q15 - abs(found[4])), 16)  # A slanted ellipse fills less of its box.
    confidence_q15 = min(divide_round(measures.area_q8 << 15, max(body.area_q8, filled_q8)), ONE_Q15)
    if 2 * measures.hidden_q15 > ONE_Q15:
        return 0 if target.state == LOST else min(confidence_q15, DOUBT_Q15)
    return confidence_q15


@inlined
def _nearest_free_blob(target: Struct, body: Struct, view: Scratch, slot: int) -> int:
    """The index of the nearest thing of about the target's area that no other target is on, or -1."""
    boxes = min(tuning.SEARCH_BOXES + target.search_cursor // tuning.SEARCH_FRAMES_A_BOX, 1 << 12)
    nearest, nearest_q16 = -1, boxes * max(target.sides_q16[0], target.sides_q16[1])
    for index in range(view.blob_count):
        blob = view.blobs[index]
        x_q16, y_q16 = _centre_q16(blob, view.cell)
        distance_q16 = abs(x_q16 - target.centre_q16[0]) + abs(y_q16 - target.centre_q16[1])
        area_q8 = blob.area * view.cell * view.cell << 8
        is_free = blob.kind == tuning.THING and body.area_q8 <= 2 * area_q8 <= 10 * body.area_q8
        for other in range(view.body_count):
            row = view.bodies[other]
            if other != slot and 2 * abs(x_q16 - row[0]) < row[2] and 2 * abs(y_q16 - row[1]) < row[3]:
                is_free = False
        if is_free and distance_q16 < nearest_q16:
            nearest, nearest_q16 = index, distance_q16
    return nearest


@kernel
def _centre_q16(blob: Struct, cell: int) -> tuple[int, int]:
    x_q16, y_q16 = divide_round(blob.sum_x << 16, blob.mass), divide_round(blob.sum_y << 16, blob.mass)
    return (x_q16 + (1 << 15)) * cell, (y_q16 + (1 << 15)) * cell
