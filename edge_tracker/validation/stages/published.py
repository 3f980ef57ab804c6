"""The stages that `histogram` and `scale-space` share."""

import numpy as np

from edge_tracker.core import appearance, histograms, motion, sampling, target
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.records import Place, Scratch, Struct, Workspace
from edge_tracker.frame import Frame
from edge_tracker.reference import appearance as float_appearance
from edge_tracker.reference import histograms as float_histograms
from edge_tracker.reference import motion as float_motion
from edge_tracker.reference import sampling as float_sampling
from edge_tracker.reference import target as float_target
from edge_tracker.validation.stages.bounds import ONE_ROUNDING, Bound, Errors

BOUNDS = {
    "bins": Bound(0, 0, 0),
    "sample offsets": Bound(0.55, 0.42, 0.3),
    "histogram": Bound(2, 0.5, 0.1),
    "similarity": Bound(1, 0.6, 0.6),
    "confidence": ONE_ROUNDING,
    "model update": ONE_ROUNDING,
    "likelihoods": ONE_ROUNDING,
    "prediction": ONE_ROUNDING,
}
NUMBER_FORMATS = {
    "position and size": "pixels, 16 fraction bits",
    "velocity": "pixels a second, 16 fraction bits",
    "sample offsets and steps": "half-sizes of the box, 16 fraction bits",
    "kernel and histogram counts": "15 fraction bits, in 32",
    "model": "square roots of shares, 15 fraction bits, in 16",
    "similarity and confidence": "0 to 1, 15 fraction bits",
    "weights and likelihoods": "12 fraction bits",
}

# Each stage is tried at these shifts from the box, in Q16 of its size, so that even one frame gives a fair sample.
SHIFTS_Q16 = (
    (0, 0),
    (5003, -911),
    (-7417, 3301),
    (1213, 9109),
    (-2707, -6151),
    (11003, 4409),
    (-397, 12511),
    (8191, -9973),
)
INNER = 1 - 32.5 / ONE_Q16  # It lies midway between two integer offsets, so that rounding takes none across it.


def nearby_places(state: Struct, frame: Frame) -> list[tuple[Place, float_target.Place]]:
    """Each in both arithmetics."""
    place = target.place_of(state.target)
    places = [target.moved(place, place[2] * x >> 16, place[3] * y >> 16, frame.planes) for x, y in SHIFTS_Q16]
    return [(place, float_target.Place(*np.reshape(place, (2, 2)) / ONE_Q16)) for place in places]


def window_of(view: Scratch) -> float_sampling.Window:
    """The integer window, as the input of a float stage."""
    x, y = view["window"]["x"], view["window"]["y"]
    bins = view["window"]["bins"][y["skip"] : y["skip"] + y["count"], x["skip"] : x["skip"] + x["count"]]
    right, down = x["offsets_q16"][: x["count"]] / ONE_Q16, y["offsets_q16"][: y["count"]] / ONE_Q16
    return float_sampling.Window(bins.astype(int), right[None, :], down[:, None])


def counted_shares(view: Scratch) -> np.ndarray:
    return float_histograms.normalised(view["histogram"]["counts_q15"])


def appearance_errors(work: Workspace, known: Struct, view: Scratch, step: int, frame: Frame) -> Errors:
    """Sampling, counting, comparing and learning, in colour (`step` 0) or in gradients."""
    model_root_q15, tables = known.model_root_q15, work.tables
    model, likeness_q15 = (model_root_q15 / ONE_Q15) ** 2, appearance.likeness_q15(known)
    confidence_q15 = appearance.gradient_confidence_q15 if step else appearance.colour_confidence_q15
    confidence = float_appearance.gradient_confidence if step else float_appearance.colour_confidence
    for place, float_place in nearby_places(work.state, frame):
        sampling.choose_lattice(view.window, max(step.bit_length() - 1, 0), place, appearance.SAMPLES)
        rho_q15 = appearance.similarity_at_q15(known, view, tables, frame.planes, place)
        window, candidate = window_of(view), counted_shares(view)
        lattice = float_sampling.choose_lattice(step, float_place, float_appearance.SAMPLES)
        yield from _window_errors(window, float_sampling.cover(lattice, frame, float_place, 1))
        exact = float_histograms.target_shares(window)
        yield "histogram", (candidate - exact)[exact > 0] * ONE_Q15
        yield "similarity", rho_q15 - float_histograms.similarity(model, candidate) * ONE_Q15
        yield (
            "confidence",
            confidence_q15(rho_q15, likeness_q15) - confidence(rho_q15 / ONE_Q15, likeness_q15 / ONE_Q15) * ONE_Q15,
        )
        learnt_root_q15, share_q15 = model_root_q15.copy(), int(work.options.common.model_blend_q15)
        histograms.absorb(learnt_root_q15, view.histogram, share_q15, tables)
        learnt = float_histograms.blended(model, candidate, share_q15 / ONE_Q15)
        yield "model update", (learnt_root_q15 - np.sqrt(learnt) * ONE_Q15)[candidate > 0]


def search_errors(work: Workspace, float_state: Struct, view: Scratch, frame: Frame) -> Errors:
    appearance.fill_likelihoods(view.weights_q12, work.state.colour)
    likelihoods = float_appearance.likelihoods(float_state.colour)
    yield "likelihoods", (view.weights_q12 - likelihoods * 2**12)[likelihoods > 0]
    for elapsed_us in 8_333, 33_333, 100_003:
        place = motion.predicted(work.state.target, elapsed_us, ONE_Q15, frame.planes)
        float_place = float_motion.predicted(float_state.target, elapsed_us / 1e6, 1, frame)
        yield "prediction", place[:2] - float_place.centre * ONE_Q16


def _window_errors(window: float_sampling.Window, exact: float_sampling.Window) -> Errors:
    """A sample on the window's very edge, where the kernel is 0, may be in only one of them, so those are left out."""
    inner = []
    for bins, right, down in window, exact:
        columns, rows = abs(right[0]) < INNER, abs(down[:, 0]) < INNER
        inner.append((bins[rows][:, columns], np.append(right[0, columns], down[rows, 0])))
    (bins, offsets), (exact_bins, exact_offsets) = inner
    if bins.shape == exact_bins.shape:
        yield "bins", bins - exact_bins
        yield "sample offsets", (offsets - exact_offsets) * ONE_Q16
    else:
        yield "bins", np.subtract(bins.shape, exact_bins.shape)
