"""Lanes against NumPy, whose integer arrays wrap round in the same way."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from edge_tracker.core import lanes
from edge_tracker.core.arithmetic import shift_round
from edge_tracker.core.lanes import (
    LANES,
    add_products,
    all_bits,
    convert,
    load,
    load_apart,
    load_picked,
    no_sums,
    store,
    store_by_turns,
    total,
)

TYPES = [np.int16, np.uint16, np.int32, np.uint32, np.int64]


def anything(dtype, count=LANES, seed=0):
    limits = np.iinfo(dtype)
    values = np.random.default_rng(seed).integers(limits.min, limits.max, count, dtype, endpoint=True)
    values[seed], values[-1 - seed] = limits.min, limits.max
    return values


@numba.njit
def operate(first, second, results):
    a, b = load(first, 0), load(second, 0)
    for row, result in enumerate((a + b, a - b, a * b, a & b, a | b, min(a, b), max(a, b), a << 3, a >> 3, a * 7)):
        store(results[row], 0, result)
    return total(a), all_bits(b >> 9)


@pytest.mark.parametrize("dtype", TYPES)
def test_each_operation_keeps_the_lanes_width(dtype):
    a, b, results = anything(dtype), anything(dtype, seed=1), np.zeros((10, LANES), dtype)
    assert operate(a, b, results) == (a.sum(dtype=dtype), np.bitwise_or.reduce(b >> 9))
    expected = a + b, a - b, a * b, a & b, a | b, np.minimum(a, b), np.maximum(a, b), a << 3, a >> 3, a * 7
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize("dtype", TYPES)
def test_a_conversion_keeps_the_sign_or_drops_high_bits(dtype):
    values, results = anything(dtype), np.zeros(LANES, np.int64)
    numba.njit(lambda values, results: store(results, 0, convert(load(values, 0), np.int32)))(values, results)
    np.testing.assert_array_equal(results, values.astype(np.int32))


def test_lanes_round_as_single_values_do():
    values, results = np.arange(-16, 16, 2, np.int32), np.zeros(LANES, np.int32)
    numba.njit(lambda values, results: store(results, 0, shift_round(load(values, 0), 2)))(values, results)
    assert results.tolist() == [shift_round(value, 2) for value in values.tolist()]


def test_elements_are_dealt_out_and_gathered_by_turns():
    @numba.njit
    def second_and_fourth(values, results):
        _, second, _, fourth = load_apart(values, 3, 4)
        store_by_turns(results, 1, second, fourth)

    values, results = anything(np.int16, 3 + 4 * LANES), np.zeros(1 + 2 * LANES, np.int16)
    second_and_fourth(values, results)
    assert results.tolist() == [0, *values[4::2]]


def test_bytes_are_picked_from_runs():
    random, results = np.random.default_rng(0), np.zeros(LANES, np.uint16)
    values, firsts = anything(np.uint8, 200), random.integers(0, 197 - LANES, 2 * LANES, np.uint16)
    places = random.integers(0, LANES, (2 * LANES, 2), np.uint8)
    pick = numba.njit(
        lambda values, firsts, picks, results: store(results, 0, load_picked(values, 3, firsts, picks, 16))
    )
    pick(values, firsts, places.view("<u2").ravel(), results)
    expected = values[3 + firsts[LANES::4].repeat(4)[:, None] + places[LANES:]]
    np.testing.assert_array_equal(results, expected.view("<u2").ravel())


def test_bytes_are_picked_on_a_processor_with_no_instruction_for_it():
    script = f"from {__name__} import test_bytes_are_picked_from_runs as test; test()"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


@pytest.mark.parametrize("adds_neighbours", [True, False], ids=["as on x86", "as on ARM"])
def test_a_dot_product_is_exact_in_either_order(monkeypatch, adds_neighbours):
    monkeypatch.setattr(lanes, "ADDS_NEIGHBOURS", adds_neighbours)

    @numba.njit
    def dot(first, second):
        sums = no_sums()
        for i in range(0, len(first), LANES):
            sums = add_products(sums, load(first, i), load(second, i))
        return total(sums)

    a, b = anything(np.int16, 64), anything(np.int16, 64, seed=1) >> 6
    assert dot(a, b) == a.astype(np.int64) @ b


def test_lanes_of_different_types_do_not_mix():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda a, b: total(load(a, 0) + load(b, 0)))(anything(np.int16), anything(np.int32))
