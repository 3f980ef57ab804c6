"""Rings of luma samples round the target's centre. A turn only shifts them, so they recognise a target at any angle."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import RING_NOISE, RING_REACH, RING_SAMPLES, RINGS
from edge_tracker.reference.fused.resampling import locate_samples
from edge_tracker.reference.target import Floats, Place

STEPS = np.arange(RING_SAMPLES)
OFFSETS = np.outer(np.arange(1, RINGS + 1) / (2 * (RINGS + 1)), np.exp(2j * np.pi * STEPS / RING_SAMPLES))


def sample_rings(frame: Frame, place: Place) -> Floats:
    """The samples have their mean taken off."""
    offsets = OFFSETS * (place.size.min() + RING_REACH * np.ptp(place.size))
    left, rightward = locate_samples(place.centre[0] + offsets.real, frame.width)
    top, downward = locate_samples(place.centre[1] + offsets.imag, frame.height)
    upper, lower = (frame.y[row, left] * (1 - rightward) + frame.y[row, left + 1] * rightward for row in (top, top + 1))
    rings = upper + (lower - upper) * downward
    return rings - rings.mean()


def turned_likeness(rings: Floats, frame: Frame, place: Place) -> float:
    """The correlation of the rings with those at a place, at the best turn."""
    seen = sample_rings(frame, place)
    products = np.einsum("ri,rti->t", rings, seen[:, (STEPS[:, None] + STEPS) % RING_SAMPLES])
    first, second = ((each**2 + RING_NOISE**2).sum() for each in (rings, seen))
    return float(products.max(initial=0) / np.sqrt(first * second))
