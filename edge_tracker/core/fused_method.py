"""The `fused` method: a correlation filter on cells of gradient histograms, plus colour weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, shift_round
from edge_tracker.core.fused.colour import surround_similarity_q15
from edge_tracker.core.fused.course import (
    COURSE,
    COURSE_FALL_Q16,
    hold_course,
    is_contested,
    place_on_course,
    set_course,
)
from edge_tracker.core.fused.learning import keep_up, learn_first
from edge_tracker.core.fused.looking import SCRATCH, look, prepare
from edge_tracker.core.fused.model import MODEL, boxes_away_q16
from edge_tracker.core.fused.recovery import FAR_BAR_Q16, bar_q16, note_impostor, patrol, scan, search
from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import predicted, tick_us
from edge_tracker.core.presence import conclude, expected_place
from edge_tracker.core.records import Layout, Place, Record, Workspace, fixed, new_record, record_type
from edge_tracker.core.search import PEAKS, advance_search, at_peak
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import LOST, TARGET, TRACKING, Report, report
from edge_tracker.frame import Planes

FAINT_Q15, KEEP_Q15, CLAIM_Q15 = fixed(0.44, 15), fixed(0.51, 15), fixed(0.62, 15)
PATIENCE = 3
CONFIRMATIONS = 3  # of a lost target more than a box from where it was; nearer, one sighting will do
SEARCH_Q16 = fixed(0.66, 16)  # below this confidence, other places are tried too
BETTER_Q16 = fixed(0.19, 16)  # and one must be this much better to be taken
LEAP_Q16 = fixed(2.2, 16)  # boxes; a place farther off is confirmed as a lost target's would be
MOMENTUM_Q15 = fixed(0.42, 15)  # of a slow target; at half a box a frame it is 1
FALL_Q16 = fixed(0.28, 16)  # of the response towards the window's edge; at a box a frame it is half this

STATE: Layout = {"target": TARGET, "model": MODEL, "course": COURSE}
OPTIONS = record_type(period_ns=np.int64)


def new_workspace(state: Record, settings: Mapping[str, Any]) -> Workspace:
    options = new_record(OPTIONS, period_ns=round(1e9 / settings["frame_rate"]))
    return Workspace(state, new_record(SCRATCH), new_tables(), options)


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, tables, _ = work
    learn_first(work, planes)
    scan(state, scratch, planes, 0, False)
    places = [at_peak(scratch.scan, state.target, peak) for peak in range(PEAKS)]
    matches = [look(scratch.far, state.model, scratch, tables, planes, place, 0) for place in places]
    for match in matches:
        note_impostor(state, tables, match)
    look_alikes = [place for place, confidence_q16 in matches if confidence_q16 >= FAR_BAR_Q16]
    return surround_similarity_q15(tables, state.model.colours), look_alikes


@kernel
def step(state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, time_ns: int) -> Report:
    target, model, course = state.target, state.model, state.course
    elapsed_us = tick_us(target, time_ns, options.period_ns)
    expected = _expect(state, scratch, tables, planes, elapsed_us)
    prepare(model, scratch)
    fall_q16 = COURSE_FALL_Q16 if course.frames else blend(FALL_Q16, FALL_Q16 >> 1, scratch.speed_q16 >> 1)
    found, confidence_q16 = look(scratch.near, model, scratch, tables, planes, expected, fall_q16)
    is_clear = target.state == TRACKING and confidence_q16 >> 1 >= CLAIM_Q15
    if is_clear and not course.frames and is_contested(scratch.near, model, scratch.speed_q16):
        set_course(course, target)
        expected = place_on_course(course, target, elapsed_us, planes)

    boxes_q16, jumped = boxes_away_q16(state, tables, found), False
    enough_q16 = FAINT_Q15 << 1 if course.frames else SEARCH_Q16  # on a course, a search would find the look-alike
    if confidence_q16 < (bar_q16(state, boxes_q16) if target.state == LOST else enough_q16):
        to_beat_q16 = confidence_q16 + (0 if target.state == LOST else BETTER_Q16)
        other, other_confidence_q16 = search(state, scratch, tables, planes, to_beat_q16)
        jumped, target.sightings = other_confidence_q16 > 0, 0
        if jumped:
            found, confidence_q16, boxes_q16 = other, other_confidence_q16, boxes_away_q16(state, tables, other)
            course.frames, target.state = 0, LOST if boxes_q16 > LEAP_Q16 else target.state
        advance_search(target)
    elif target.state != LOST:
        target.search_cursor = 0

    was_lost = target.state == LOST
    _set_bars(scratch.rules, state, boxes_q16)
    conclude(target, scratch.rules, found, min(shift_round(confidence_q16, 1), ONE_Q15), elapsed_us, planes)
    if course.frames:
        hold_course(course, target, expected, found)
    if not (was_lost or jumped or target.missed):
        learnt = keep_up(state, scratch, tables, planes, boxes_q16, confidence_q16)
        if learnt and confidence_q16 >= SEARCH_Q16:
            patrol(state, scratch, tables, planes)
    return report(target)


@kernel
def _expect(state: Record, scratch: Record, tables: Record, planes: Planes, elapsed_us: int) -> Place:
    """Where to look first. Sets the frame's speed and momentum."""
    target, course = state.target, state.course
    scratch.speed_q16 = min(boxes_away_q16(state, tables, predicted(target, elapsed_us, ONE_Q15, planes)), ONE_Q16)
    scratch.rules.momentum_q15 = blend(MOMENTUM_Q15, ONE_Q15, min(scratch.speed_q16, ONE_Q15))
    if target.state == LOST:
        course.frames = 0
    if course.frames:
        return place_on_course(course, target, elapsed_us, planes)
    return expected_place(target, scratch.rules, elapsed_us, planes)


@kernel
def _set_bars(rules: Record, state: Record, boxes_q16: int) -> None:
    rules.faint_q15, rules.keep_q15, rules.patience = FAINT_Q15, KEEP_Q15, PATIENCE
    rules.claim_q15 = bar_q16(state, boxes_q16) >> 1 if state.target.state == LOST else CLAIM_Q15
    rules.confirmations = CONFIRMATIONS if boxes_q16 > ONE_Q16 else 1
