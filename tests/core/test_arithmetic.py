import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.core.arithmetic import (
    bit_length,
    divide_round,
    divide_up,
    exp_q16,
    inverse_root_q40,
    log2_q16,
    root_q8,
    shift_round,
    shift_round_up,
    times,
)
from edge_tracker.core.tables import new_tables

TABLES = new_tables()


def near_powers_of_two(most_bits):
    return sorted(
        {
            value
            for bits in range(most_bits + 1)
            for nudge in range(-2, 3)
            if 0 < (value := 2**bits + nudge) < 2**most_bits
        }
    )


def nearest(numerator, denominator):
    size = math.floor(Fraction(abs(numerator), denominator) + Fraction(1, 2))
    return size if numerator >= 0 else -size


@pytest.mark.parametrize("bits", [1, 2, 15, 16, 31, 32, 61])
def test_a_shift_rounds_to_the_nearest_with_halves_away_from_zero(bits):
    for size in [0, *near_powers_of_two(62)]:
        assert (shift_round(size, bits), shift_round(-size, bits)) == (nearest(size, 2**bits), nearest(-size, 2**bits))


@given(st.integers(0, 2**61), st.integers(1, 61), st.integers(-(2**30), 2**30), st.integers(-(2**30), 2**30))
def test_the_other_roundings_agree_with_it(size, bits, value, factor_q16):
    assert shift_round_up(size, bits) == nearest(size, 2**bits)
    assert times(value, factor_q16) == nearest(value * factor_q16, 2**16)


@given(st.integers(-(2**62), 2**62), st.integers(1, 2**62) | st.integers(1, 9))
def test_divisions_round_as_their_names_say(numerator, denominator):
    assert divide_round(numerator, denominator) == nearest(numerator, denominator)
    assert divide_up(numerator, denominator) == math.ceil(Fraction(numerator, denominator))


def test_rounding_has_no_bias():
    values = range(-1000, 1001)
    assert sum(shift_round(value, 4) for value in values) == sum(divide_round(value, 6) for value in values) == 0


def test_a_denominator_that_is_not_positive_gives_zero():
    assert divide_round(7, 0) == divide_round(7, -2) == 0


def test_bit_length():
    assert all(bit_length(value) == value.bit_length() for value in [0, *near_powers_of_two(63)])


def test_roots_are_right_to_two_parts_in_a_million():
    for value in [*near_powers_of_two(32), *range(1, 2**32, 9_999_991)]:
        assert inverse_root_q40(value, TABLES.inverse_root_q29) == pytest.approx(2**40 / math.sqrt(value), rel=2e-6)
        assert abs(root_q8(value, TABLES.inverse_root_q29) - 256 * math.sqrt(value)) <= 0.5 + 512e-6 * math.sqrt(value)
    assert root_q8(0, TABLES.inverse_root_q29) == 0


def test_logarithms_and_powers_are_right_to_about_the_last_bit():
    for value in [*near_powers_of_two(38), *range(1, 2**30, 9_999_991)]:
        assert log2_q16(value, TABLES.log2_q16) == pytest.approx(2**16 * math.log2(value), abs=1.2)
    for power in range(-6554, 6555, 29):
        assert exp_q16(power) == pytest.approx(2**16 * math.exp(power / 2**16), abs=1)
