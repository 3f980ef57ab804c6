"""One round of mean shift on Bhattacharyya weights (Comaniciu, Ramesh and Meer), with Ning's background correction."""

import numpy as np

from edge_tracker.reference.histograms import epanechnikov, normalised
from edge_tracker.reference.sampling import Window
from edge_tracker.reference.target import Floats

RIM = 1 / 8  # Samples fade out where the kernel is below this, so that none enters the ellipse with a jolt.


def corrected_for_background(model: Floats, surround: Floats) -> Floats:
    """Each bin scaled by (least share in the surround) / (its own share there), or by 1 where it has none."""
    present = surround > 0
    scale = np.ones_like(model)
    scale[present] = surround[present].min(initial=1) / surround[present]
    return normalised(model * scale)


def sample_weights(window: Window, model: Floats, candidate: Floats) -> Floats:
    """√(model / candidate) of each sample's bin, inside the ellipse."""
    inside = np.minimum(epanechnikov(window) / RIM, 1)
    ratio = np.divide(model[window.bins], candidate[window.bins], out=np.zeros_like(inside), where=inside > 0)
    return inside * np.sqrt(ratio)
