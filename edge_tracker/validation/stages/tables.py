"""The integer tables against the reference's formulas."""

import numpy as np

from edge_tracker.core.records import Tables
from edge_tracker.core.tables import RADIAL_BITS, RADIAL_END, new_tables
from edge_tracker.reference.fused.grid import bell
from edge_tracker.reference.scale_space import LEVELS, POSITION_VARIANCE, blob_kernels, gaussian, shift_kernels
from edge_tracker.validation.stages.bounds import Bound

# An entry is off by half a bit at most, or by a whole one in the tables that are made to sum to zero.
TABLE_BOUND = Bound(worst=1.05, mean=0.4, signed=0.3)


def table_errors(tables: Tables | None = None) -> dict[str, np.ndarray]:
    """Entry minus formula, for a tracker's tables or for those that a new tracker would get."""
    tables = new_tables() if tables is None else tables
    rings = ((np.arange(RADIAL_END + 1) + 0.5) / 2**RADIAL_BITS)[None, :]
    formulas = {
        "inverse_root_q29": (np.arange(1025).clip(256) / 1024) ** -0.5,
        "log2_q16": np.log2(np.arange(256, 513)) - 8,
        "epanechnikov_q15": 1 - (np.arange(258).clip(0, 256) / 256) ** 2,
        "bell_q15": bell(np.arange(322) / 64),
        "decay_q24": np.exp(np.arange(1026) / -64),
        "cosine_q14": np.exp(1j * np.pi * np.arange(32) / 16).real,
        "gaussian_q14": gaussian(rings, POSITION_VARIANCE),
        "dog_shift_q12": shift_kernels(rings).sum(axis=0),
        "dog_shift_size_q12": abs(shift_kernels(rings)).sum(axis=0),
        "dog_q15": blob_kernels(rings).mean(axis=0),
        "dog_moment_q15": (blob_kernels(rings) * LEVELS).mean(axis=0),
    }
    return {
        name: tables[name] - values.ravel() * 2.0 ** int(name.rpartition("_q")[2]) for name, values in formulas.items()
    }
