"""The `fused` method: a correlation filter on gradient histograms and colour weights, corrected by a small network."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend
from edge_tracker.core.fused.asking import learn_first_keys, learn_keys
from edge_tracker.core.fused.colour import surround_match_q16, surround_similarity_q15
from edge_tracker.core.fused.course import (
    COURSE,
    COURSE_EDGE_PENALTY_Q16,
    is_contested,
    place_on_course,
    set_course,
)
from edge_tracker.core.fused.deciding import decide, search_if_in_doubt
from edge_tracker.core.fused.describing import describe
from edge_tracker.core.fused.gallery import remember_target
from edge_tracker.core.fused.grid import grid_of
from edge_tracker.core.fused.learning import learn_first, update_model
from edge_tracker.core.fused.locating import Sighting, locate
from edge_tracker.core.fused.looking import SCRATCH, Match, look, prepare
from edge_tracker.core.fused.model import COLOUR, DOUBT, LAST_ANSWER, MODEL, boxes_away_q16
from edge_tracker.core.fused.network_layout import shared_network
from edge_tracker.core.fused.recognising import FAR_THRESHOLD_Q16
from edge_tracker.core.fused.recovery import note_distractor, sample_distractors, scan
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.motion import predicted, tick_us
from edge_tracker.core.presence import expected_place
from edge_tracker.core.records import Layout, Place, Scratch, Struct, Tables, fixed, new_record, record_type
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import LOST, TARGET, TRACKING, Report, place_of, report
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import DISTRACTOR_EVERY, GALLERY_EVERY, PEAKS
from edge_tracker.parameters.weights import weights_digest as weights_digest

DISTRACTOR_CONFIDENCE_Q16 = fixed(tuning.DISTRACTOR_CONFIDENCE, 16)
FIRST_CONFIDENCE_Q16 = fixed(tuning.FIRST_CONFIDENCE, 16)
MOMENTUM_Q15 = fixed(tuning.MOMENTUM, 15)
EDGE_PENALTY_Q16 = fixed(tuning.EDGE_PENALTY, 16)
CLEAR_CONFIDENCE_Q16 = fixed(tuning.CLEAR_CONFIDENCE, 16)
BLIND_TARGET_RHO_Q16, BLIND_SURROUND_RHO_Q16 = fixed(tuning.BLIND_TARGET_RHO, 16), fixed(tuning.BLIND_SURROUND_RHO, 16)
KEYS_PRESENCE_Q16 = fixed(tuning.KEYS_PRESENCE, 16)
GALLERY_CONFIDENCE_Q16 = fixed(tuning.GALLERY_CONFIDENCE, 16)
FIRST_KEYS_CONFIDENCE_Q16 = fixed(tuning.FIRST_KEYS_CONFIDENCE, 16)

STATE: Layout = {"target": TARGET, "model": MODEL, "answer": LAST_ANSWER, "doubt": DOUBT, "course": COURSE}
OPTIONS = record_type(period_ns=np.int64)


class Workspace(NamedTuple):
    state: Struct
    scratch: Scratch
    tables: Tables
    options: Struct
    network: Struct  # All trackers share this, and none writes to it.


def new_workspace(state: Struct, settings: Mapping[str, Any]) -> Workspace:
    options = new_record(OPTIONS, period_ns=round(1e9 / settings["frame_rate"]))
    return Workspace(state, new_record(SCRATCH), new_tables(), options, shared_network())


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, tables, _, network = work
    scratch.speed_q16 = scratch.is_colour_blind = scratch.side = 0
    learn_first(state, scratch, tables, planes)
    learn_first_keys(state.model, scratch.network, tables, network, planes, place_of(state.target))
    state.answer.presence_q16, state.model.mean_confidence_q16 = ONE_Q16, FIRST_CONFIDENCE_Q16
    scan(state, scratch, planes, 0, False, ONE_Q16)
    matches = [note_distractor(state, scratch, tables, network, planes, peak) for peak in range(PEAKS)]
    look_alikes = [place for place, confidence_q16 in matches if confidence_q16 >= FAR_THRESHOLD_Q16]
    return surround_similarity_q15(tables, state.model.colours), look_alikes


@kernel
def step(
    state: Struct, scratch: Scratch, tables: Tables, options: Struct, network: Struct, planes: Planes, time_ns: int
) -> Report:
    target = state.target
    elapsed_us, was_lost = tick_us(target, time_ns, options.period_ns), target.state == LOST
    scratch.side = (state.model.frames >> 1) & 1  # Each side lasts two frames, since a calm tracker asks in only one.
    expected, match = _filter(state, scratch, tables, network, planes, elapsed_us)
    sighting = locate(state, scratch, tables, network, planes, expected, match)
    sighting, jumped = search_if_in_doubt(state, scratch, tables, network, planes, sighting)
    decide(state, scratch, tables, planes, elapsed_us, expected, sighting)
    if not (was_lost or jumped or target.missed):
        update_model(state, scratch, tables, planes, match[0], sighting)
        if target.state == TRACKING or state.course.frames:
            _teach_network(state, scratch, tables, network, planes, sighting)
    return report(target)


@inlined
def _filter(
    state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, elapsed_us: int
) -> tuple[Place, Match]:
    """Run the filter round the expected place. Returns that place, and the filter's match."""
    target, model, course = state.target, state.model, state.course
    expected = _expect(state, scratch, tables, planes, elapsed_us)
    prepare(model, scratch)
    penalty_q16 = blend(EDGE_PENALTY_Q16, EDGE_PENALTY_Q16 >> 1, scratch.speed_q16 >> 1)
    penalty_q16 = COURSE_EDGE_PENALTY_Q16 if course.frames else penalty_q16
    match = look(scratch.near, model, scratch, tables, planes, expected, penalty_q16)
    scratch.is_colour_blind = scratch.near.cues_q16[COLOUR] < BLIND_TARGET_RHO_Q16 and (
        surround_match_q16(scratch.colour, tables, model.colours, scratch.near, grid_of(model.columns))
        < BLIND_SURROUND_RHO_Q16
    )
    is_clear = target.state == TRACKING and match[1] >= CLEAR_CONFIDENCE_Q16
    if is_clear and not course.frames and is_contested(model, scratch, tables, network, planes, expected):
        set_course(course, target)
        expected = place_on_course(course, target, elapsed_us, planes)
    return expected, match


