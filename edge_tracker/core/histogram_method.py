"""The `histogram` method: mean shift on the Bhattacharyya weights of gradient or colour histograms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import APPEARANCE, SAMPLES, VIEW, confidence_q15, fill_likelihoods, learn, observe
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, blend, divide_round, shift_round
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import overlap_q15
from edge_tracker.core.jit import kernel
from edge_tracker.core.mean_shift import correct_for_background, pull, weigh_bins
from edge_tracker.core.motion import tick_us
from edge_tracker.core.presence import RULES, conclude, expected_place
from edge_tracker.core.records import Layout, Place, Record, Workspace, fixed, new_record, record_type
from edge_tracker.core.sampling import COLOUR, choose_lattice
from edge_tracker.core.search import PROBES, SCAN, advance_search, proposal, scan_colours
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import LOST, TARGET, TRACKING, Report, moved, place_of, report, zoomed
from edge_tracker.frame import Planes

ROUNDS = 20
PROBE_ROUNDS = 4
SMALL_STEP_Q16 = fixed(1 / 128, 16)  # in half-sizes
FALL_Q15 = fixed(1 / 1024, 15)  # ρ must fall by more than this for a step to be halved
TRIAL_ZOOMS_Q16 = fixed(0.9, 16), fixed(1.1, 16)
MOST_CHANCE_Q15 = fixed(0.5, 15)
TILE_BOXES_Q8 = 1 << 8

STATE: Layout = {"target": TARGET, "colour": APPEARANCE, "gradient": APPEARANCE}
SCRATCH = record_type(colour=VIEW, gradient=VIEW, corrected_root_q15=(np.int32, (2, BINS)), scan=SCAN)
OPTIONS = record_type(
    rules=RULES,
    period_ns=np.int64,
    first_feature=np.int64,  # colour is 0 and gradient 1; those from the first to the last are used
    last_feature=np.int64,
    step_bits=np.int64,
    background_correction=np.bool_,
    resize=np.bool_,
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
        first_feature=settings["feature"] == "gradient",
        last_feature=settings["feature"] != "colour",
        step_bits=settings["gradient_step"].bit_length() - 1,
        background_correction=settings["background_correction"],
        resize=settings["size"] == "adaptive",
        **{f"{name}_q15": fixed(settings[name], 15) for name in shares},
    )
    return Workspace(state, new_record(SCRATCH), new_tables(), options)


def start(work: Workspace, planes: Planes) -> tuple[int, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    state, scratch, _, options = work
    place = place_of(state.target)
    _learn(*work, planes, ONE_Q15)
    likeness_q15 = prepare(*work)
    _scan(state, scratch, planes)
    found = [climb(*work, planes, (x, y, *place[2:]), ROUNDS) for x, y in scratch.scan.peaks_q16.tolist()]
    chance_q15 = min(likeness_q15, MOST_CHANCE_Q15)
    return likeness_q15, [
        at for at, rho_q15 in found if confidence_q15(rho_q15, chance_q15) >= options.rules.distant_q15
    ]


@kernel
def step(state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, time_ns: int) -> Report:
    target, rules = state.target, options.rules
    elapsed_us = tick_us(target, time_ns, options.period_ns)
    chance_q15 = min(prepare(state, scratch, tables, options), MOST_CHANCE_Q15)
    expected = expected_place(target, rules, elapsed_us, planes)
    found, rho_q15 = climb(state, scratch, tables, options, planes, expected, ROUNDS)
    if target.state != LOST:
        if options.resize:
            found, rho_q15 = _try_sizes(state, scratch, tables, options, planes, found, rho_q15)
    elif confidence_q15(rho_q15, chance_q15) < rules.distant_q15:
        _scan(state, scratch, planes)
        for probe in range(PROBES):
            proposed = proposal(scratch.scan, target, probe, TILE_BOXES_Q8, options.resize, planes)
            other, other_q15 = climb(state, scratch, tables, options, planes, proposed, PROBE_ROUNDS)
            if other_q15 > rho_q15 and confidence_q15(other_q15, chance_q15) >= rules.distant_q15:
                found, rho_q15, target.sightings = other, other_q15, 0
        advance_search(target)
    conclude(target, rules, found, confidence_q15(rho_q15, chance_q15), elapsed_us, planes)
    if target.state == TRACKING and options.update_above_q15 <= rho_q15 < options.update_below_q15:
        _learn(state, scratch, tables, options, planes, options.model_blend_q15)
    return report(target)


@kernel
def prepare(state: Record, scratch: Record, tables: Record, options: Record) -> int:
    """Work out the corrected models. Returns the model's ρ with the surround."""
    sum_q15 = 0
    for feature in range(options.first_feature, options.last_feature + 1):
        appearance, corrected_root_q15 = (
            state.gradient if feature else state.colour,
            scratch.corrected_root_q15[feature],
        )
        sum_q15 += overlap_q15(appearance.model_root_q15, appearance.surround_root_q15)
        if options.background_correction:
            correct_for_background(corrected_root_q15, appearance, tables)
        else:
            for bin in range(BINS):
                corrected_root_q15[bin] = appearance.model_root_q15[bin]
    return divide_round(sum_q15, options.last_feature + 1 - options.first_feature)


