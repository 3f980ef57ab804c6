"""What happens to a whole picture: the light changes, and the sensor adds noise."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge_tracker.frame import Pixels
from edge_tracker.simulator.numbers import ONE, Integers, byte_of, clamp, divide, random_word, random_words
from edge_tracker.simulator.picture import halved, planes_of
from edge_tracker.simulator.textures import YUV_FROM_RGB_Q8, YUV_OF_BLACK

RGB_FROM_YUV_Q8 = (298, 0, 409), (298, -100, -208), (298, 516, 0)
NOISE_BLOCK = 1 << 17
NOISE_OFFSETS = 1 << 18
# This is the standard deviation of the sum of eight uniformly random bytes, times 16.
BYTE_SUM_DEVIATION_Q4 = 3344


def relight(buffer: Pixels, brightness_q16: int, red_q16: int, blue_q16: int) -> None:
    """Multiply red, green and blue by their gains, in place. In YUV that is one matrix."""
    if brightness_q16 == red_q16 == blue_q16 == ONE:
        return
    planes = planes_of(buffer)
    y, u, v = (plane.astype(np.int32) - black for plane, black in zip(planes, YUV_OF_BLACK, strict=True))
    matrix_q12 = _light_matrix_q12(brightness_q16, (red_q16, ONE, blue_q16))
    (own_q12, from_u_q12, from_v_q12), *chroma_rows = matrix_q12
    lit_q12: list[Integers] = [y * own_q12]
    if red_q16 == blue_q16 == ONE:
        lit_q12 += [u * own_q12, v * own_q12]
    else:
        lit_q12[0] += (u * from_u_q12 + v * from_v_q12).repeat(2, axis=1).repeat(2, axis=0)
        small_y = halved(y)
        lit_q12 += [small_y * row[0] + u * row[1] + v * row[2] for row in chroma_rows]
    for plane, values, black in zip(planes, lit_q12, YUV_OF_BLACK, strict=True):
        values += (black << 12) + 2048
        values >>= 12
        plane[:] = clamp(values, 0, 255)


def _light_matrix_q12(brightness_q16: int, gains_q16: tuple[int, int, int]) -> list[list[int]]:
    """Build the matrix as a change from the identity, so that the rounding of the two colour matrices does not show."""

    def entry_q32(row: int, column: int) -> int:
        change = sum(YUV_FROM_RGB_Q8[row][k] * (gains_q16[k] - ONE) * RGB_FROM_YUV_Q8[k][column] for k in range(3))
        return change + (row == column) * ONE * ONE

    return [[divide(entry_q32(row, column) * brightness_q16, 1 << 36) for column in range(3)] for row in range(3)]


def add_noise(pixels: Pixels, deviation_q16: int, key: int) -> None:
    """Add nearly Gaussian noise to contiguous pixels, in place.

    Each block gets the sum of two stretches of stored noise. There are 2**36 such pairs, so no pattern comes back.
    """
    if not deviation_q16:
        return
    first_q4, second_q4 = _noise_pools_q4(deviation_q16)
    flat = pixels.reshape(-1)
    for start in range(0, len(flat), NOISE_BLOCK):
        block = flat[start : start + NOISE_BLOCK]
        first, second = divmod(random_word(key, start) % NOISE_OFFSETS**2, NOISE_OFFSETS)
        noisy = first_q4[first : first + len(block)] + second_q4[second : second + len(block)]
        noisy >>= 4
        noisy += block
        block[:] = clamp(noisy, 0, 255)


@lru_cache(maxsize=4)
def _noise_pools_q4(deviation_q16: int) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """Make two arrays of noise. Each holds half of the variance, and half of the 0.5 that rounds their sum."""
    words = random_words(NOISE_BLOCK + NOISE_OFFSETS, seed=0)
    gain_q16 = divide(deviation_q16 * 256, BYTE_SUM_DEVIATION_Q4)
    sums = np.stack([byte_of(words, place) for place in range(8)]).reshape(2, 4, -1).sum(axis=1, dtype=np.int32)
    first, second = (((sums - 510) * gain_q16 + ONE // 2 >> 16) + 4).astype(np.int16)
    return first, second
