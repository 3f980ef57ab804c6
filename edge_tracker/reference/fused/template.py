"""The template: a weight, or tap, for each channel of each of the target's cells. Here it is applied."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_tracker.reference.fused.grid import CHANNELS, middle
from edge_tracker.reference.target import Floats

LARGEST_TAP = 1


def respond(template: Floats, features: Floats) -> Floats:
    """The template's score at each position in a window."""
    rows, columns = template.shape[:2]
    products = (template.reshape(-1, CHANNELS) @ features.reshape(-1, CHANNELS).T).reshape(
        rows, columns, *features.shape[:2]
    )
    return np.einsum("jiyxji->yx", sliding_window_view(products, (rows, columns), axis=(2, 3)))


def score(template: Floats, features: Floats) -> float:
    """The template's score in the middle of some cells."""
    return float((template * middle(features, np.array(template.shape[1::-1]))).sum())


def under(features: Floats, template: Floats) -> Floats:
    """For each position, by row and column, the features that lie under the template there."""
    return sliding_window_view(features, template.shape)[:, :, 0]
