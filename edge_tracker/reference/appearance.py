"""What the two published methods know of a target: the histograms of it and of its surround, in one feature."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import (
    LEAST_MARGIN,
    MOST_CHANCE,
    RARE_SHARE,
    SAMPLES,
    SURROUND_REACH,
    SURROUND_SAMPLES,
)
from edge_tracker.reference.histograms import blended, normalised, similarity, surround_shares, target_shares
from edge_tracker.reference.sampling import choose_lattice, cover
from edge_tracker.reference.target import Floats, Model, Place


def model(appearance: Model) -> Floats:
    return appearance.model_root**2


def surround(appearance: Model) -> Floats:
    return appearance.surround_root**2


def observe(frame: Frame, feature: int, place: Place) -> Floats:
    """The candidate's histogram."""
    return target_shares(cover(choose_lattice(feature, place, SAMPLES), frame, place, 1))


def learn(appearance: Model, frame: Frame, feature: int, place: Place, share: float) -> None:
    """Blend the place's histogram into the model, and take its surround anew."""
    inside = observe(frame, feature, place)
    outside = surround_shares(cover(choose_lattice(feature, place, SURROUND_SAMPLES), frame, place, SURROUND_REACH))
    appearance.model_root = np.sqrt(blended(model(appearance), inside, share))
    appearance.surround_root = np.sqrt(blended(surround(appearance), outside, 1))


def likeness(appearance: Model) -> float:
    """ρ of the target and its surround."""
    return similarity(model(appearance), surround(appearance))


def colour_confidence(rho: float, surround_rho: float) -> float:
    """How far ρ has come from what the surround would score, towards 1."""
    chance = min(surround_rho, MOST_CHANCE)
    return min(max((rho - chance) / (1 - chance), 0), 1)


def gradient_confidence(rho: float, surround_rho: float) -> float:
    """Gradients look alike nearly everywhere, so they count only as far as the target's stand out."""
    return min(max((rho - surround_rho) / max(1 - surround_rho, LEAST_MARGIN), 0), 1)


def likelihoods(appearance: Model) -> Floats:
    """target / (target + surround) for each bin."""
    return model(appearance) / (model(appearance) + surround(appearance) + RARE_SHARE)


def shares(name: str, appearance: Model, bins: int) -> dict[str, Floats]:
    return {name: normalised(model(appearance)[:bins]), f"{name} surround": normalised(surround(appearance)[:bins])}
