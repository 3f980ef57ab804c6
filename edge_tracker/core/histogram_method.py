"""The `histogram` method: mean shift on the Bhattacharyya weights of gradient or colour histograms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import (
    APPEARANCE,
    VIEW,
    colour_confidence_q15,
    gradient_confidence_q15,
    learn,
    likeness_q15,
    observe,
    similarity_at_q15,
)
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, divide_round, shift_round
from edge_tracker.core.bins import BINS, gradient_bin
from edge_tracker.core.jit import kernel
from edge_tracker.core.mean_shift import correct_for_background, pull, weigh_bins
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
from edge_tracker.core.sampling import COLOUR, choose_lattice
from edge_tracker.core.search import PROBES, SCAN, advance_search, proposal
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import LOST, TARGET, Report, moved, place_of, report, zoomed
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import HISTOGRAM_PROBE_ROUNDS, HISTOGRAM_ROUNDS, SAMPLES

LEAST_FALL_Q15 = fixed(tuning.LEAST_FALL, 15)
BY_COLOUR = 0, 0  # Only colour steers a probe, since gradients would lead it away from the peak that colour found.
TRIAL_ZOOMS_Q16 = tuple(fixed(zoom, 16) for zoom in tuning.TRIAL_ZOOMS)

STATE: Layout = {"target": TARGET, "colour": APPEARANCE, "gradient": APPEARANCE}
SCRATCH = record_type(
    colour=VIEW,
    gradient=VIEW,
    corrected_root_q15=(np.int32, (2, BINS)),
    likeness_q15=(np.int64, 2),
    scan=SCAN,
)
OPTIONS = record_type(
    common=COMMON,
    first_cue=np.int64,  # Colour is 0 and gradient 1. The cues from the first to the last steer the box.
    last_cue=np.int64,
    step_bits=np.int64,
    background_correction=np.bool_,
    resize=np.bool_,
)

Cues = tuple[int, int]  # These are the first and the last cue that steer.
Match = tuple[Place, int, int, int]  # After the place come its confidence, its ρ and its ρ in colour alone, in Q15.


def new_workspace(state: Struct, settings: Mapping[str, Any]) -> Workspace:
    options = new_record(
        OPTIONS,
        common=common_options(settings),
        first_cue=settings["feature"] == "gradient",
        last_cue=settings["feature"] != "colour",
        step_bits=settings["gradient_step"].bit_length() - 1,
        background_correction=settings["background_correction"],
        resize=settings["size"] == "adaptive",
    )
    return Workspace(state, new_record(SCRATCH), new_tables(), options)


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, tables, options = work
    place = place_of(state.target)
    learn(state.colour, scratch.colour, tables, planes, COLOUR, place, ONE_Q15)
    if options.last_cue:
        learn(state.gradient, scratch.gradient, tables, planes, int(options.step_bits), place, ONE_Q15)
    prepare(*work, BY_COLOUR)
    scan_frame(scratch.scan, scratch.colour, state.colour, state.target, planes)
    matches = [
        locate(*work, planes, (x, y, *place[2:]), BY_COLOUR, HISTOGRAM_ROUNDS)
        for x, y in scratch.scan.peaks_q16.tolist()
    ]
    look_alikes = [match[0] for match in matches if match[1] >= options.common.rules.candidate_threshold_q15]
    return int(scratch.likeness_q15[options.first_cue : options.last_cue + 1].min()), look_alikes


@kernel
def step(state: Struct, scratch: Scratch, tables: Tables, options: Struct, planes: Planes, time_ns: int) -> Report:
    target, common, rules = state.target, options.common, options.common.rules
    elapsed_us = tick_us(target, time_ns, common.period_ns)
    cues = options.first_cue, options.last_cue
    prepare(state, scratch, tables, options, cues)
    best = locate(
        state,
        scratch,
        tables,
        options,
        planes,
        expected_place(target, rules, elapsed_us, planes),
        cues,
        HISTOGRAM_ROUNDS,
    )
    if target.state != LOST and options.resize:
        place, best_zoom_q16 = best[0], ONE_Q16
        for zoom_q16 in TRIAL_ZOOMS_Q16:
            other = locate(
                state, scratch, tables, options, planes, zoomed(place, zoom_q16, planes), cues, HISTOGRAM_ROUNDS
            )
            if other[2] > best[2] + LEAST_FALL_Q15:
                best, best_zoom_q16 = other, zoom_q16
        place = best[0][0], best[0][1], place[2], place[3]
        best = zoomed(place, blend(ONE_Q16, best_zoom_q16, common.size_blend_q15), planes), best[1], best[2], best[3]
    if should_search(target, rules, best[1]):
        prepare(state, scratch, tables, options, BY_COLOUR)
        scan_frame(scratch.scan, scratch.colour, state.colour, target, planes)
        for probe in range(PROBES):
            proposed = proposal(scratch.scan, target, probe, TILE_BOXES_Q8, planes)
            other = locate(state, scratch, tables, options, planes, proposed, BY_COLOUR, HISTOGRAM_PROBE_ROUNDS)
            if other[1] > max(best[1], rules.candidate_threshold_q15):
                best = other
        advance_search(target)
    found, confidence_q15, rho_q15, colour_rho_q15 = best
    if not options.resize:  # The size is fixed, but the search has tried nearby sizes all the same.
        found = found[0], found[1], target.sides_q16[0], target.sides_q16[1]
    conclude(target, rules, found, confidence_q15, elapsed_us, planes)
    for cue in range(options.last_cue + 1):  # Colour is learnt even where it does not steer, as it guides the search.
        if should_learn(target, common, rho_q15 if cue >= options.first_cue else colour_rho_q15):
            appearance = state.gradient if cue else state.colour
            learn(appearance, scratch.colour, tables, planes, cue * options.step_bits, found, common.model_blend_q15)
    return report(target)


@kernel
def prepare(state: Struct, scratch: Scratch, tables: Tables, options: Struct, cues: Cues) -> None:
    """Work out what a frame's climbs share: each model's likeness to its surround, and its corrected form."""
    scratch.likeness_q15[0], scratch.likeness_q15[1] = likeness_q15(state.colour), likeness_q15(state.gradient)
    for cue in range(cues[0], cues[1] + 1):
        appearance, corrected_root_q15 = state.gradient if cue else state.colour, scratch.corrected_root_q15[cue]
        if options.background_correction:
            correct_for_background(corrected_root_q15, appearance, tables)
        else:
            for bin in range(BINS):
                corrected_root_q15[bin] = appearance.model_root_q15[bin]


@kernel
def locate(
    state: Struct,
    scratch: Scratch,
    tables: Tables,
    options: Struct,
    planes: Planes,
    place: Place,
    cues: Cues,
    rounds: int,
) -> Match:
    """Mean shift from a place to the nearest peak, halving any step on which ρ falls. Either cue can vouch for it."""
    choose_lattice(scratch.colour.window, COLOUR, place, SAMPLES)
    choose_lattice(scratch.gradient.window, options.step_bits, place, SAMPLES)
    trial, height_q15, right_q16, down_q16 = place, 0, 0, 0
    for _ in range(rounds):
        trial_height_q15, next_right_q16, next_down_q16 = measure(scratch, tables, planes, trial, cues)
        if trial_height_q15 < height_q15 - LEAST_FALL_Q15:
            right_q16, down_q16 = shift_round(right_q16, 1), shift_round(down_q16, 1)
        else:
            place, height_q15, right_q16, down_q16 = trial, trial_height_q15, next_right_q16, next_down_q16
        trial = moved(place, shift_round(right_q16 * place[2], 17), shift_round(down_q16 * place[3], 17), planes)
        if max(abs(right_q16), abs(down_q16)) < SMALL_STEP_Q16:
            break
    rho_q15 = colour_rho_q15 = similarity_at_q15(state.colour, scratch.colour, tables, planes, trial)
    confidence_q15 = colour_confidence_q15(colour_rho_q15, scratch.likeness_q15[0])
    if options.last_cue:
        rho_q15 = similarity_at_q15(state.gradient, scratch.gradient, tables, planes, trial)
        # Any plain surface has this ρ.
        blank_q15 = state.gradient.model_root_q15[gradient_bin(0, 0, options.step_bits)]
        confidence_q15 = max(confidence_q15, gradient_confidence_q15(rho_q15, max(scratch.likeness_q15[1], blank_q15)))
        if not options.first_cue:
            rho_q15 = shift_round(rho_q15 + colour_rho_q15, 1)
    return trial, confidence_q15, rho_q15, colour_rho_q15


@kernel
def measure(scratch: Scratch, tables: Tables, planes: Planes, place: Place, cues: Cues) -> tuple[int, int, int]:
    """The Q15 ρ with the corrected model, and the mean shift in Q16 half-sizes."""
    sum_q15 = mass_q12 = moment_x_q28 = moment_y_q28 = 0
    for cue in range(cues[0], cues[1] + 1):
        view = scratch.gradient if cue else scratch.colour
        observe(view, tables, planes, place)
        sum_q15 += weigh_bins(view, scratch.corrected_root_q15[cue], tables)
        sums = pull(view)
        mass_q12, moment_x_q28, moment_y_q28 = mass_q12 + sums[0], moment_x_q28 + sums[1], moment_y_q28 + sums[2]
    rho_q15 = divide_round(sum_q15, cues[1] + 1 - cues[0])
    return rho_q15, divide_round(moment_x_q28, mass_q12), divide_round(moment_y_q28, mass_q12)