@kernel
def _expect(state: Struct, scratch: Scratch, tables: Tables, planes: Planes, elapsed_us: int) -> Place:
    """Where to look first. Sets the frame's speed and momentum."""
    target, course = state.target, state.course
    scratch.speed_q16 = min(boxes_away_q16(state, tables, predicted(target, elapsed_us, ONE_Q15, planes)), ONE_Q16)
    scratch.rules.momentum_q15 = blend(MOMENTUM_Q15, ONE_Q15, min(scratch.speed_q16, ONE_Q15))
    if target.state == LOST:
        course.frames = 0
    if course.frames:
        return place_on_course(course, target, elapsed_us, planes)
    return expected_place(target, scratch.rules, elapsed_us, planes)


@inlined
def _teach_network(
    state: Struct, scratch: Scratch, tables: Tables, network: Struct, planes: Planes, sighting: Sighting
) -> None:
    """Learn the keys. When a calm tracker does not ask, learn the target's look or a distractor's score."""
    model, place = state.model, place_of(state.target)
    if not model.has_keys:
        if sighting.confidence_q16 >= FIRST_KEYS_CONFIDENCE_Q16:
            learn_first_keys(model, scratch.network, tables, network, planes, place)
    elif not sighting.rests:
        if sighting.network_trust_q16 and state.answer.presence_q16 > KEYS_PRESENCE_Q16:
            learn_keys(
                model, scratch, tables, network, planes, place, ONE_Q16 - sighting.strangeness_q16, sighting.has_keys
            )
        if model.frames % GALLERY_EVERY == 0 and sighting.confidence_q16 >= GALLERY_CONFIDENCE_Q16:
            describe(scratch.network, network, tables, planes, place)
            remember_target(model.gallery, scratch.network.descriptor_q12)
        is_due = model.frames % DISTRACTOR_EVERY == 2 and not scratch.is_colour_blind
        if is_due and sighting.confidence_q16 >= DISTRACTOR_CONFIDENCE_Q16:
            sample_distractors(state, scratch, tables, network, planes)
