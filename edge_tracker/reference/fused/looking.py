"""One look: the best place in a window, and the confidence that the target is there."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.fused.cells import Cells, observe, without_mean
from edge_tracker.reference.fused.colour import smooth, target_shares
from edge_tracker.reference.fused.grid import REACH, SHIFTS, grid_of
from edge_tracker.reference.fused.model import COLOUR, HIGHEST_CUE, LIKENESS, PEAK, cells_of, padded
from edge_tracker.reference.fused.peak import climb, highest, runner_up
from edge_tracker.reference.fused.portrait import likeness, paint
from edge_tracker.reference.fused.template import respond
from edge_tracker.reference.histograms import similarity
from edge_tracker.reference.target import Floats, Place, Record, moved

COLOUR_SHARE = 0.32  # of the response
PATCH_MARGIN = 1  # cells, so that those under the grid have their true neighbours

# The peak's cue is the template's score, less some of the best score elsewhere, plus some of the colours' contrast.
RIVAL_WEIGHT = 0.27
CONTRAST_WEIGHT = 0.4
BLURRED = 0.4  # more of it at a box a frame, where motion smears the gradients

TYPICAL_PEAK, TYPICAL_SHARE = 0.57, 0.52  # so that a target that was always faint is not judged by itself alone
LEAST_RHO, LEAST_LIKENESS = 0.05, 0.75
MOST_RATIO = 1.12
RHO_SHARE, LIKENESS_SHARE = 0.37, 0.29
LIKENESS_DISCOUNT = 0.14


class View(NamedTuple):
    place: Place  # that was found
    confidence: float  # which can pass 1
    window: Cells  # its features have their mean taken off
    patch: Cells  # centred on the place
    weights: Floats
    structure: Floats  # the template's response
    peak: Floats
    top: float  # that response at the peak
    rival: float  # and the highest elsewhere
    contrast: float  # of the colour weights at the peak with those of the whole window
    colours: Floats  # the place's histogram
    portrait: Floats
    cues: Floats


def look(model: Record, frame: Frame, place: Place, speed: float, fall: float = 0) -> View:
    """The response is cut by `fall` at the end of the reach, and by less nearer in. Speed is in boxes a frame."""
    grid, covered = grid_of(model.columns), padded(model, place)
    features, bins = observe(frame, covered, grid, REACH)
    window, weights = Cells(without_mean(features), bins), model.colours.weights[bins]
    structure, colour = respond(cells_of(model, "template"), window.features), smooth(weights, grid, model.padding)
    fused = fuse(structure, colour, fall)
    best = highest(fused)
    peak, top, rival = climb(fused, best), structure[best], runner_up(structure, best)

    found = moved(place, peak * covered.size / grid, frame)
    patch = observe(frame, padded(model, found), grid, PATCH_MARGIN)
    colours, portrait = target_shares(patch.bins, grid, model.padding), paint(patch.features, grid)
    contrast = colour[best] - weights.mean()
    cues = np.empty(3)
    cues[PEAK] = np.clip(top - RIVAL_WEIGHT * rival + (CONTRAST_WEIGHT + BLURRED * speed) * contrast, 0, HIGHEST_CUE)
    cues[COLOUR] = min(similarity(model.colours.inside, colours), 1)
    cues[LIKENESS] = max(likeness(portrait, cells_of(model, "portrait")), 0)
    sure = confidence(cues, model.usual)
    return View(found, sure, window, patch, weights, structure, peak, top, rival, contrast, colours, portrait, cues)


def fuse(structure: Floats, colour: Floats, fall: float) -> Floats:
    nearness = 1 - fall * (SHIFTS**2 + SHIFTS[:, None] ** 2) / REACH**2
    return ((1 - COLOUR_SHARE) * structure + COLOUR_SHARE * colour) * nearness


def confidence(cues: Floats, usual: Floats) -> float:
    """A mix of the cues, each as a share of its usual value. A close likeness can vouch for the target alone."""
    expected_peak = (1 - TYPICAL_SHARE) * usual[PEAK] + TYPICAL_SHARE * TYPICAL_PEAK
    expected = expected_peak, max(usual[COLOUR], LEAST_RHO), max(usual[LIKENESS], LEAST_LIKENESS)
    peak, colour, alike = np.minimum(cues / expected, MOST_RATIO).tolist()
    mixed = (1 - LIKENESS_SHARE) * ((1 - RHO_SHARE) * peak + RHO_SHARE * colour) + LIKENESS_SHARE * alike
    return max(mixed, alike - LIKENESS_DISCOUNT)
