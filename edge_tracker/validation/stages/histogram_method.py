"""The stages of the `histogram` method."""

import numpy as np

from edge_tracker.core import histogram_method as core
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.mean_shift import RIM_BITS
from edge_tracker.core.records import Struct, Workspace
from edge_tracker.core.sampling import choose_lattice
from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import SAMPLES
from edge_tracker.reference import histogram_method as reference
from edge_tracker.reference.histograms import epanechnikov
from edge_tracker.reference.mean_shift import RIM
from edge_tracker.reference.published import Options
from edge_tracker.validation.stages import published
from edge_tracker.validation.stages.bounds import Bound, Errors

BOUNDS = {
    **published.BOUNDS,
    "background correction": Bound(2, 0.65, 0.65),
    "weights": Bound(1, 0.55, 0.55),
    "mean shift": Bound(64, 4, 3),
}
NUMBER_FORMATS = published.NUMBER_FORMATS


def errors(work: Workspace, float_state: Struct, options: Options, frame: Frame) -> Errors:
    state, scratch, _, _ = work
    yield from published.search_errors(work, float_state, scratch.colour, frame)
    for name, step in reference.learnt_cues(options).items():
        yield from published.appearance_errors(work, state[name], scratch[name], step, frame)
    cue_range = int(work.options.first_cue), int(work.options.last_cue)
    core.prepare(*work, cue_range)
    corrected = dict(zip(("colour", "gradient"), scratch.corrected_root_q15, strict=True))
    cues = reference.steering_cues(options)
    for name in cues:
        exact = np.sqrt(reference.corrected_model(float_state[name], options))
        yield "background correction", (corrected[name] - exact * ONE_Q15)[exact > 0]
    for place, _ in published.nearby_places(work.state, frame):
        for name, step in cues.items():
            choose_lattice(scratch[name].window, max(step.bit_length() - 1, 0), place, SAMPLES)
        _, *shift_q16 = core.measure(scratch, work.tables, frame.planes, place, cue_range)
        pulls = np.zeros(1)
        for name in cues:
            view = scratch[name]
            window, weights_q12 = published.window_of(view), view.weights_q12
            solid = view.histogram.counts_q15 >= 1 << RIM_BITS  # The rim fades the huge weights of the other bins.
            exact = corrected[name][solid] / ONE_Q15 / np.sqrt(published.counted_shares(view)[solid])
            yield "weights", weights_q12[solid] - exact * 2**12
            inside = np.minimum(epanechnikov(window) / RIM, 1) * (view.histogram.counts_q15[window.bins] > 0)
            pulls = pulls + inside * weights_q12[window.bins] / 2**12
        if pulls.sum() >= 1:  # With less, nothing of the target is there, and the step is not taken.
            yield "mean shift", shift_q16 - window.moment(pulls) / pulls.sum() * ONE_Q16
