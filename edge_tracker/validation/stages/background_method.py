"""The stages of the `background` method."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16
from edge_tracker.core.background.body import weigh
from edge_tracker.core.background.grid import sample
from edge_tracker.core.background.light import ONE_Q14, fit_light
from edge_tracker.core.background.model import subtract
from edge_tracker.core.records import Struct, Workspace, new_record
from edge_tracker.frame import Frame
from edge_tracker.parameters.background import WINDOW_SAMPLES
from edge_tracker.reference.background import body, grid, light, model
from edge_tracker.reference.published import Options
from edge_tracker.validation.stages.bounds import ONE_ROUNDING, Bound, Errors

BOUNDS = {
    "gain": Bound(16, 1, 1),  # A probe on the limit of the fit can count in one twin and not in the other.
    "excess": ONE_ROUNDING,
    "mean update": Bound(1.1, 0.55, 0.25),  # The exposure and the learning round once each.
    "spread update": Bound(1.1, 0.55, 0.25),
    "centre": Bound(256, 32, 32),
    "second moments": Bound(1024, 256, 256),
}
NUMBER_FORMATS = {
    "background means": "6 fraction bits, in 16",
    "background spreads": "8 fraction bits, in 16",
    "gain": "14 fraction bits",
    "weights": "12 fraction bits",
    "centre and second moments": "16 fraction bits",
}
EVERY = 61  # The report keeps the errors of every nth cell.
BORDERLINE = 0.05  # A cell within this many levels of its threshold is foreground or not by its last bit.
LEAST_CELLS = 16  # The moments of less foreground than this are not those of a blob.


def errors(work: Workspace, float_state: Struct, options: Options, frame: Frame) -> Errors:
    state, view, measures, _ = work
    if tuple(state.background["size"]) != (frame.width, frame.height):
        return
    learnt, exact = _copy(state.background), _copy(float_state.background)
    twin = grid.View()
    sample(view, frame.planes)
    grid.sample(twin, frame)
    view.held, view.body_count, held = 0, 0, model.held_cells(twin)
    fits, fit = fit_light(learnt, view, frame.planes), light.fit_light(twin.grids(exact)[0], twin, held, frame)
    if not (fits and fit.fits):
        return
    yield "gain", view.gain_q14 - fit.gain * ONE_Q14

    subtract(learnt, view)
    same_light = fit._replace(gain=view.gain_q14 / ONE_Q14, offsets=view.offsets_q6 / 64)
    excess = model.subtract(exact, twin, held, same_light).ravel()
    cells = np.flatnonzero(abs(excess - 0.5) > BORDERLINE)[::EVERY]
    yield "excess", view.excess[cells] - excess[cells]
    yield "mean update", learnt.mean_q6[:, cells] - exact["mean"][:, cells] * 64
    yield "spread update", learnt.spread_q8[cells] - exact.spread[cells] * 256

    twin.excess, exact["mean"] = view.excess[: held.size].reshape(held.shape).astype(float), learnt.mean_q6 / 64
    target, stride = state.target, 1 + int(state.target.sides_q16.max() // (WINDOW_SAMPLES * view.cell << 16))
    ellipse = (*target.centre_q16, *target.sides_q16, state.body.slant_q15)
    x_q16, y_q16, *moments_q16 = weigh(measures, state.body, learnt, view, 0, ellipse, stride)
    at = grid.Ellipse(float_state.target.centre, float_state.target.sides, float_state.body.slant)
    found, pitch = body.weigh(float_state.body, exact, twin, 0, at, stride), stride * view.cell
    if found.area >= LEAST_CELLS * pitch**2:
        yield "centre", ((x_q16, y_q16) - found.centre * ONE_Q16) / pitch
        yield "second moments", moments_q16 - found.covariance[(0, 1, 0), (0, 1, 1)] * ONE_Q16 / pitch**2


def _copy(record: Struct) -> Struct:
    return new_record(record.dtype, **{name: record[name] for name in record.dtype.names})
