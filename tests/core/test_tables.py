import zlib

import numpy as np

from edge_tracker.core.tables import TABLES, exact_tables, new_tables

CHECKSUMS = {
    "inverse_root_q29": 0x39ED9941,
    "log2_q16": 0xC663ADE9,
    "epanechnikov_q15": 0x1DA32790,
    "bell_q15": 0x7710D68B,
    "decay_q24": 0xBDA32173,
    "cosine_q14": 0xEEA79835,
    "gaussian_q14": 0xEC7BEB5C,
    "dog_shift_q12": 0xEF740E50,
    "dog_shift_size_q12": 0xB4A95240,
    "dog_q15": 0x4F267DA1,
    "dog_moment_q15": 0xFFB738D0,
}


def test_the_tables_are_the_same_on_every_machine():
    tables = new_tables()
    assert {name: zlib.crc32(tables[name].astype("<i8").tobytes()) for name in TABLES.names} == CHECKSUMS


def test_no_entry_is_so_near_a_tie_that_another_maths_library_could_round_it_the_other_way():
    for name, values in exact_tables().items():
        if name != "epanechnikov_q15":  # That table's arithmetic is exact.
            rounded = np.cumsum(values) if name in ("dog_q15", "dog_moment_q15") else values
            assert abs(rounded % 1 - 0.5).min() > 1e-13 * abs(rounded).max(), name


def test_the_difference_of_gaussians_sums_to_zero():
    tables = new_tables()
    assert tables.dog_q15.sum() == tables.dog_moment_q15.sum() == 0
