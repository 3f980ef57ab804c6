"""The `scale-space` method: a blob of colour likelihood, followed in position and in scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.appearance import SAMPLES, confidence, learn, likelihoods, likeness, model, shares, surround
from edge_tracker.reference.bins import BINS, COLOUR, colour_bins
from edge_tracker.reference.histograms import similarity, target_shares
from edge_tracker.reference.motion import tick_s
from edge_tracker.reference.presence import Rules, conclude, expected_place
from edge_tracker.reference.sampling import choose_lattice, cover
from edge_tracker.reference.scale_space import MOST_WEIGHT, REACH, SCALE_BASE, log_ratios, position_step, scale_step
from edge_tracker.reference.search import colour_peaks, proposals
from edge_tracker.reference.target import LOST, TRACKING, Floats, Indices, Place, Record, moved, place_of, zoomed

BLOB_SAMPLES = 16
ROUNDS = 12
PROBE_ROUNDS = 3
SMALL_STEP = 1 / 128  # in half-sizes, and of the size
LEAST_ZOOM, MOST_ZOOM = 0.8, 1.25  # in one climb
MOST_CHANCE = 0.5
RULES = Rules(faint=0.15, keep=0.3, claim=0.4, distant=0.7, patience=4, confirmations=3, momentum=0.5)


def start(state: Record, options: Mapping[str, Any], frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    place = place_of(state.target)
    learn(state.colour, frame, COLOUR, place, 1)
    found = [
        locate(state, options, frame, peak, ROUNDS) for peak in colour_peaks(likelihoods(state.colour), frame, place, 0)
    ]
    chance = min(likeness(state.colour), MOST_CHANCE)
    return likeness(state.colour), [at for at, rho in found if confidence(rho, chance) >= RULES.distant]


def step(state: Record, options: Mapping[str, Any], frame: Frame, time_ns: int) -> None:
    target, chance = state.target, min(likeness(state.colour), MOST_CHANCE)
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    found, rho = locate(state, options, frame, expected_place(target, RULES, elapsed_s, frame), ROUNDS)
    if target.state == LOST and confidence(rho, chance) < RULES.distant:
        for proposed in proposals(likelihoods(state.colour), target, 1, True, frame):
            other, other_rho = locate(state, options, frame, proposed, PROBE_ROUNDS)
            if other_rho > rho and confidence(other_rho, chance) >= RULES.distant:
                found, rho, target.sightings = other, other_rho, 0
    conclude(target, RULES, found, confidence(rho, chance), elapsed_s, frame)
    if target.state == TRACKING and options["update_above"] <= rho < options["update_below"]:
        learn(state.colour, frame, COLOUR, place_of(target), options["model_blend"])


def locate(state: Record, options: Mapping[str, Any], frame: Frame, place: Place, rounds: int) -> tuple[Place, float]:
    """The blob nearest to a place, with a share of its change in size, and the ρ there."""
    weights = colour_weights(state, options, frame, place)
    peak, zoom = climb(weights, options["kernel"] == "full", frame, place, rounds)
    found = zoomed(Place(peak.centre, place.size), 1 + options["size_blend"] * (zoom - 1), frame)
    candidate = target_shares(cover(choose_lattice(COLOUR, place, SAMPLES), frame, found, 1))
    return found, similarity(model(state.colour), candidate)


def colour_weights(state: Record, options: Mapping[str, Any], frame: Frame, place: Place) -> Floats:
    """Each colour's weight: the model against the surround, or against the candidate at the place."""
    other = surround(state.colour)
    if options["weights"] == "candidate":
        other = target_shares(cover(choose_lattice(COLOUR, place, SAMPLES), frame, place, 1))
    return log_ratios(model(state.colour), other, options["negative_weights"])


def climb(weights: Floats, full_kernel: bool, frame: Frame, start: Place, rounds: int) -> tuple[Place, float]:
    """Step in position and in scale by turns, until both steps are small. Returns the peak and its zoom."""
    lattice = choose_lattice(COLOUR, start, BLOB_SAMPLES)
    place, zoom, last_shift = start, 1.0, np.zeros(2)
    for _ in range(rounds):
        shift = position_step(cover(lattice, frame, place, REACH), weights, full_kernel)
        if shift @ last_shift < 0:  # damp a step that reverses
            shift = shift / 2
        place = moved(place, shift * place.size / 2, frame)
        growth = SCALE_BASE ** scale_step(cover(lattice, frame, place, REACH), weights)
        last_shift, last_zoom, zoom = shift, zoom, min(max(zoom * growth, LEAST_ZOOM), MOST_ZOOM)
        place = zoomed(Place(place.centre, start.size), zoom, frame)
        if max(*abs(shift), abs(zoom - last_zoom)) < SMALL_STEP:
            break
    return place, zoom


def pixel_weights(state: Record, options: Mapping[str, Any], frame: Frame, columns: Indices, rows: Indices) -> Floats:
    least = -MOST_WEIGHT if options["negative_weights"] else 0
    weights = colour_weights(state, options, frame, place_of(state.target))
    return (weights[colour_bins(frame, columns, rows)] - least) / (MOST_WEIGHT - least)


def histograms(state: Record, options: Mapping[str, Any]) -> dict[str, Floats]:
    return shares("colour", state.colour, BINS)
