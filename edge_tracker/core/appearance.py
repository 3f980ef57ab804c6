"""What the two published methods know of a target: the histograms of it and of its surround, in one feature."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, clamp, divide_round, wide
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import (
    BLOCK,
    HISTOGRAM,
    absorb,
    count_surround,
    count_target,
    is_filled,
    overlap_q15,
    similarity_q15,
)
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array, Field, Layout, Model, Place, Scratch, Tables, fixed, record_type
from edge_tracker.core.sampling import WINDOW, choose_lattice, cover
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.tuning import SAMPLES, SURROUND_SAMPLES

BOX_REACH_Q8 = 1 << 8
SURROUND_REACH_Q8 = fixed(tuning.SURROUND_REACH, 8)
RARE_SHARE_Q30 = fixed(tuning.RARE_SHARE, 30)
MOST_CHANCE_Q15 = fixed(tuning.MOST_CHANCE, 15)
LEAST_MARGIN_Q15 = fixed(tuning.LEAST_MARGIN, 15)

_ROOTS = Field(np.uint16, 0, ONE_Q15, (BINS,))
APPEARANCE: Layout = {"model_root_q15": _ROOTS, "surround_root_q15": _ROOTS}
# This is the scratch for one feature.
VIEW = record_type(window=WINDOW, histogram=HISTOGRAM, weights_q12=(np.int32, BINS))


@kernel
def observe(view: Scratch, tables: Tables, planes: Planes, place: Place) -> None:
    """Count the candidate's histogram at a place, on the lattice last chosen."""
    cover(view.window, planes, place, BOX_REACH_Q8)
    count_target(view.histogram, view.window, tables)


@kernel
def learn(
    appearance: Model, view: Scratch, tables: Tables, planes: Planes, feature: int, place: Place, share_q15: int
) -> None:
    """Blend the place's histogram into the model, and take its surround anew."""
    choose_lattice(view.window, feature, place, SAMPLES)
    observe(view, tables, planes, place)
    absorb(appearance.model_root_q15, view.histogram, share_q15, tables)
    choose_lattice(view.window, feature, place, SURROUND_SAMPLES)
    cover(view.window, planes, place, SURROUND_REACH_Q8)
    count_surround(view.histogram, view.window)
    absorb(appearance.surround_root_q15, view.histogram, ONE_Q15, tables)


@kernel
def similarity_at_q15(appearance: Model, view: Scratch, tables: Tables, planes: Planes, place: Place) -> int:
    """ρ of the model and a place, on the lattice last chosen."""
    observe(view, tables, planes, place)
    return similarity_q15(appearance.model_root_q15, view.histogram, tables)


@kernel
def likeness_q15(appearance: Model) -> int:
    """ρ of the target and its surround."""
    return overlap_q15(appearance.model_root_q15, appearance.surround_root_q15)


@kernel
def colour_confidence_q15(rho_q15: int, surround_rho_q15: int) -> int:
    """How far ρ has come from what the surround would score, towards 1."""
    chance_q15 = min(surround_rho_q15, MOST_CHANCE_Q15)
    return clamp(divide_round((rho_q15 - chance_q15) << 15, ONE_Q15 - chance_q15), 0, ONE_Q15)


@kernel
def gradient_confidence_q15(rho_q15: int, surround_rho_q15: int) -> int:
    """Gradients look alike nearly everywhere, so they count only as far as the target's stand out."""
    margin_q15 = max(ONE_Q15 - surround_rho_q15, LEAST_MARGIN_Q15)
    return clamp(divide_round((rho_q15 - surround_rho_q15) << 15, margin_q15), 0, ONE_Q15)


@kernel
def fill_likelihoods(likelihoods_q12: Array, appearance: Model) -> None:
    """target / (target + surround) for each bin."""
    inside_root_q15, outside_root_q15 = appearance.model_root_q15, appearance.surround_root_q15
    for bin in range(BINS):
        likelihoods_q12[bin] = 0
    for first in range(0, BINS, BLOCK):
        if is_filled(inside_root_q15, first):
            for bin in range(first, first + BLOCK):
                inside_q30 = wide(inside_root_q15[bin]) * wide(inside_root_q15[bin])
                outside_q30 = wide(outside_root_q15[bin]) * wide(outside_root_q15[bin])
                likelihoods_q12[bin] = divide_round(inside_q30 << 12, inside_q30 + outside_q30 + RARE_SHARE_Q30)
