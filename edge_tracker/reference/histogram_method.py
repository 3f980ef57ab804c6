"""The `histogram` method: mean shift on the Bhattacharyya weights of gradient or colour histograms."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.appearance import SAMPLES, confidence, learn, likelihoods, likeness, model, shares, surround
from edge_tracker.reference.bins import BINS, COLOUR, feature_bins
from edge_tracker.reference.histograms import similarity, target_shares
from edge_tracker.reference.mean_shift import corrected_for_background, sample_weights
from edge_tracker.reference.motion import tick_s
from edge_tracker.reference.presence import Rules, conclude, expected_place
from edge_tracker.reference.sampling import choose_lattice, cover
from edge_tracker.reference.search import colour_peaks, proposals
from edge_tracker.reference.target import LOST, TRACKING, Floats, Indices, Place, Record, moved, place_of, zoomed

ROUNDS = 20
PROBE_ROUNDS = 4
SMALL_STEP = 1 / 128  # in half-sizes
FALL = 1 / 1024  # ρ must fall by more than this for a step to be halved
TRIAL_ZOOMS = 0.9, 1.1
MOST_CHANCE = 0.5
RULES = Rules(faint=0.15, keep=0.3, claim=0.4, distant=0.7, patience=4, confirmations=3, momentum=0.5)


class Cue(NamedTuple):
    feature: int
    model: Floats
    corrected: Floats
    likeness: float


def start(state: Record, options: Mapping[str, Any], frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    _learn(state, options, frame, 1)
    cues = prepare(state, options)
    found = [
        climb(cues, frame, peak, ROUNDS)
        for peak in colour_peaks(likelihoods(state.colour), frame, place_of(state.target), 0)
    ]
    mean_likeness = sum(cue.likeness for cue in cues) / len(cues)
    return mean_likeness, [at for at, rho in found if confidence(rho, min(mean_likeness, MOST_CHANCE)) >= RULES.distant]


def step(state: Record, options: Mapping[str, Any], frame: Frame, time_ns: int) -> None:
    target, cues, resize = state.target, prepare(state, options), options["size"] == "adaptive"
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    chance = min(sum(cue.likeness for cue in cues) / len(cues), MOST_CHANCE)
    found, rho = climb(cues, frame, expected_place(target, RULES, elapsed_s, frame), ROUNDS)
    if target.state != LOST:
        if resize:
            found, rho = _try_sizes(cues, frame, found, rho, options["size_blend"])
    elif confidence(rho, chance) < RULES.distant:
        for proposed in proposals(likelihoods(state.colour), target, 1, resize, frame):
            other, other_rho = climb(cues, frame, proposed, PROBE_ROUNDS)
            if other_rho > rho and confidence(other_rho, chance) >= RULES.distant:
                found, rho, target.sightings = other, other_rho, 0
    conclude(target, RULES, found, confidence(rho, chance), elapsed_s, frame)
    if target.state == TRACKING and options["update_above"] <= rho < options["update_below"]:
        _learn(state, options, frame, options["model_blend"])


def prepare(state: Record, options: Mapping[str, Any]) -> list[Cue]:
    cues = []
    for name, feature in _features(options).items():
        corrected = shares = model(state[name])
        if options["background_correction"]:
            corrected = corrected_for_background(shares, surround(state[name]))
        cues.append(Cue(feature, shares, corrected, likeness(state[name])))
    return cues


def climb(cues: list[Cue], frame: Frame, place: Place, rounds: int) -> tuple[Place, float]:
    """Mean shift from a place to the nearest peak, halving any step on which ρ falls. Returns the peak and its ρ."""
    trial, rho, height, shift = place, 0.0, 0.0, np.zeros(2)
    for _ in range(rounds):
        trial_rho, trial_height, next_shift = measure(cues, frame, trial)
        if trial_height < height - FALL:
            shift = shift / 2
        else:
            place, rho, height, shift = trial, trial_rho, trial_height, next_shift
        trial = moved(place, shift * place.size / 2, frame)
        if abs(shift).max() < SMALL_STEP:
            break
    return trial, rho


def measure(cues: list[Cue], frame: Frame, place: Place) -> tuple[float, float, Floats]:
    """ρ with the model and with the corrected model, and the mean shift in half-sizes."""
    plain, corrected, weights = 0.0, 0.0, np.zeros(1)
    for cue in cues:
        window = cover(choose_lattice(cue.feature, place, SAMPLES), frame, place, 1)
        candidate = target_shares(window)
        plain += similarity(cue.model, candidate) / len(cues)
        corrected += similarity(cue.corrected, candidate) / len(cues)
        weights = weights + sample_weights(window, cue.corrected, candidate)
    return plain, corrected, window.moment(weights) / (weights.sum() or 1)


def pixel_weights(state: Record, options: Mapping[str, Any], frame: Frame, columns: Indices, rows: Indices) -> Floats:
    features = _features(options).items()
    return np.mean([likelihoods(state[name])[feature_bins(frame, kind, columns, rows)] for name, kind in features], 0)


def histograms(state: Record, options: Mapping[str, Any]) -> dict[str, Floats]:
    bins = {"colour": BINS, "gradient": (256 // options["gradient_step"]) ** 2}
    return {key: value for name in _features(options) for key, value in shares(name, state[name], bins[name]).items()}


def _features(options: Mapping[str, Any]) -> dict[str, int]:
    features = {"colour": COLOUR, "gradient": options["gradient_step"]}
    return {name: feature for name, feature in features.items() if options["feature"] in (name, "both")}


def _try_sizes(cues: list[Cue], frame: Frame, place: Place, rho: float, share: float) -> tuple[Place, float]:
    """Converge at a smaller and a larger size too, and blend in the size with the best ρ."""
    best, best_zoom = place, 1.0
    for zoom in TRIAL_ZOOMS:
        other, other_rho = climb(cues, frame, zoomed(place, zoom, frame), ROUNDS)
        if other_rho > rho + FALL:
            best, best_zoom, rho = other, zoom, other_rho
    return zoomed(Place(best.centre, place.size), 1 + share * (best_zoom - 1), frame), rho


def _learn(state: Record, options: Mapping[str, Any], frame: Frame, share: float) -> None:
    """Colour is learnt whatever the feature, since it guides the search."""
    for name, feature in {"colour": COLOUR, **_features(options)}.items():
        learn(state[name], frame, feature, place_of(state.target), share)
