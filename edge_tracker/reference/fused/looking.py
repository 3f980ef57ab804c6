"""One look of the filter: the best place in a window, and the confidence that the target is there."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import (
    BLURRED_CONTRAST_WEIGHT,
    COLOUR_SHARE,
    CONTRAST_WEIGHT,
    LEAST_LIKENESS,
    LEAST_RHO,
    LIKENESS_DISCOUNT,
    LIKENESS_SHARE,
    MOST_RATIO,
    PATCH_MARGIN,
    REACH,
    RHO_SHARE,
    RIVAL_WEIGHT,
    TYPICAL_PEAK,
    TYPICAL_SHARE,
)
from edge_tracker.reference.fused.cells import Cells, observe, without_mean
from edge_tracker.reference.fused.colour import smooth, target_shares
from edge_tracker.reference.fused.grid import SHIFTS, grid_of
from edge_tracker.reference.fused.mean_features import extract, likeness
from edge_tracker.reference.fused.model import COLOUR, HIGHEST_CUE, LIKENESS, PEAK, cells_of, padded
from edge_tracker.reference.fused.peak import Position, climb, highest, runner_up
from edge_tracker.reference.fused.template import respond
from edge_tracker.reference.histograms import similarity
from edge_tracker.reference.target import Floats, Model, Place, moved

# The peak's cue is the template's score, less some of the best score elsewhere, plus some of the colours' contrast.


class View(NamedTuple):
    place: Place
    confidence: float  # It can pass 1.
    window: Cells  # Its features have their mean taken off.
    patch: Cells  # These cells are centred on the place.
    structure: Floats  # This is the template's response.
    peak: Floats
    top: float  # This is that response at the peak.
    rival: Position  # This is where its response is highest elsewhere.
    colours: Floats  # This is the place's histogram.
    features: Floats
    cues: Floats


def look(model: Model, frame: Frame, place: Place, speed: float, edge_penalty: float = 0) -> View:
    """The response is cut by the edge penalty at the end of the reach, and by less nearer in."""
    grid, covered = grid_of(model.columns), padded(model, place)
    features, bins = observe(frame, covered, grid, REACH)
    window, weights = Cells(without_mean(features), bins), model.colours.weights[bins]
    structure, colour = respond(cells_of(model, "template"), window.features), smooth(weights, grid, model.padding)
    fused = fuse(structure, colour, edge_penalty)
    best = highest(fused)
    peak, top, rival = climb(fused, best), structure[best], runner_up(structure, best)

    found = moved(place, peak * covered.size / grid, frame)
    patch, colours, own_features = observe_patch(model, frame, found)
    contrast = colour[best] - weights.mean()
    cues = np.empty(3)
    cues[PEAK] = np.clip(
        top - RIVAL_WEIGHT * max(structure[rival], 0) + (CONTRAST_WEIGHT + BLURRED_CONTRAST_WEIGHT * speed) * contrast,
        0,
        HIGHEST_CUE,
    )
    cues[COLOUR] = min(similarity(model.colours.inside, colours), 1)
    cues[LIKENESS] = max(likeness(own_features, cells_of(model, "mean_features")), 0)
    sure = confidence(cues, model.usual)
    return View(found, sure, window, patch, structure, peak, top, rival, colours, own_features, cues)


def observe_patch(model: Model, frame: Frame, place: Place) -> tuple[Cells, Floats, Floats]:
    """The cells at a place, their colour histogram, and their features."""
    grid = grid_of(model.columns)
    patch = observe(frame, padded(model, place), grid, PATCH_MARGIN)
    return patch, target_shares(patch.bins, grid, model.padding), extract(patch.features, grid)


def fuse(structure: Floats, colour: Floats, edge_penalty: float) -> Floats:
    nearness = np.maximum(1 - edge_penalty * (SHIFTS**2 + SHIFTS[:, None] ** 2) / REACH**2, 0)
    return ((1 - COLOUR_SHARE) * structure + COLOUR_SHARE * colour) * nearness


def confidence(cues: Floats, usual: Floats) -> float:
    """A mix of the cues, each as a share of its usual value.

    If the features match their running mean closely, that is enough, even when the colours have changed.
    """
    expected_peak = (1 - TYPICAL_SHARE) * usual[PEAK] + TYPICAL_SHARE * TYPICAL_PEAK
    expected = expected_peak, max(usual[COLOUR], LEAST_RHO), max(usual[LIKENESS], LEAST_LIKENESS)
    peak, colour, alike = np.minimum(cues / expected, MOST_RATIO).tolist()
    mixed = (1 - LIKENESS_SHARE) * ((1 - RHO_SHARE) * peak + RHO_SHARE * colour) + LIKENESS_SHARE * alike
    return max(mixed, alike - LIKENESS_DISCOUNT)
