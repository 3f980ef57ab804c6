"""The precomputed tables. Floats build them, once; a test pins their checksum, so that all machines agree."""

import functools

import numpy as np
from numpy.typing import NDArray

from edge_tracker.core.records import Tables, new_record, record_type
from edge_tracker.parameters.tuning import (
    CUT_OFF_SQUARED,
    RING_SAMPLES,
    SCALE_BASE,
    SCALE_LEVELS,
    SIGMA,
    VARIANCE_RATIO,
)

Floats = NDArray[np.float64]

# Scale space. Distances are in half-widths and half-heights of the box.
RADIAL_BITS = 8  # A radial table has 2**8 entries for each unit of squared distance.
RADIAL_END = CUT_OFF_SQUARED << RADIAL_BITS  # This entry is 0, and stands for all that lies beyond.

DECAY_BITS, DECAY_END = 6, 16

_RADIAL = np.int16, RADIAL_END + 1
TABLES = record_type(
    inverse_root_q29=(np.int32, 1025),  # Entry i is 1 / √(i / 1024), from entry 256 on.
    log2_q16=(np.int32, 257),  # Entry i is log2(1 + i / 256).
    epanechnikov_q15=(np.int32, 258),  # Entry i is 1 - (i / 256)², or 0 beyond 256.
    bell_q15=(np.int32, 322),  # Entry i is exp(-(i / 64)² / 2).
    decay_q24=(np.int32, (DECAY_END << DECAY_BITS) + 2),  # Entry i is exp(-i / 64).
    cosine_q14=(np.int32, RING_SAMPLES),  # Entry i is cos(2π i / 32).
    gaussian_q14=_RADIAL,
    dog_shift_q12=_RADIAL,  # This is the mean-shift kernel of the difference of Gaussians, summed over the scales.
    dog_shift_size_q12=_RADIAL,  # This is the same sum, of absolute values.
    dog_q15=_RADIAL,  # This is the difference of Gaussians, summed over the scales.
    dog_moment_q15=_RADIAL,  # This is the same sum, with each term times its level.
)


def new_tables() -> Tables:
    """A copy for one tracker."""
    return new_record(TABLES, **_contents())


@functools.cache
def _contents() -> dict[str, NDArray[np.int64]]:
    return {name: _rounded(name, values) for name, values in exact_tables().items()}


def exact_tables() -> dict[str, Floats]:
    """Each table in units of its last bit, before rounding."""
    levels = np.arange(-SCALE_LEVELS, SCALE_LEVELS + 1)[:, None]
    variance = (SIGMA * SCALE_BASE**levels) ** 2
    narrow, wide = variance / VARIANCE_RATIO, variance * VARIANCE_RATIO
    shift = (1 - (levels / SCALE_LEVELS) ** 2) * (_gaussian(narrow) / narrow - _gaussian(wide) / wide)
    dog = _gaussian(narrow) - _gaussian(wide)
    # The entries stand for rings of equal area, so taking off their mean undoes the cut-off's bias.
    dog -= dog.mean(axis=1, keepdims=True)
    radial = {
        "gaussian_q14": _gaussian(narrow[SCALE_LEVELS]) * 2**14,
        "dog_shift_q12": shift.sum(axis=0) * 2**12,
        "dog_shift_size_q12": np.abs(shift).sum(axis=0) * 2**12,
        "dog_q15": dog.sum(axis=0) * 2**15 / len(levels),
        "dog_moment_q15": (dog * levels).sum(axis=0) * 2**15 / len(levels),
    }
    return {
        "inverse_root_q29": 2**29 / np.sqrt(np.maximum(np.arange(1025), 256) / 1024),
        "log2_q16": 2**16 * np.log2(1 + np.arange(257) / 256),
        "epanechnikov_q15": 2**15 * np.maximum(1 - (np.arange(258) / 256) ** 2, 0),
        "bell_q15": 2**15 * np.exp(-((np.arange(322) / 64) ** 2) / 2),
        "decay_q24": 2**24 * np.exp(-np.arange((DECAY_END << DECAY_BITS) + 2) / 2**DECAY_BITS),
        "cosine_q14": 2**14 * np.cos(2 * np.pi * np.arange(RING_SAMPLES) / RING_SAMPLES),
        **{name: np.append(values, 0) for name, values in radial.items()},
    }


def _gaussian(variance: Floats) -> Floats:
    """Of unit mass, at the middle of each ring."""
    distance_squared = (np.arange(RADIAL_END) + 0.5) / 2**RADIAL_BITS
    return np.exp(-distance_squared / (2 * variance)) / (2 * np.pi * variance)


def _rounded(name: str, values: Floats) -> NDArray[np.int64]:
    if name in ("dog_q15", "dog_moment_q15"):  # Rounding the running sum keeps the whole sum at exactly zero.
        return np.diff(np.rint(np.cumsum(values)), prepend=0).astype(np.int64)
    return np.rint(values).astype(np.int64)
