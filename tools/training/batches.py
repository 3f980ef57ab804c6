"""Turns drawn pairs into the network's inputs, under changing light and through the core's own input kernel."""

import math
from random import Random
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from edge_tracker.core.bins import BINS, colour_bin
from edge_tracker.core.fused.network_input import INPUT_LENGTH, INPUT_ROW, INPUT_WORK, SAMPLE_BITS, fill_inputs
from edge_tracker.core.records import Array, Scratch, new_record
from edge_tracker.parameters.architecture import BLOCKS, BOX, CENTRE, INPUTS, WINDOW
from edge_tracker.parameters.tuning import RARE_COLOUR
from tools.training.drawing import Spot
from tools.training.pairs import Holds, Pair, Pairs

GRAIN = np.random.default_rng(0).standard_normal(1 << 17, np.float32)


class Batch(NamedTuple):
    inputs_q8: NDArray[np.int16]  # Its axes are template or window, pair, row, column and input.
    spots: NDArray[np.float32]
    holds: NDArray[np.int64]


class Light(NamedTuple):
    """Luma is scaled and shifted. Chroma is multiplied by a complex number, which turns its hue, and shifted."""

    gain: float
    level: float
    chroma_cos: float
    chroma_sin: float
    u_shift: float
    v_shift: float
    noise: float
    grain_start: float


def draw_batch(pairs: Pairs, size: int, seed: int) -> Batch:
    """The same seed gives the same batch, so that training can stop and go on."""
    random = pairs.random
    random.seed(seed)
    drawn = [pairs.draw() for _ in range(size)]
    images = np.array([(pair.template, pair.window) for pair in drawn])
    lights = np.array([_lights(random, pair) for pair in drawn], np.float32)
    lessons = np.array([_colour_lesson(random, pair) for pair in drawn], np.float32)
    holds = np.array([pair.holds for pair in drawn])
    inputs_q8 = np.empty((2, size, INPUT_LENGTH), np.int16)
    _fill_batch(new_record(INPUT_WORK), images, lights, lessons, holds == Holds.TAPPED_OBJECT, GRAIN, inputs_q8)
    inputs_q8 = inputs_q8[:, :, : INPUT_ROW * INPUT_ROW * INPUTS].reshape(2, size, INPUT_ROW, INPUT_ROW, INPUTS)
    return Batch(inputs_q8, np.array([pair.spot for pair in drawn], np.float32), holds)


