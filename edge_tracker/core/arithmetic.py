"""Every shift, division, root and logarithm that rounds. Rounding is symmetric about zero, so that nothing drifts."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Array

ONE_Q15 = 1 << 15
ONE_Q16 = 1 << 16

wide: Any = np.int64  # It makes a table entry or pixel signed, and gives it room for products.


@intrinsic
def _leading_zeros(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@kernel
def bit_length(value: int) -> int:
    """Of a value that is not negative."""
    return 64 - _leading_zeros(value)


@kernel
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@kernel
def shift_round(value: int, bits: int) -> int:
    """value / 2**bits to the nearest, halves away from zero. `bits` is 1 to 62."""
    return (value + (1 << (bits - 1)) + (value >> 63)) >> bits


@kernel
def shift_round_up(value: int, bits: int) -> int:
    """As `shift_round` for a value that is not negative, and cheaper."""
    return (value + (1 << (bits - 1))) >> bits


@kernel
def times(value: int, factor_q16: int) -> int:
    return shift_round(value * factor_q16, 16)


@kernel
def divide_round(numerator: int, denominator: int) -> int:
    """To the nearest, halves away from zero. The result is 0 unless the denominator is positive."""
    if denominator <= 0:
        return 0
    quotient = (abs(numerator) + (denominator >> 1)) // denominator
    return quotient if numerator >= 0 else -quotient


@kernel
def divide_up(numerator: int, denominator: int) -> int:
    """The ceiling of the quotient. The denominator is positive."""
    return (numerator + denominator - 1) // denominator


@kernel
def blend(old: int, new: int, share_q15: int) -> int:
    """Move from `old` towards `new`, which differ by less than 2**47."""
    return old + shift_round((new - old) * share_q15, 15)


@kernel
def interpolate(table: Array, position_q16: int) -> int:
    """Read between two entries of a table. The entry after the position must exist."""
    below = table[position_q16 >> 16]
    return below + shift_round((table[(position_q16 >> 16) + 1] - below) * (position_q16 & 0xFFFF), 16)


@kernel
def inverse_root_q40(value: int, inverse_root_q29: Array) -> int:
    """1 / √value to 2 parts in a million, for a value from 1 to 2**32 - 1."""
    pairs = (bit_length(value) + 1) >> 1
    mantissa_q26 = (value << (32 - 2 * pairs)) >> 6  # It lies between 1/4 and 1.
    return shift_round(interpolate(inverse_root_q29, mantissa_q26) << 12, pairs + 1)


@kernel
def root_q8(value: int, inverse_root_q29: Array) -> int:
    """√value to 2 parts in a million, for a value from 0 to 2**32 - 1."""
    return shift_round(value * inverse_root_q40(max(value, 1), inverse_root_q29), 32)


@kernel
def log2_q16(value: int, log2_table_q16: Array) -> int:
    """For a value from 1 to 2**38."""
    whole = bit_length(value) - 1
    return (whole << 16) + interpolate(log2_table_q16, ((value << 24) >> whole) - (1 << 24))


@kernel
def exp_q16(power_q16: int) -> int:
    """e**power by its cubic, which is right to the last bit for powers within ±0.1."""
    tail_q16 = ONE_Q16 + divide_round(power_q16, 3)
    tail_q16 = ONE_Q16 + shift_round(power_q16 * tail_q16, 17)
    return ONE_Q16 + times(power_q16, tail_q16)


@kernel
def wide_exp_q16(power_q16: int) -> int:
    """e**power to 2 parts in 10,000, for powers within ±3. A small power's series is squared five times."""
    small_q30 = power_q16 << 9
    result_q30 = (1 << 30) + divide_round(small_q30, 3)
    result_q30 = (1 << 30) + shift_round(small_q30 * result_q30, 31)
    result_q30 = (1 << 30) + shift_round(small_q30 * result_q30, 30)
    for _ in range(4):
        result_q30 = shift_round_up(result_q30 * result_q30, 30)
    return shift_round_up(shift_round_up(result_q30, 6) ** 2, 32)


@kernel
def ramp_q16(value_q16: int, start_q16: int, span_q16: int) -> int:
    """0 up to the start, and then rising to 1 over the span."""
    return clamp(divide_round((value_q16 - start_q16) << 16, span_q16), 0, ONE_Q16)
