"""The box's width and height: from the template's score at nearby sizes and shapes, and from the blob's extent."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.fused.blob import blob_slopes
from edge_tracker.reference.fused.cells import observe
from edge_tracker.reference.fused.grid import grid_of
from edge_tracker.reference.fused.looking import PATCH_MARGIN, View
from edge_tracker.reference.fused.model import cells_of, padded
from edge_tracker.reference.fused.template import score
from edge_tracker.reference.target import Floats, Place, Record, extent, place_of

# Growths are natural logarithms.
LARGER, WIDER = np.array([1, 1]), np.array([1, -1])
PROBE_STEP = 0.04
SIZE_GAIN, SHAPE_GAIN = 0.4, 0.15
BLOB_GAIN = 0.12
DISTINCT_BLOB = 0.38  # more gain, by the square of the blob's contrast
ROOM = 0.025  # a box fits a little outside its blob's strongest scale
BLOB_LIMIT = 0.04
FIRST_FIT = 0.56  # how far the first box is trusted to have fitted its blob
SHAPE_PULL = 0.009  # back towards the first shape, for each doubling away from it
LEAST_SIDE = 8  # unless it began smaller


def resize(state: Record, frame: Frame, view: View, pace: float) -> None:
    target, model = state.target, state.model
    size, shape = (_probe(state, frame, view, way) * pace for way in (LARGER, WIDER))
    stretch = np.log2(target.sides / model.first_sides) @ WIDER
    slopes = blob_slopes(view.weights, view.peak, grid_of(model.columns), model.padding)
    misfit = slopes - FIRST_FIT * model.first_slopes + ROOM * view.contrast
    blob = misfit * (BLOB_GAIN + DISTINCT_BLOB * view.contrast**2)
    growth = SIZE_GAIN * size + (SHAPE_GAIN * shape - SHAPE_PULL * stretch) * WIDER + blob.clip(-BLOB_LIMIT, BLOB_LIMIT)
    least, most = np.minimum(LEAST_SIDE, model.first_sides), np.maximum(extent(frame), target.sides)
    target.sides = np.clip(target.sides * np.exp(growth), least, most)


def best_growth(less: float, same: float, more: float) -> float:
    """The top of a parabola through three scores, within the probes."""
    rise, bend = more - less, 2 * same - less - more
    return PROBE_STEP * rise / max(2 * bend, abs(rise)) if abs(rise) > 1e-9 else 0


def _probe(state: Record, frame: Frame, view: View, way: Floats) -> float:
    template, grid = cells_of(state.model, "template"), grid_of(state.model.columns)
    centre, size = padded(state.model, place_of(state.target))
    places = (Place(centre, size * np.exp(growth * way)) for growth in (-PROBE_STEP, PROBE_STEP))
    less, more = (score(template, observe(frame, place, grid, PATCH_MARGIN).features) for place in places)
    return best_growth(less, score(template, view.patch.features), more)
