"""Surfaces, made from noise at many scales. Each is a `(3, rows, columns)` array of Y, U and V."""

from collections.abc import Sequence

import numpy as np

from edge_tracker.frame import Pixels
from edge_tracker.simulator.numbers import ONE, Integers, byte_of, clamp, ease_q16, q16, random_word, random_words
from edge_tracker.simulator.parts import Background, Thing

LARGEST_CELL = 128
LARGEST_SKIN = 512
BLACK_LUMA = 16
YUV_FROM_RGB_Q8 = (66, 129, 25), (-38, -74, 112), (112, -94, -18)  # These are BT.601's, for video range.
YUV_OF_BLACK = BLACK_LUMA, 128, 128

# The landscape is coloured by height. From the lowest, these are deep water, shallows, sand, meadow, wood, scree, rock.
LAND = {
    0: (44, 78, 112),
    62: (70, 122, 146),
    72: (112, 156, 158),
    77: (190, 178, 138),
    92: (140, 150, 88),
    128: (98, 132, 70),
    165: (66, 102, 62),
    200: (128, 120, 94),
    255: (176, 170, 160),
}
DRY_GRASS = (172, 150, 96)
TREES = (40, 74, 48)


def ground(background: Background, seed: int, rows: int, columns: int) -> Pixels:
    """Make the background's tile. It repeats without a seam if both sides are multiples of `LARGEST_CELL`."""
    colour = _filled(background.colour, rows, columns)
    if background.pattern == "plain":
        return _yuv(colour)
    height = _noise(rows, columns, (seed, 0), {128: 120, 64: 80, 32: 44, 16: 22, 8: 11, 4: 5})
    patches = _noise(rows, columns, (seed, 1), {64: 120, 32: 90, 16: 60, 8: 40})
    grain = _noise(rows, columns, (seed, 2), {8: 90, 4: 110, 2: 90})
    slope = np.roll(height, (-1, -1), (0, 1)) - np.roll(height, (1, 1), (0, 1))
    shade_q8 = (slope >> 3) + (grain >> 8)
    if background.pattern == "stone":
        shade_q8 += patches >> 8
        colour[0] += height >> 9
        colour[2] -= height >> 9
    else:
        level = clamp((height >> 6) + 128, 0, 255)
        on_land_q8 = clamp((level - 70) * 16, 0, 256)
        colour = _palette(LAND)[:, level]
        colour = _mix(colour, DRY_GRASS, clamp((patches >> 5) - 40, 0, 170) * on_land_q8 >> 8)
        colour = _mix(colour, TREES, clamp((grain - patches - 6000) >> 3, 0, 210) * on_land_q8 >> 8)
        shade_q8 = shade_q8 * (40 + on_land_q8) >> 8
    colour = colour * (256 + shade_q8) >> 8
    means = (colour.sum(axis=(1, 2), dtype=np.int64, keepdims=True) // (rows * columns)).astype(np.int32)
    return _yuv(means + ((colour - means) * q16(background.contrast) >> 16))


def skin(thing: Thing, seed: int) -> Pixels:
    """Make the thing's texture, which is stretched over its box when it is drawn."""
    columns, rows = (min(max(round(side), 8), LARGEST_SKIN) for side in thing.size)
    colour = _filled(thing.colour, rows, columns)
    if thing.pattern == "plain":
        return _yuv(colour[:, :2, :2])
    if thing.pattern == "textured":
        cell = min(max(min(rows, columns) // 4, 2), 24)
        blotches, spots, grain = (
            _noise(rows, columns, (seed, layer), {size: 200, max(size // 2, 2): 70})
            for layer, size in enumerate((cell, max(cell * 2 // 3, 2), 3))
        )
        # The thresholds are relative to the noise's mean, so that every seed gives about as much of each colour.
        colour = _mix(colour, thing.accent, clamp((blotches - _mean(blotches) - 2200) >> 3, 0, 256))
        colour = colour * (256 - clamp((spots - _mean(spots) - 4200) >> 3, 0, 170) + (grain >> 9)) >> 8
    # The light comes from the upper left.
    across_q8 = np.arange(columns, dtype=np.int32) * 256 // columns - 96
    down_q8 = np.arange(rows, dtype=np.int32)[:, None] * 256 // rows - 88
    return _yuv(colour * (280 - (across_q8 * across_q8 + down_q8 * down_q8) // 320) >> 8)


def _noise(rows: int, columns: int, keys: tuple[int, int], weights: dict[int, int]) -> Integers:
    """Sum smooth value noise over several cell sizes. Each adds or takes away up to 64 times its weight."""
    total = np.zeros((rows, columns), np.int32)
    for cell, weight in weights.items():
        shape = -(-rows // cell), -(-columns // cell)
        lattice = byte_of(random_words(shape[0] * shape[1], random_word(*keys, cell)), 0).reshape(shape) - 128
        across = _stretched(lattice.T * weight, cell, columns)
        total += _stretched(np.ascontiguousarray(across.T), cell, rows)
    return total >> 1


def _stretched(lattice: Integers, cell: int, length: int) -> Integers:
    shares_q8 = np.array([ease_q16(step * ONE // cell) >> 8 for step in range(cell)], np.int32)[:, None]
    rise = np.roll(lattice, -1, axis=0) - lattice
    return (lattice[:, None] + (rise[:, None] * shares_q8 >> 8)).reshape(-1, lattice.shape[1])[:length]


def _palette(stops: dict[int, tuple[int, int, int]]) -> Integers:
    levels, colours = np.array(list(stops), np.int32), np.array(list(stops.values()), np.int32).T
    level = np.arange(256, dtype=np.int32)
    above = np.maximum(np.searchsorted(levels, level), 1)
    rise = (colours[:, above] - colours[:, above - 1]) * (level - levels[above - 1])
    return colours[:, above - 1] + rise // (levels[above] - levels[above - 1])


def _mean(field: Integers) -> int:
    return int(field.sum(dtype=np.int64)) // field.size


def _filled(rgb: Sequence[int], rows: int, columns: int) -> Integers:
    return np.tile(np.array(rgb, np.int32)[:, None, None], (1, rows, columns))


def _mix(colour: Integers, other: Sequence[int], share_q8: Integers) -> Integers:
    return colour + ((_filled(other, 1, 1) - colour) * share_q8 >> 8)


def _yuv(rgb: Integers) -> Pixels:
    red, green, blue = clamp(rgb, 0, 255)
    planes = [
        ((from_red * red + from_green * green + from_blue * blue + 128 >> 8) + black).astype(np.uint8)
        for (from_red, from_green, from_blue), black in zip(YUV_FROM_RGB_Q8, YUV_OF_BLACK, strict=True)
    ]
    return np.stack(planes)
