"""Fixed-point numbers and seeded randomness that avoid libm and NumPy's generators, whose results can vary.

NumPy 1 and 2 promote mixed integer types differently. So throughout the simulator a scalar is a Python int that fits
the type of the array that it meets, or a NumPy scalar of exactly that type.
"""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger]

ONE = 1 << 16
PI_Q30 = 3373259426
_MASK = 2**64 - 1
_ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)  # These make SplitMix64's finaliser.
_INCREMENT = 0x9E3779B97F4A7C15


def q16(value: float) -> int:
    """Multiplying by a power of two is exact, so every machine rounds the same number."""
    return round(value * ONE)


def divide(numerator: int, denominator: int) -> int:
    """Divide by a positive denominator, and round to the nearest integer."""
    return (2 * numerator + denominator) // (2 * denominator)


def sine_q16(degrees_q16: int) -> int:
    half_turns, within = divmod(degrees_q16, 180 * ONE)
    radians_q30 = min(within, 180 * ONE - within) * PI_Q30 // (180 * ONE)
    term_q30 = total_q30 = radians_q30
    for power in range(3, 13, 2):
        term_q30 = (-term_q30 * radians_q30 * radians_q30 >> 60) // (power * (power - 1))
        total_q30 += term_q30
    return divide(total_q30, 1 << 14) * (-1 if half_turns % 2 else 1)


def cosine_q16(degrees_q16: int) -> int:
    return sine_q16(degrees_q16 + 90 * ONE)


def ease_q16(share_q16: int) -> int:
    """This is the smoothstep function, which rises from 0 to 1 and is level at both ends."""
    return share_q16 * share_q16 * (3 * ONE - 2 * share_q16) >> 32


def random_word(*keys: int) -> int:
    """Hash the keys to 64 pseudo-random bits."""
    word = 0
    for key in keys:
        word = (word + key + _INCREMENT) & _MASK
        for shift, factor in _ROUNDS:
            word = (word ^ word >> shift) * factor & _MASK
        word ^= word >> 31
    return word


def random_words(count: int, seed: int) -> NDArray[np.uint64]:
    words = np.arange(count, dtype=np.uint64) * np.uint64(_INCREMENT) + np.uint64(seed)
    for shift, factor in _ROUNDS:
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ words >> np.uint64(31)


def byte_of(words: NDArray[np.uint64], place: int) -> NDArray[np.int32]:
    return (words >> np.uint64(8 * place)).astype(np.uint8).astype(np.int32)


def clamp(values: Integers, low: int, high: int) -> Integers:
    """Clip the values in place, and return them."""
    return values.clip(values.dtype.type(low), values.dtype.type(high), out=values)
