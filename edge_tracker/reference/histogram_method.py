"""The `histogram` method: mean shift on the Bhattacharyya weights of gradient or colour histograms."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import (
    HISTOGRAM_PROBE_ROUNDS,
    HISTOGRAM_ROUNDS,
    LEAST_FALL,
    SAMPLES,
    SMALL_STEP,
    TRIAL_ZOOMS,
)
from edge_tracker.reference.appearance import (
    colour_confidence,
    gradient_confidence,
    learn,
    likelihoods,
    likeness,
    model,
    observe,
    shares,
    surround,
)
from edge_tracker.reference.bins import BINS, COLOUR, feature_bins, gradient_bins_of
from edge_tracker.reference.histograms import similarity, target_shares
from edge_tracker.reference.mean_shift import corrected_for_background, sample_weights
from edge_tracker.reference.motion import tick_s
from edge_tracker.reference.presence import conclude, expected_place
from edge_tracker.reference.published import RULES, Match, Options, look_alikes, search_if_lost, should_learn
from edge_tracker.reference.sampling import choose_lattice, cover
from edge_tracker.reference.target import LOST, Floats, Indices, Model, Place, Struct, moved, place_of, zoomed

BY_COLOUR = {"colour": COLOUR}  # Gradients would lead a probe away from the peak that colour found.


def start(state: Struct, options: Options, frame: Frame) -> tuple[float, list[Place]]:
    """Learn the target. Returns its ρ with its surround, and the places in the frame that would pass for it."""
    for name, feature in learnt_cues(options).items():
        learn(state[name], frame, feature, place_of(state.target), 1)
    least_likeness = min(likeness(state[name]) for name in steering_cues(options))
    return least_likeness, look_alikes(
        state, frame, lambda place: locate(state, options, frame, place, BY_COLOUR, HISTOGRAM_ROUNDS)
    )


def step(state: Struct, options: Options, frame: Frame, time_ns: int) -> None:
    target, resize = state.target, options["size"] == "adaptive"
    elapsed_s = tick_s(target, time_ns, options["frame_rate"])
    best = locate(
        state, options, frame, expected_place(target, RULES, elapsed_s, frame), steering_cues(options), HISTOGRAM_ROUNDS
    )
    if target.state != LOST and resize:
        best = _try_sizes(state, options, frame, best)
    best = search_if_lost(
        state, frame, best, lambda place: locate(state, options, frame, place, BY_COLOUR, HISTOGRAM_PROBE_ROUNDS)
    )
    if not resize:  # The size is fixed, but the search has tried nearby sizes all the same.
        best = best._replace(place=Place(best.place.centre, target.sides.copy()))
    conclude(target, RULES, best.place, best.confidence, elapsed_s, frame)
    for name, feature in learnt_cues(options).items():
        if should_learn(target, options, best.rho if name in steering_cues(options) else best.colour_rho):
            learn(state[name], frame, feature, best.place, options["model_blend"])


def steering_cues(options: Options) -> dict[str, int]:
    """The parts of the state that move the box, each with its feature."""
    features = {"colour": COLOUR, "gradient": options["gradient_step"]}
    return {name: feature for name, feature in features.items() if options["feature"] in (name, "both")}


def learnt_cues(options: Options) -> dict[str, int]:
    """Colour is learnt even where it does not steer: it guides the search."""
    return {"colour": COLOUR, **steering_cues(options)}


def corrected_model(appearance: Model, options: Options) -> Floats:
    if options["background_correction"]:
        return corrected_for_background(model(appearance), surround(appearance))
    return model(appearance)


def locate(state: Struct, options: Options, frame: Frame, place: Place, cues: dict[str, int], rounds: int) -> Match:
    """The peak to which these cues lead from a place. Either cue can vouch for it."""
    peak = climb(
        {feature: corrected_model(state[name], options) for name, feature in cues.items()}, frame, place, rounds
    )
    learnt, steering = learnt_cues(options), steering_cues(options)
    rhos = {name: similarity(model(state[name]), observe(frame, feature, peak)) for name, feature in learnt.items()}
    confidence = colour_confidence(rhos["colour"], likeness(state.colour))
    if "gradient" in rhos:
        blank = state.gradient.model_root[gradient_bins_of(0, 0, learnt["gradient"])]  # Any plain surface has this ρ.
        confidence = max(confidence, gradient_confidence(rhos["gradient"], max(likeness(state.gradient), blank)))
    return Match(peak, confidence, sum(rhos[name] for name in steering) / len(steering), rhos["colour"])


def climb(models: dict[int, Floats], frame: Frame, place: Place, rounds: int) -> Place:
    """Mean shift from a place, halving any step on which ρ falls."""
    trial, height, shift = place, 0.0, np.zeros(2)
    for _ in range(rounds):
        trial_height, next_shift = measure(models, frame, trial)
        if trial_height < height - LEAST_FALL:
            shift = shift / 2
        else:
            place, height, shift = trial, trial_height, next_shift
        trial = moved(place, shift * place.size / 2, frame)
        if abs(shift).max() < SMALL_STEP:
            break
    return trial


def measure(models: dict[int, Floats], frame: Frame, place: Place) -> tuple[float, Floats]:
    """The mean ρ with the models, one for each feature, and the mean shift in half-sizes."""
    rho, weights = 0.0, np.zeros(1)
    for feature, model_shares in models.items():
        window = cover(choose_lattice(feature, place, SAMPLES), frame, place, 1)
        candidate = target_shares(window)
        rho += similarity(model_shares, candidate) / len(models)
        weights = weights + sample_weights(window, model_shares, candidate)
    return rho, window.moment(weights) / (weights.sum() or 1)


def pixel_weights(state: Struct, options: Options, frame: Frame, columns: Indices, rows: Indices) -> Floats:
    cues = steering_cues(options).items()
    return np.mean([likelihoods(state[name])[feature_bins(frame, feature, columns, rows)] for name, feature in cues], 0)


def histograms(state: Struct, options: Options) -> dict[str, Floats]:
    bins = {"colour": BINS, "gradient": (256 // options["gradient_step"]) ** 2}
    return {
        key: value for name in steering_cues(options) for key, value in shares(name, state[name], bins[name]).items()
    }


def _try_sizes(state: Struct, options: Options, frame: Frame, match: Match) -> Match:
    """Converge at a smaller and a larger size too, and blend in the size with the best ρ."""
    best, best_zoom = match, 1.0
    for zoom in TRIAL_ZOOMS:
        other = locate(
            state, options, frame, zoomed(match.place, zoom, frame), steering_cues(options), HISTOGRAM_ROUNDS
        )
        if other.rho > best.rho + LEAST_FALL:
            best, best_zoom = other, zoom
    place = Place(best.place.centre, match.place.size)
    return best._replace(place=zoomed(place, 1 + options["size_blend"] * (best_zoom - 1), frame))
