"""The stages of the `scale-space` method."""

import numpy as np

from edge_tracker.core import scale_space
from edge_tracker.core import scale_space_method as core
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, exp_q16
from edge_tracker.core.records import Struct, Workspace
from edge_tracker.core.sampling import COLOUR, choose_lattice, cover
from edge_tracker.frame import Frame
from edge_tracker.reference import scale_space as reference
from edge_tracker.reference.published import Options
from edge_tracker.validation.stages import published
from edge_tracker.validation.stages.bounds import ONE_ROUNDING, Bound, Errors

# The steps read their kernels from the nearest entry of a table, which costs far more than any rounding does.
BOUNDS = {
    **published.BOUNDS,
    "log ratios": ONE_ROUNDING,
    "position step": Bound(256, 32, 24),
    "scale step": Bound(8192, 1024, 1024),
    "growth": Bound(1, 0.75, 0.75),
}
NUMBER_FORMATS = {
    **published.NUMBER_FORMATS,
    "radial kernels": "12 to 15 fraction bits, in 16, at 256 entries a unit of squared distance",
    "scale step and zoom": "16 fraction bits",
}
# Each step divides by a mean weight under its kernel. Below this there is no blob, and only the tables' tails count.
LEAST_RESPONSE = 0.1


def errors(work: Workspace, float_state: Struct, options: Options, frame: Frame) -> Errors:
    state, scratch, tables, _ = work
    blob, full_kernel = scratch.blob, options["kernel"] == "full"
    kernels = (tables.dog_shift_q12, tables.dog_shift_size_q12) if full_kernel else (tables.gaussian_q14,) * 2
    yield from published.search_errors(work, float_state, scratch.box, frame)
    yield from published.appearance_errors(work, state.colour, scratch.box, COLOUR, frame)
    places = [place for place, _ in published.nearby_places(work.state, frame)]
    core.weigh_colours(*work, frame.planes, places[0])
    other_root_q15 = scratch.candidate_root_q15 if options["weights"] == "candidate" else state.colour.surround_root_q15
    exact = reference.log_ratios(float_state.colour.model_root**2, (other_root_q15 / ONE_Q15) ** 2, options)
    yield "log ratios", (blob.weights_q12 - exact * 2**12)[exact != 0]
    weights = blob.weights_q12 / 2**12
    for place in places:
        choose_lattice(blob.window, COLOUR, place, core.BLOB_SAMPLES)
        cover(blob.window, frame.planes, place, scale_space.REACH_Q8)
        window = published.window_of(blob)
        responses = reference.blob_kernels(window.distance_squared)
        if (responses * weights[window.bins]).sum() <= LEAST_RESPONSE * responses.clip(0).sum():
            continue
        gaussian = reference.gaussian(window.distance_squared, reference.POSITION_VARIANCE)
        if np.average(abs(weights[window.bins]), weights=gaussian) > LEAST_RESPONSE:
            exact = reference.position_step(window, weights, full_kernel)
            yield "position step", scale_space.position_step_q16(blob, *kernels) - exact * ONE_Q16
        levels_q16 = scale_space.scale_step_q16(blob, tables)
        yield "scale step", levels_q16 - reference.scale_step(window, weights) * ONE_Q16
        power_q16 = levels_q16 * core.LOG_BASE_Q16 >> 16
        yield "growth", exp_q16(power_q16) - np.exp(power_q16 / ONE_Q16) * ONE_Q16
