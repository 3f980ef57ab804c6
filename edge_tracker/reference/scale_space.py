"""Mean shift in position and along scale (Collins), on weights that may be negative."""

import numpy as np

from edge_tracker.parameters.tuning import CUT_OFF_SQUARED, SCALE_BASE, SCALE_GAIN, SCALE_LEVELS, SIGMA, VARIANCE_RATIO
from edge_tracker.reference.published import Options
from edge_tracker.reference.sampling import Window
from edge_tracker.reference.target import Floats

REACH = CUT_OFF_SQUARED**0.5
POSITION_VARIANCE = SIGMA**2 / VARIANCE_RATIO  # This is the variance of the Gaussian variant's kernel.
LEVELS = np.arange(-SCALE_LEVELS, SCALE_LEVELS + 1)[:, None, None]
# This and the next are the variances of each level's two Gaussians.
NARROW = (SIGMA * SCALE_BASE**LEVELS) ** 2 / VARIANCE_RATIO
WIDE = (SIGMA * SCALE_BASE**LEVELS) ** 2 * VARIANCE_RATIO


def weight_range(options: Options) -> tuple[float, float]:
    return -options["weight_limit"] if options["negative_weights"] else 0, options["weight_limit"]


def log_ratios(model: Floats, other: Floats, options: Options) -> Floats:
    floor = options["share_floor"]
    return np.clip(np.log2(np.maximum(model, floor) / np.maximum(other, floor)), *weight_range(options))


def gaussian(distance_squared: Floats, variance: Floats | float) -> Floats:
    """Of unit mass, before it is cut off."""
    return np.exp(-distance_squared / (2 * variance)) / (2 * np.pi * variance) * (distance_squared < REACH**2)


def shift_kernels(distance_squared: Floats) -> Floats:
    """H_s(s)·K_x(x, s) for each level s."""
    spatial = gaussian(distance_squared, NARROW) / NARROW - gaussian(distance_squared, WIDE) / WIDE
    return (1 - (LEVELS / LEVELS.max()) ** 2) * spatial


def blob_kernels(distance_squared: Floats) -> Floats:
    """H_x(x, s) for each level s, less the constant that makes it sum to zero within the reach."""
    mass_left = np.exp(-(REACH**2) / (2 * WIDE)) - np.exp(-(REACH**2) / (2 * NARROW))
    constant = mass_left / (np.pi * REACH**2) * (distance_squared < REACH**2)
    return gaussian(distance_squared, NARROW) - gaussian(distance_squared, WIDE) - constant


def position_step(window: Window, weights: Floats, full_kernel: bool) -> Floats:
    """Σ K·w·offset / Σ |K·w|, in half-sizes."""
    distance_squared = window.distance_squared
    kernels = shift_kernels(distance_squared) if full_kernel else gaussian(distance_squared, POSITION_VARIANCE)
    pulls = kernels * weights[window.bins]
    return window.moment(pulls) / (abs(pulls).sum() or 1)


def scale_step(window: Window, weights: Floats) -> float:
    """The mean level under the responses, times the gain: at most one level, and 0 where no blob responds."""
    responses = blob_kernels(window.distance_squared) * weights[window.bins]
    if responses.sum() <= 0:
        return 0
    return float(np.clip(SCALE_GAIN * (responses * LEVELS).sum() / responses.sum(), -1, 1))
