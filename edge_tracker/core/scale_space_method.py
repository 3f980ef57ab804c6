"""The `scale-space` method: a blob of colour likelihood, followed in position and in scale."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import APPEARANCE, SAMPLES, VIEW, confidence_q15, fill_likelihoods, learn, observe
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, exp_q16, shift_round
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import absorb, overlap_q15, similarity_q15
from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import tick_us
from edge_tracker.core.presence import RULES, conclude, expected_place
from edge_tracker.core.records import Layout, Place, Record, Workspace, fixed, new_record, record_type
from edge_tracker.core.sampling import COLOUR, choose_lattice, cover
from edge_tracker.core.scale_space import MOST_WEIGHT_Q12, REACH_Q8, fill_log_ratios, position_step_q16, scale_step_q16
from edge_tracker.core.search import PROBES, SCAN, advance_search, proposal, scan_colours
from edge_tracker.core.tables import SCALE_BASE, new_tables
from edge_tracker.core.target import LOST, TARGET, TRACKING, Report, moved, place_of, report, zoomed
from edge_tracker.frame import Planes

BLOB_SAMPLES = 16
ROUNDS = 12
PROBE_ROUNDS = 3
SMALL_STEP_Q16 = fixed(1 / 128, 16)  # in half-sizes, and of the size
LEAST_ZOOM_Q16, MOST_ZOOM_Q16 = fixed(0.8, 16), fixed(1.25, 16)  # in one climb
LOG_BASE_Q16 = fixed(math.log(SCALE_BASE), 16)
MOST_CHANCE_Q15 = fixed(0.5, 15)
TILE_BOXES_Q8 = 1 << 8

STATE: Layout = {"target": TARGET, "colour": APPEARANCE}
SCRATCH = record_type(blob=VIEW, box=VIEW, candidate_root_q15=(np.uint16, BINS), scan=SCAN)
OPTIONS = record_type(
    rules=RULES,
    period_ns=np.int64,
    full_kernel=np.bool_,
    against_candidate=np.bool_,
    least_weight_q12=np.int64,
    size_blend_q15=np.int64,
    model_blend_q15=np.int64,
    update_below_q15=np.int64,
    update_above_q15=np.int64,
)


def new_workspace(state: Record, settings: Mapping[str, Any]) -> Workspace:
    rules = new_record(
        RULES,
        faint_q15=fixed(0.15, 15),
        keep_q15=fixed(0.3, 15),
        claim_q15=fixed(0.4, 15),
        distant_q15=fixed(0.7, 15),
        patience=4,
        confirmations=3,
        momentum_q15=fixed(0.5, 15),
    )
    shares = "size_blend", "model_blend", "update_below", "update_above"
    options = new_record(
        OPTIONS,
        rules=rules,
        period_ns=round(1e9 / settings["frame_rate"]),
        full_kernel=settings["kernel"] == "full",
        against_candidate=settings["weights"] == "candidate",
        least_weight_q12=-MOST_WEIGHT_Q12 if settings["negative_weights"] else 0,
        **{f"{name}_q15": fixed(settings[name], 15) for name in shares},
    )
    return Workspace(state, new_record(SCRATCH), new_tables(), options)


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, tables, options = work
    place = place_of(state.target)
    learn(state.colour, scratch.box, tables, planes, COLOUR, place, ONE_Q15)
    likeness_q15 = overlap_q15(state.colour.model_root_q15, state.colour.surround_root_q15)
    _scan(state, scratch, planes)
    found = [locate(*work, planes, (x, y, *place[2:]), ROUNDS) for x, y in scratch.scan.peaks_q16.tolist()]
    chance_q15 = min(likeness_q15, MOST_CHANCE_Q15)
    return likeness_q15, [
        at for at, rho_q15 in found if confidence_q15(rho_q15, chance_q15) >= options.rules.distant_q15
    ]


@kernel
def step(state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, time_ns: int) -> Report:
    target, rules = state.target, options.rules
    elapsed_us = tick_us(target, time_ns, options.period_ns)
    chance_q15 = min(overlap_q15(state.colour.model_root_q15, state.colour.surround_root_q15), MOST_CHANCE_Q15)
    expected = expected_place(target, rules, elapsed_us, planes)
    found, rho_q15 = locate(state, scratch, tables, options, planes, expected, ROUNDS)
    if target.state == LOST and confidence_q15(rho_q15, chance_q15) < rules.distant_q15:
        _scan(state, scratch, planes)
        for probe in range(PROBES):
            proposed = proposal(scratch.scan, target, probe, TILE_BOXES_Q8, True, planes)
            other, other_q15 = locate(state, scratch, tables, options, planes, proposed, PROBE_ROUNDS)
            if other_q15 > rho_q15 and confidence_q15(other_q15, chance_q15) >= rules.distant_q15:
                found, rho_q15, target.sightings = other, other_q15, 0
        advance_search(target)
    conclude(target, rules, found, confidence_q15(rho_q15, chance_q15), elapsed_us, planes)
    if target.state == TRACKING and options.update_above_q15 <= rho_q15 < options.update_below_q15:
        learn(state.colour, scratch.box, tables, planes, COLOUR, place_of(target), options.model_blend_q15)
    return report(target)


@kernel
def locate(
    state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, place: Place, rounds: int
) -> tuple[Place, int]:
    """The blob nearest to a place, with a share of its change in size, and the ρ there."""
    choose_lattice(scratch.box.window, COLOUR, place, SAMPLES)
    weigh_colours(state, scratch, tables, options, planes, place)
    peak, zoom_q16 = climb(scratch.blob, tables, options.full_kernel, planes, place, rounds)
    found = zoomed((peak[0], peak[1], place[2], place[3]), blend(ONE_Q16, zoom_q16, options.size_blend_q15), planes)
    observe(scratch.box, tables, planes, found)
    return found, similarity_q15(state.colour.model_root_q15, scratch.box.histogram, tables)


@kernel
def weigh_colours(
    state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, place: Place
) -> None:
    """Each colour's weight: the model against the surround, or against the candidate at the place."""
    other_root_q15 = state.colour.surround_root_q15
    if options.against_candidate:
        other_root_q15 = scratch.candidate_root_q15
        for bin in range(BINS):
            other_root_q15[bin] = 0
        observe(scratch.box, tables, planes, place)
        absorb(other_root_q15, scratch.box.histogram, ONE_Q15, tables)
    model_root_q15 = state.colour.model_root_q15
    fill_log_ratios(scratch.blob.weights_q12, model_root_q15, other_root_q15, options.least_weight_q12, tables)