@kernel
def climb(
    state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, place: Place, rounds: int
) -> tuple[Place, int]:
    """Mean shift from a place to the nearest peak, halving any step on which ρ falls. Returns the peak and its ρ."""
    choose_lattice(scratch.colour.window, COLOUR, place, SAMPLES)
    choose_lattice(scratch.gradient.window, options.step_bits, place, SAMPLES)
    trial, rho_q15, height_q15, right_q16, down_q16 = place, 0, 0, 0, 0
    for _ in range(rounds):
        trial_rho_q15, trial_height_q15, next_right_q16, next_down_q16 = measure(
            state, scratch, tables, options, planes, trial
        )
        if trial_height_q15 < height_q15 - FALL_Q15:
            right_q16, down_q16 = shift_round(right_q16, 1), shift_round(down_q16, 1)
        else:
            place, rho_q15, height_q15 = trial, trial_rho_q15, trial_height_q15
            right_q16, down_q16 = next_right_q16, next_down_q16
        trial = moved(place, shift_round(right_q16 * place[2], 17), shift_round(down_q16 * place[3], 17), planes)
        if max(abs(right_q16), abs(down_q16)) < SMALL_STEP_Q16:
            break
    return trial, rho_q15


@kernel
def measure(
    state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, place: Place
) -> tuple[int, int, int, int]:
    """ρ with the model and with the corrected model, in Q15, and the mean shift in Q16 half-sizes."""
    plain_q15 = corrected_q15 = mass_q12 = moment_x_q28 = moment_y_q28 = 0
    for feature in range(options.first_feature, options.last_feature + 1):
        appearance, view = (state.gradient, scratch.gradient) if feature else (state.colour, scratch.colour)
        observe(view, tables, planes, place)
        rhos_q15 = weigh_bins(view, appearance.model_root_q15, scratch.corrected_root_q15[feature], tables)
        plain_q15, corrected_q15 = plain_q15 + rhos_q15[0], corrected_q15 + rhos_q15[1]
        sums = pull(view)
        mass_q12, moment_x_q28, moment_y_q28 = mass_q12 + sums[0], moment_x_q28 + sums[1], moment_y_q28 + sums[2]
    if options.first_feature != options.last_feature:
        plain_q15, corrected_q15 = shift_round(plain_q15, 1), shift_round(corrected_q15, 1)
    return plain_q15, corrected_q15, divide_round(moment_x_q28, mass_q12), divide_round(moment_y_q28, mass_q12)


@kernel
def _try_sizes(
    state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, place: Place, rho_q15: int
) -> tuple[Place, int]:
    """Converge at a smaller and a larger size too, and blend in the size with the best ρ."""
    best, best_zoom_q16 = place, ONE_Q16
    for zoom_q16 in TRIAL_ZOOMS_Q16:
        other, other_q15 = climb(state, scratch, tables, options, planes, zoomed(place, zoom_q16, planes), ROUNDS)
        if other_q15 > rho_q15 + FALL_Q15:
            best, best_zoom_q16, rho_q15 = other, zoom_q16, other_q15
    zoom_q16 = blend(ONE_Q16, best_zoom_q16, options.size_blend_q15)
    return zoomed((best[0], best[1], place[2], place[3]), zoom_q16, planes), rho_q15


@kernel
def _scan(state: Record, scratch: Record, planes: Planes) -> None:
    fill_likelihoods(scratch.colour.weights_q12, state.colour)
    scan_colours(scratch.scan, scratch.colour.weights_q12, planes, place_of(state.target), state.target.search_cursor)


@kernel
def _learn(state: Record, scratch: Record, tables: Record, options: Record, planes: Planes, share_q15: int) -> None:
    """Colour is learnt whatever the feature, since it guides the search."""
    for feature in range(options.last_feature + 1):
        appearance = state.gradient if feature else state.colour
        learn(
            appearance, scratch.colour, tables, planes, feature * options.step_bits, place_of(state.target), share_q15
        )
