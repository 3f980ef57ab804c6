"""Learning the template: a ridge regression from a window's cells to a narrow peak on the target, a step at a time."""

import numpy as np

from edge_tracker.reference.fused.grid import SHIFTS, bell, centred
from edge_tracker.reference.fused.template import LARGEST_TAP, under
from edge_tracker.reference.target import Floats

PEAK_SHARPNESS = 1.15  # sigmas a cell
LOW_ENOUGH = 0.04  # away from the peak, any response below this is right
RIDGE = 0.5
RIDGE_RISE = 2  # from the target's centre to its edge, where more of a box is background
FARTHEST = 32  # the squared distance, in half-sizes, past which the ridge rises no more
SLOW_RATE, SLOW_PULL = 0.012, 0.02


def descend(template: Floats, features: Floats, response: Floats, peak: Floats, padding: float, share: float) -> None:
    """Take a share of the best step down the error's slope, given a window's response and where its peak belongs."""
    down, right = (centred(cells) * 2 * padding / cells for cells in template.shape[:2])
    ridge = (RIDGE + RIDGE_RISE * np.minimum(right**2 + down[:, None] ** 2, FARTHEST))[:, :, None]
    wanted = np.outer(bell((SHIFTS - peak[1]) * PEAK_SHARPNESS), bell((SHIFTS - peak[0]) * PEAK_SHARPNESS))
    wrong = np.maximum(wanted, response) > LOW_ENOUGH
    errors = np.clip(np.maximum(wanted, LOW_ENOUGH) - np.maximum(response, LOW_ENOUGH), -1, 1)[wrong]
    samples = under(features, template)[wrong].reshape(-1, template.size)
    slope = (errors @ samples).reshape(template.shape) - ridge * template
    cost = ((samples @ slope.ravel()) ** 2).sum() + (ridge * slope**2).sum()
    if cost > 1e-18:
        template[:] = np.clip(template + share * (slope**2).sum() / cost * slope, -LARGEST_TAP, LARGEST_TAP)


def settle(template: Floats, slow: Floats) -> None:
    """Draw the template and its long-term mean towards each other, so that what lasts outweighs what passes."""
    difference = template - slow
    slow += SLOW_RATE * difference
    template -= SLOW_PULL * difference
