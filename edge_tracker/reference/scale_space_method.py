"""The `scale-space` method: a blob of colour likelihood, followed in position and in scale."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import (
    BLOB_PROBE_ROUNDS,
    BLOB_ROUNDS,
    BLOB_SAMPLES,
    LEAST_ZOOM,
    MOST_ZOOM,
    REACH,
    SAMPLES,
    SCALE_BASE,
    SMALL_STEP,
)
from edge_tracker.reference.appearance import colour_confidence, learn, likeness, model, observe, shares, surround
from edge_tracker.reference.bins import BINS, COLOUR, colour_bins
from edge_tracker.reference.histograms import similarity, target_shares
from edge_tracker.reference.motion import tick_s
from edge_tracker.reference.presence import conclude, expected_place
from edge_tracker.reference.published import RULES, Match, Options, look_alikes, search_if_lost, should_learn
from edge_tracker.reference.sampling import choose_lattice, cover
from edge_tracker.reference.scale_space import log_ratios, position_step, scale_step, weight_range
from edge_tracker.reference.target import Floats, Indices, Place, Struct, moved, place_of, zoomed


def start(state: Struct, options: Options, frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    learn(state.colour, frame, COLOUR, place_of(state.target), 1)
    return likeness(state.colour), look_alikes(
        state, frame, lambda place: locate(state, options, frame, place, BLOB_ROUNDS)
    )


def step(state: Struct, options: Options, frame: Frame, time_ns: int) -> None:
    target = state.target
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    best = locate(state, options, frame, expected_place(target, RULES, elapsed_s, frame), BLOB_ROUNDS)
    best = search_if_lost(state, frame, best, lambda place: locate(state, options, frame, place, BLOB_PROBE_ROUNDS))
    conclude(target, RULES, best.place, best.confidence, elapsed_s, frame)
    if should_learn(target, options, best.rho):
        learn(state.colour, frame, COLOUR, best.place, options["model_blend"])


def locate(state: Struct, options: Options, frame: Frame, place: Place, rounds: int) -> Match:
    """The blob nearest to a place, with a share of its change in size."""
    weights = colour_weights(state, options, frame, place)
    peak, zoom = climb(weights, options["kernel"] == "full", frame, place, rounds)
    found = zoomed(Place(peak.centre, place.size), 1 + options["size_blend"] * (zoom - 1), frame)
    candidate = target_shares(cover(choose_lattice(COLOUR, place, SAMPLES), frame, found, 1))
    rho = similarity(model(state.colour), candidate)
    return Match(found, colour_confidence(rho, likeness(state.colour)), rho, rho)


def colour_weights(state: Struct, options: Options, frame: Frame, place: Place) -> Floats:
    """Each colour's weight: the model against the surround, or against the candidate at the place."""
    other = observe(frame, COLOUR, place) if options["weights"] == "candidate" else surround(state.colour)
    return log_ratios(model(state.colour), other, options)


def climb(weights: Floats, full_kernel: bool, frame: Frame, start: Place, rounds: int) -> tuple[Place, float]:
    """Step in position and in scale by turns, until both steps are small. Returns the peak and its zoom."""
    lattice = choose_lattice(COLOUR, start, BLOB_SAMPLES)
    place, zoom, last_shift = start, 1.0, np.zeros(2)
    for _ in range(rounds):
        shift = position_step(cover(lattice, frame, place, REACH), weights, full_kernel)
        if shift @ last_shift < 0:  # A step that reverses is damped.
            shift = shift / 2
        place = moved(place, shift * place.size / 2, frame)
        growth = SCALE_BASE ** scale_step(cover(lattice, frame, place, REACH), weights)
        last_shift, last_zoom, zoom = shift, zoom, min(max(zoom * growth, LEAST_ZOOM), MOST_ZOOM)
        place = zoomed(Place(place.centre, start.size), zoom, frame)
        if max(*abs(shift), abs(zoom - last_zoom)) < SMALL_STEP:
            break
    return place, zoom


def pixel_weights(state: Struct, options: Options, frame: Frame, columns: Indices, rows: Indices) -> Floats:
    least, most = weight_range(options)
    weights = colour_weights(state, options, frame, place_of(state.target))
    return (weights[colour_bins(frame, columns, rows)] - least) / (most - least)


def histograms(state: Struct, options: Options) -> dict[str, Floats]:
    return shares("colour", state.colour, BINS)