@kernel
def climb(
    view: Record, tables: Record, full_kernel: bool, planes: Planes, start: Place, rounds: int
) -> tuple[Place, int]:
    """Step in position and in scale by turns, until both steps are small. Returns the peak and its Q16 zoom."""
    kernel_table = tables.dog_shift_q12 if full_kernel else tables.gaussian_q14
    size_table = tables.dog_shift_size_q12 if full_kernel else tables.gaussian_q14
    choose_lattice(view.window, COLOUR, start, BLOB_SAMPLES)
    place, zoom_q16, last_right_q16, last_down_q16 = start, ONE_Q16, 0, 0
    for _ in range(rounds):
        cover(view.window, planes, place, REACH_Q8)
        right_q16, down_q16 = position_step_q16(view, kernel_table, size_table)
        if right_q16 * last_right_q16 + down_q16 * last_down_q16 < 0:  # damp a step that reverses
            right_q16, down_q16 = shift_round(right_q16, 1), shift_round(down_q16, 1)
        place = moved(place, shift_round(right_q16 * place[2], 17), shift_round(down_q16 * place[3], 17), planes)
        cover(view.window, planes, place, REACH_Q8)
        growth_q16 = exp_q16(shift_round(scale_step_q16(view, tables) * LOG_BASE_Q16, 16))
        last_right_q16, last_down_q16, last_zoom_q16 = right_q16, down_q16, zoom_q16
        zoom_q16 = clamp(shift_round(zoom_q16 * growth_q16, 16), LEAST_ZOOM_Q16, MOST_ZOOM_Q16)
        place = zoomed((place[0], place[1], start[2], start[3]), zoom_q16, planes)
        if max(abs(right_q16), abs(down_q16), abs(zoom_q16 - last_zoom_q16)) < SMALL_STEP_Q16:
            break
    return place, zoom_q16


@kernel
def _scan(state: Record, scratch: Record, planes: Planes) -> None:
    fill_likelihoods(scratch.box.weights_q12, state.colour)
    scan_colours(scratch.scan, scratch.box.weights_q12, planes, place_of(state.target), state.target.search_cursor)
