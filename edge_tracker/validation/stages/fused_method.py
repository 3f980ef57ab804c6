"""The stages of the `fused` method. Each float stage is given the integer stage's own input."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.fused import colour, descent, looking, mean_features, peak
from edge_tracker.core.fused.cells import observe
from edge_tracker.core.fused.gradients import BORDER
from edge_tracker.core.fused.grid import POSITIONS, grid_of
from edge_tracker.core.fused.model import COLOUR, LIKENESS, padded
from edge_tracker.core.fused.rings import turned_likeness_q16
from edge_tracker.core.fused_method import Workspace
from edge_tracker.core.records import Model, Place, Scratch, Struct, new_record
from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import CELL, REACH
from edge_tracker.reference.fused import cells as float_cells
from edge_tracker.reference.fused import colour as float_colour
from edge_tracker.reference.fused import descent as float_descent
from edge_tracker.reference.fused import looking as float_looking
from edge_tracker.reference.fused import mean_features as float_mean_features
from edge_tracker.reference.fused import peak as float_peak
from edge_tracker.reference.fused import template as float_template
from edge_tracker.reference.fused.grid import as_cells
from edge_tracker.reference.fused.model import cells_of
from edge_tracker.reference.fused.rings import turned_likeness
from edge_tracker.reference.histograms import similarity
from edge_tracker.reference.published import Options
from edge_tracker.reference.target import Place as FloatPlace
from edge_tracker.validation.stages import fused_network
from edge_tracker.validation.stages.bounds import ONE_ROUNDING, Bound, Errors
from edge_tracker.validation.stages.published import nearby_places

BOUNDS = {
    "luma samples": Bound(8.6, 1.5, 0.25),  # each axis is placed to 1/512 px, on an edge of up to 255 levels
    "features": Bound(3, 0.4, 0.15),
    "template response": Bound(24, 3, 1.5),
    "colour response": Bound(64, 8, 8),
    "peak": Bound(16, 4, 3),
    "colour similarity": Bound(24, 8, 8),
    "likeness": Bound(1, 0.6, 0.6),
    "confidence": Bound(2.5, 1.5, 1.5),
    "template update": Bound(128, 0.5, 0.15),
    "colour update": Bound(64, 2.5, 1.5),  # the ratio of two very rare colours
    "mean features update": ONE_ROUNDING,
    "turned likeness": Bound(2600, 400, 300),  # The rings of a plain target are a few grey levels of noise.
    **fused_network.BOUNDS,
}
NUMBER_FORMATS = {
    "position and size": "pixels, 16 fraction bits",
    "velocity": "pixels a second, 16 fraction bits",
    "luma samples": "grey levels, 3 fraction bits, in 16, at positions of 8 fraction bits",
    "features": "10 fraction bits, in 16",
    "template": "20 fraction bits, in 32; applied as 16-bit taps with a shared exponent, into 32-bit sums",
    "mean features": "14 fraction bits, in 16",
    "colour histograms": "shares, 24 fraction bits, in 32",
    "colour weights": "12 fraction bits, in 16",
    "responses, peak and cues": "16 fraction bits",
    **fused_network.NUMBER_FORMATS,
}
PLACES = 2
SHARE_Q15 = 4099  # of the trial updates
LEAST_PEAK = 0.1  # a lower response is flat, and has no peak to place
LEAST_CONTRAST = 0.01  # Below this RMS, features have nothing to compare.


def errors(work: Workspace, float_state: Struct, options: Options, frame: Frame) -> Errors:
    state, scratch, tables = work[:3]
    looking.prepare(state.model, scratch)
    for place, float_place in nearby_places(state, frame)[:PLACES]:
        yield from _cell_errors(work, padded(state.model, place), frame)
        _, confidence_q16 = looking.look(scratch.far, state.model, scratch, tables, frame.planes, place, 0)
        exact = float_looking.confidence(scratch.far.cues_q16 / ONE_Q16, float_state.model.usual)
        yield "confidence", confidence_q16 - exact * ONE_Q16
        yield from _view_errors(work, float_state.model, scratch.far)
        yield from _update_errors(work, float_state.model, scratch.far)
        turned_q16 = turned_likeness_q16(scratch.rings_q3, state.model.rings_q3, tables, frame.planes, place)
        yield "turned likeness", turned_q16 - turned_likeness(float_state.model.rings, frame, float_place) * ONE_Q16
        yield from fused_network.errors(work, float_state.model, frame, place)


def _cell_errors(work: Workspace, place: Place, frame: Frame) -> Errors:
    scratch, grid = work.scratch, grid_of(work.state.model.columns)
    observe(scratch.probe, scratch.cells, frame.planes, place, grid, REACH)
    columns, rows = scratch.probe.columns, scratch.probe.rows
    luma_q3 = scratch.cells.luma_q3[: CELL * rows + 2 * BORDER, : CELL * columns + 2 * BORDER]
    exact = float_cells.sample(frame, FloatPlace(*np.reshape(place, (2, 2)) / ONE_Q16), np.array(grid), REACH)[0]
    yield "luma samples", luma_q3 - exact * 2**3
    u, v = scratch.cells.colours_q6[1:, : 2 * rows, : 2 * columns] / 2**6
    yield "features", (_cells(scratch.probe).features - float_cells.describe(luma_q3 / 2**3, u, v).features) * 2**10


def _view_errors(work: Workspace, model: Model, view: Scratch) -> Errors:
    grid, window = grid_of(model.columns), _cells(view.window)
    exact = float_template.respond(cells_of(model, "template"), window.features)
    yield "template response", view.structure_q16 - exact.ravel() * ONE_Q16
    weights = model.colours.weights[window.bins]
    exact = float_colour.smooth(weights, np.array(grid), model.padding)
    yield "colour response", view.colour_q16 - exact.ravel() * ONE_Q16
    fused = _response(view.fused_q16)
    if fused.max() > LEAST_PEAK:
        exact = float_peak.climb(fused, divmod(peak.highest(view.fused_q16), POSITIONS))
        yield "peak", view.peak_q16 - exact * ONE_Q16
    colours = float_colour.target_shares(_cells(view.patch).bins, np.array(grid), model.padding)
    yield "colour similarity", view.cues_q16[COLOUR] - min(similarity(model.colours.inside, colours), 1) * ONE_Q16
    both = as_cells(view.features_q14, np.array(grid)) / 2**14, cells_of(model, "mean_features")
    if min(cells.std() for cells in both) > LEAST_CONTRAST:
        yield "likeness", view.cues_q16[LIKENESS] - max(float_mean_features.likeness(*both), 0) * ONE_Q16


def _update_errors(work: Workspace, float_model: Model, view: Scratch) -> Errors:
    """On copies of the models."""
    learnt, exact = _copy(work.state.model), _copy(float_model)
    grid, window, at, share = grid_of(exact.columns), _cells(view.window), view.peak_q16 / ONE_Q16, SHARE_Q15 / ONE_Q15
    descent.descend(work.scratch.descent, work.tables, learnt, view, grid, SHARE_Q15)
    template = cells_of(exact, "template")
    float_descent.descend(template, window.features, _response(view.structure_q16), at, exact.padding, share)
    yield "template update", as_cells(learnt.template_q20, np.array(grid)) - template * 2**20

    colour.learn_colours(work.scratch.colour, learnt.colours, view, grid, SHARE_Q15, SHARE_Q15)
    inside = float_colour.target_shares(_cells(view.patch).bins, np.array(grid), exact.padding)
    outside = float_colour.surround_shares(window.bins, at, np.array(grid), exact.padding)
    float_colour.learn_colours(exact.colours, inside, outside, share, share)
    yield "colour update", (learnt.colours.weights_q12 - exact.colours.weights * 2**12)[exact.colours.inside > 0]

    mean_features.update(learnt.mean_features_q14, view.features_q14, grid, SHARE_Q15)
    exact_q14 = exact.mean_features * 2**14 * (1 - share) + view.features_q14 * share
    yield "mean features update", as_cells(learnt.mean_features_q14 - exact_q14, np.array(grid))


def _cells(cells: Scratch) -> float_cells.Cells:
    features = as_cells(cells.features_q10, np.array([cells.columns, cells.rows])) / 2**10
    return float_cells.Cells(features, cells.bins[: 2 * cells.rows, : 2 * cells.columns].astype(int))


def _response(response_q16: np.ndarray) -> np.ndarray:
    return response_q16.reshape(POSITIONS, POSITIONS) / ONE_Q16


def _copy(record: Struct) -> Struct:
    return new_record(record.dtype, **{name: record[name] for name in record.dtype.names})
