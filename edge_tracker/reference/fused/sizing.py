"""The box's width and height. The network knows where the target ends, and the filter sees small changes in scale."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import PATCH_MARGIN, PROBE_STEP
from edge_tracker.reference.fused.cells import observe
from edge_tracker.reference.fused.grid import grid_of
from edge_tracker.reference.fused.locating import Sighting
from edge_tracker.reference.fused.looking import View
from edge_tracker.reference.fused.model import cells_of, padded, resized
from edge_tracker.reference.fused.template import score
from edge_tracker.reference.target import Model, Place, Struct, place_of

# Growths are natural logarithms, and come in pairs: that of the size, and that of the shape.
WAYS = np.array([[1, 1], [1, -1]])
GAINS = np.array([tuning.SIZE_GAIN, tuning.SHAPE_GAIN])
DOUBT_GAINS = np.array([tuning.DOUBT_SIZE_GAIN, tuning.DOUBT_SHAPE_GAIN])


def probe_growth(model: Model, frame: Frame, view: View) -> float:
    """The growth that the template prefers, from its scores on a smaller and a larger box than the peak's."""
    template, grid = cells_of(model, "template"), grid_of(model.columns)
    centre, size = padded(model, view.place)
    places = (Place(centre, size * np.exp(growth)) for growth in (-PROBE_STEP, PROBE_STEP))
    less, more = (score(template, observe(frame, place, grid, PATCH_MARGIN).features) for place in places)
    return best_growth(less, score(template, view.patch.features), more)


def resize(state: Struct, frame: Frame, sighting: Sighting, probed: float) -> None:
    """Take a share of the network's size and shape and of the probes' size, each as far as it is trusted."""
    place, trust = place_of(state.target), sighting.filter_trust
    wanted = WAYS @ np.log(sighting.network_place.size / place.size) / 2
    pull = 0, tuning.SHAPE_PULL * np.log(place.size / state.model.first_sides) @ WAYS[1]
    growth = (wanted * (trust * GAINS + (1 - trust) * DOUBT_GAINS) - pull) * sighting.network_trust
    growth[0] += probed * trust
    state.target.sides = resized(state.model, place, growth.clip(-1, 1) @ WAYS, frame).size


def best_growth(less: float, same: float, more: float) -> float:
    """The top of a parabola through three scores, within the probes."""
    rise, bend = more - less, 2 * same - less - more
    return PROBE_STEP * rise / max(2 * bend, abs(rise)) if abs(rise) > 1e-9 else 0
