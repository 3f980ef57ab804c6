"""The `scale-space` method: a blob of colour likelihood, followed in position and in scale."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import (
    APPEARANCE,
    VIEW,
    colour_confidence_q15,
    learn,
    likeness_q15,
    observe,
    similarity_at_q15,
)
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, clamp, exp_q16, shift_round, times
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import absorb
from edge_tracker.core.jit import kernel
from edge_tracker.core.motion import tick_us
from edge_tracker.core.presence import conclude, expected_place, should_search
from edge_tracker.core.published import COMMON, SMALL_STEP_Q16, TILE_BOXES_Q8, common_options, scan_frame, should_learn
from edge_tracker.core.records import (
    Layout,
    Place,
    Scratch,
    Struct,
    Tables,
    Workspace,
    fixed,
    new_record,
    record_type,
)
from edge_tracker.core.sampling import COLOUR, choose_lattice, cover
from edge_tracker.core.scale_space import LIMITS, REACH_Q8, fill_log_ratios, position_step_q16, scale_step_q16
from edge_tracker.core.search import PROBES, SCAN, advance_search, proposal
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import TARGET, Report, moved, place_of, report, zoomed
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import BLOB_PROBE_ROUNDS, BLOB_ROUNDS, BLOB_SAMPLES, SAMPLES, SCALE_BASE

LEAST_ZOOM_Q16, MOST_ZOOM_Q16 = fixed(tuning.LEAST_ZOOM, 16), fixed(tuning.MOST_ZOOM, 16)
LOG_BASE_Q16 = fixed(math.log(SCALE_BASE), 16)

STATE: Layout = {"target": TARGET, "colour": APPEARANCE}
SCRATCH = record_type(blob=VIEW, box=VIEW, candidate_root_q15=(np.uint16, BINS), scan=SCAN)
OPTIONS = record_type(common=COMMON, full_kernel=np.bool_, against_candidate=np.bool_, limits=LIMITS)

Match = tuple[Place, int, int]  # After the place come its confidence and its ρ, in Q15.


def new_workspace(state: Struct, settings: Mapping[str, Any]) -> Workspace:
    most_q12 = fixed(settings["weight_limit"], 12)
    least_q12 = -most_q12 if settings["negative_weights"] else 0
    options = new_record(
        OPTIONS,
        common=common_options(settings),
        full_kernel=settings["kernel"] == "full",
        against_candidate=settings["weights"] == "candidate",
        limits=new_record(LIMITS, floor_q30=fixed(settings["share_floor"], 30), least_q12=least_q12, most_q12=most_q12),
    )
    return Workspace(state, new_record(SCRATCH), new_tables(), options)


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, tables, options = work
    place = place_of(state.target)
    learn(state.colour, scratch.box, tables, planes, COLOUR, place, ONE_Q15)
    scan_frame(scratch.scan, scratch.box, state.colour, state.target, planes)
    matches = [locate(*work, planes, (x, y, *place[2:]), BLOB_ROUNDS) for x, y in scratch.scan.peaks_q16.tolist()]
    return likeness_q15(state.colour), [
        match[0] for match in matches if match[1] >= options.common.rules.candidate_threshold_q15
    ]


@kernel
def step(state: Struct, scratch: Scratch, tables: Tables, options: Struct, planes: Planes, time_ns: int) -> Report:
    target, common, rules = state.target, options.common, options.common.rules
    elapsed_us = tick_us(target, time_ns, common.period_ns)
    best = locate(
        state, scratch, tables, options, planes, expected_place(target, rules, elapsed_us, planes), BLOB_ROUNDS
    )
    if should_search(target, rules, best[1]):
        scan_frame(scratch.scan, scratch.box, state.colour, target, planes)
        for probe in range(PROBES):
            proposed = proposal(scratch.scan, target, probe, TILE_BOXES_Q8, planes)
            other = locate(state, scratch, tables, options, planes, proposed, BLOB_PROBE_ROUNDS)
            if other[1] > max(best[1], rules.candidate_threshold_q15):
                best = other
        advance_search(target)
    found, confidence_q15, rho_q15 = best
    conclude(target, rules, found, confidence_q15, elapsed_us, planes)
    if should_learn(target, common, rho_q15):
        learn(state.colour, scratch.box, tables, planes, COLOUR, found, common.model_blend_q15)
    return report(target)


@kernel
def locate(
    state: Struct, scratch: Scratch, tables: Tables, options: Struct, planes: Planes, place: Place, rounds: int
) -> Match:
    """The blob nearest to a place, with a share of its change in size."""
    choose_lattice(scratch.box.window, COLOUR, place, SAMPLES)
    weigh_colours(state, scratch, tables, options, planes, place)
    peak, zoom_q16 = climb(scratch.blob, tables, options.full_kernel, planes, place, rounds)
    zoom_q16 = blend(ONE_Q16, zoom_q16, options.common.size_blend_q15)
    found = zoomed((peak[0], peak[1], place[2], place[3]), zoom_q16, planes)
    rho_q15 = similarity_at_q15(state.colour, scratch.box, tables, planes, found)
    return found, colour_confidence_q15(rho_q15, likeness_q15(state.colour)), rho_q15


@kernel
def weigh_colours(
    state: Struct, scratch: Scratch, tables: Tables, options: Struct, planes: Planes, place: Place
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
    fill_log_ratios(scratch.blob.weights_q12, model_root_q15, other_root_q15, options.limits, tables)


@kernel
def climb(
    view: Scratch, tables: Tables, full_kernel: bool, planes: Planes, start: Place, rounds: int
) -> tuple[Place, int]:
    """Step in position and in scale by turns, until both steps are small. Returns the peak and its Q16 zoom."""
    kernel_table = tables.dog_shift_q12 if full_kernel else tables.gaussian_q14
    size_table = tables.dog_shift_size_q12 if full_kernel else tables.gaussian_q14
    choose_lattice(view.window, COLOUR, start, BLOB_SAMPLES)
    place, zoom_q16, last_right_q16, last_down_q16 = start, ONE_Q16, 0, 0
    for _ in range(rounds):
        cover(view.window, planes, place, REACH_Q8)
        right_q16, down_q16 = position_step_q16(view, kernel_table, size_table)
        if right_q16 * last_right_q16 + down_q16 * last_down_q16 < 0:  # A step that reverses is damped.
            right_q16, down_q16 = shift_round(right_q16, 1), shift_round(down_q16, 1)
        place = moved(place, shift_round(right_q16 * place[2], 17), shift_round(down_q16 * place[3], 17), planes)
        cover(view.window, planes, place, REACH_Q8)
        growth_q16 = exp_q16(shift_round(scale_step_q16(view, tables) * LOG_BASE_Q16, 16))
        last_right_q16, last_down_q16, last_zoom_q16 = right_q16, down_q16, zoom_q16
        zoom_q16 = clamp(times(zoom_q16, growth_q16), LEAST_ZOOM_Q16, MOST_ZOOM_Q16)
        place = zoomed((place[0], place[1], start[2], start[3]), zoom_q16, planes)
        if max(abs(right_q16), abs(down_q16), abs(zoom_q16 - last_zoom_q16)) < SMALL_STEP_Q16:
            break
    return place, zoom_q16
