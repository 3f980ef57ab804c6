"""Learning the template: a ridge regression from a window's cells to a narrow peak on the target, a step at a time."""

import numpy as np

from edge_tracker.parameters.tuning import (
    LOW_ENOUGH,
    RIDGE,
    RIDGE_REACH,
    RIDGE_RISE,
    SLOW_PULL,
    SLOW_RATE,
    WANTED_SHARPNESS,
)
from edge_tracker.reference.fused.grid import SHIFTS, bell, centred
from edge_tracker.reference.fused.template import LARGEST_TAP, under
from edge_tracker.reference.target import Floats


def descend(template: Floats, features: Floats, response: Floats, peak: Floats, padding: float, share: float) -> None:
    """Take a share of the best step down the error's slope, given a window's response and where its peak belongs."""
    down, right = (centred(cells) * 2 * padding / cells for cells in template.shape[:2])
    ridge = (RIDGE + RIDGE_RISE * np.minimum(right**2 + down[:, None] ** 2, RIDGE_REACH))[:, :, None]
    wanted = np.outer(bell((SHIFTS - peak[1]) * WANTED_SHARPNESS), bell((SHIFTS - peak[0]) * WANTED_SHARPNESS))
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