def _lights(random: Random, pair: Pair) -> tuple[Light, Light]:
    """Both pictures get the same new hue and contrast. Then the light drifts, or one camera changes to infrared."""
    gauss = random.gauss
    hue = random.uniform(0, math.tau) if random.random() < 0.3 else gauss(0, 0.4)
    saturation = 0 if random.random() < 0.12 else math.exp(gauss(-0.2, 0.35))
    contrast = math.exp(gauss(-0.12, 0.28)) * (-1 if random.random() < 0.08 else 1)
    level, noise = gauss(120, 18), random.choice((0.5, 1.5, 3, 6))
    is_tap = pair.holds == Holds.TAPPED_OBJECT
    lights = []
    for drift in 0, 0 if is_tap else 0.3 if random.random() < 0.25 else 0.06:
        gain = math.exp(gauss(0, drift))
        colour = 0 if drift and random.random() < 0.015 else saturation * gain
        cast = 9 * drift if colour else 0
        luma = contrast * gain, level * gain + gauss(0, 20 * drift)
        chroma = colour * math.cos(hue), colour * math.sin(hue), gauss(0, cast), gauss(0, cast)
        lights.append(Light(*luma, *chroma, noise * random.uniform(0.6, 1.4), random.randrange(len(GRAIN) // 2)))
    if is_tap:
        return lights[0], lights[0]
    return (lights[1], lights[0]) if random.random() < 0.3 else (lights[0], lights[1])


def _colour_lesson(random: Random, pair: Pair) -> tuple[float, ...]:
    """The share of the colour model that comes from the window, and the box there that it is learnt from.

    While tracking, the colours are learnt from the tracker's own box, which may be wrong. The network must not take
    them as proof.
    """
    share = random.uniform(0.2, 0.95) if random.random() < (0.6 if pair.holds == Holds.TARGET else 0.35) else 0
    x, y, log_width, log_height = pair.spot
    gauss, kind = random.gauss, random.random()
    if kind < 0.25 or max(abs(x), abs(y)) > 1.1:
        return share, *Spot()
    sides = (0, 0) if kind < 0.7 else (log_width + gauss(0, 0.1), log_height + gauss(0, 0.1))
    return share, x + gauss(0, 0.08), y + gauss(0, 0.08), *sides


@numba.njit(fastmath=True)
def _fill_batch(
    work: Scratch, images: Array, lights: Array, lessons: Array, is_tap: Array, grain: Array, inputs_q8: Array
) -> None:
    shares, weights_q12 = np.empty((2, BINS), np.float32), np.empty(BINS, np.int16)
    whole_box = np.array([1, 0, 0, 0, 0], np.float32)
    for pair in range(len(images)):
        shares[:] = 0
        for picture in range(2):
            _expose(work, images[pair, picture], lights[pair, picture], grain)
            lesson = lessons[pair] if picture else whole_box
            if is_tap[pair]:
                weights_q12[:] = 1 << 11
            elif lesson[0] > 0:
                _learn_colours(work, lesson, shares)
                for bin in range(BINS):
                    weights_q12[bin] = 4096 * shares[0, bin] / (shares[0, bin] + shares[1, bin] + RARE_COLOUR)
            fill_inputs(work, weights_q12, inputs_q8[picture, pair])


@numba.njit(fastmath=True)
def _expose(work: Scratch, image: Array, light: Array, grain: Array) -> None:
    """Fill the core's samples as a camera would, with noise and with chroma at half the resolution."""
    gain, level, cos, sin, u_shift, v_shift, noise, grain_start = light
    grain = grain[int(grain_start) :]
    for row in range(WINDOW):
        for column in range(WINDOW):
            luma = (np.float32(image[row, column, 0]) - 125) * gain + level + noise * grain[row * WINDOW + column]
            work.luma_q5[row, column] = _sample_q5(luma)
    for row in range(BLOCKS):
        for column in range(BLOCKS):
            u = v = np.float32(-128)
            for corner in range(4):
                pixel = image[2 * row + corner // 2, 2 * column + corner % 2]
                u, v = u + np.float32(0.25) * pixel[1], v + np.float32(0.25) * pixel[2]
            at, speckle = WINDOW * WINDOW + 2 * (row * BLOCKS + column), noise / 3 if cos or sin else 0
            work.chroma_q5[0, row, column] = _sample_q5(128 + u * cos - v * sin + u_shift + speckle * grain[at])
            work.chroma_q5[1, row, column] = _sample_q5(128 + u * sin + v * cos + v_shift + speckle * grain[at + 1])


@numba.njit(fastmath=True)
def _sample_q5(level: Any) -> Any:
    return np.int16(min(max(level, 0), 255) * (1 << SAMPLE_BITS) + 0.5)


@numba.njit(fastmath=True)
def _learn_colours(work: Scratch, lesson: Array, shares: Array) -> None:
    """Blend in the colours under a box's Epanechnikov kernel, and those outside the box."""
    share, x, y, log_width, log_height = lesson
    across = ((np.arange(WINDOW) + 0.5 - CENTRE - x * BOX) * 2 / (BOX * math.exp(log_width))) ** 2
    down = ((np.arange(WINDOW) + 0.5 - CENTRE - y * BOX) * 2 / (BOX * math.exp(log_height))) ** 2
    counts = np.zeros((2, BINS), np.float32)
    for row in range(WINDOW):
        for column in range(row % 2, WINDOW, 2):
            u_q5, v_q5 = work.chroma_q5[0, row // 2, column // 2], work.chroma_q5[1, row // 2, column // 2]
            bin = colour_bin((work.luma_q5[row, column] + 16) >> 5, (u_q5 + 16) >> 5, (v_q5 + 16) >> 5)
            counts[0, bin] += max(1 - across[column] - down[row], 0)
            counts[1, bin] += max(across[column], down[row]) > 1
    for side in range(2):
        per_count = np.float32(share / max(counts[side].sum(), 1e-3))
        for bin in range(BINS):
            shares[side, bin] = shares[side, bin] * (1 - share) + counts[side, bin] * per_count
