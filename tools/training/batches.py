"""Turns drawn examples into the network's inputs, under changing light and through the core's own input kernel."""

import math
from random import Random
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from edge_tracker.core.bins import BINS, colour_bin
from edge_tracker.core.fused.network_input import INPUT_LENGTH, INPUT_ROW, INPUT_WORK, SAMPLE_BITS, fill_inputs
from edge_tracker.core.records import Array, Scratch, new_record
from edge_tracker.parameters.architecture import BLOCKS, BOX, CENTRE, INPUTS, TEMPLATES, WINDOW
from edge_tracker.parameters.tuning import RARE_COLOUR
from tools.training.drawing import Spot
from tools.training.example import Example, Holds
from tools.training.examples import Examples

PICTURES = TEMPLATES + 1
FOLLOWED = Holds.TARGET, Holds.RECENT_OBJECT
GRAIN = np.random.default_rng(0).standard_normal(1 << 17, np.float32)


class Batch(NamedTuple):
    inputs_q8: NDArray[np.int16]  # Its axes are an example's three pictures, example, row, column and input.
    recent_shares: NDArray[np.float32]
    spots: NDArray[np.float32]
    holds: NDArray[np.float32]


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


def draw_batch(examples: Examples, size: int, seed: int) -> Batch:
    """The same seed gives the same batch, so that training can stop and go on."""
    random = examples.random
    random.seed(seed)
    drawn = [examples.draw() for _ in range(size)]
    lights = np.array([lights_for(random, example) for example in drawn], np.float32)
    lessons = np.array([_colour_lesson(random, example) for example in drawn], np.float32)
    labels = ((each.spot, each.holds, each.recent_share) for each in drawn)
    spots, holds, shares = (np.array(part, np.float32) for part in zip(*labels, strict=True))
    return Batch(inputs_of(drawn, lights, lessons, holds == Holds.TAPPED_OBJECT), shares, spots, holds)


def inputs_of(drawn: list[Example], lights: Array, lessons: Array, lacks_colour_model: Array) -> NDArray[np.int16]:
    """The inputs, as in a `Batch`. Each argument has a row for each example."""
    images = np.array([example[:PICTURES] for example in drawn])
    inputs_q8 = np.empty((PICTURES, len(drawn), INPUT_LENGTH), np.int16)
    _fill_batch(new_record(INPUT_WORK), images, lights, lessons, lacks_colour_model, GRAIN, inputs_q8)
    return inputs_q8[:, :, : INPUT_ROW * INPUT_ROW * INPUTS].reshape(PICTURES, -1, INPUT_ROW, INPUT_ROW, INPUTS)


def lights_for(random: Random, example: Example) -> list[Light]:
    """All pictures get the same new hue and contrast. Then the light drifts, or the camera changes to infrared."""
    gauss = random.gauss
    hue = random.uniform(0, math.tau) if random.random() < 0.3 else gauss(0, 0.4)
    saturation = 0 if random.random() < 0.12 else math.exp(gauss(-0.2, 0.35))
    contrast = math.exp(gauss(-0.12, 0.28)) * (-1 if random.random() < 0.08 else 1)
    level, noise = gauss(120, 18), random.choice((0.5, 1.5, 3, 6))

    def drifted(drift: float) -> Light:
        gain, turned = math.exp(gauss(0, drift)), hue + gauss(0, drift / 2)
        colour = 0 if drift and random.random() < 0.015 else saturation * gain
        cast = 9 * drift if colour else 0
        luma = contrast * gain, level * gain + gauss(0, 20 * drift)
        chroma = colour * math.cos(turned), colour * math.sin(turned), gauss(0, cast), gauss(0, cast)
        return Light(*luma, *chroma, noise * random.uniform(0.6, 1.4), random.randrange(len(GRAIN) // 2))

    if example.holds == Holds.TAPPED_OBJECT:
        return [drifted(0)] * PICTURES
    first, window = random.sample([drifted(0), drifted(random.choices((0.06, 0.3, 0.5), (65, 27, 8))[0])], 2)
    recent = window if random.random() < 0.8 else drifted(0.1)
    return [first, recent._replace(grain_start=random.randrange(len(GRAIN) // 2)), window]


def _colour_lesson(random: Random, example: Example) -> tuple[float, ...]:
    """The share of the colour model that comes from the window, and the box there that it is learnt from.

    While tracking, the colours are learnt from the tracker's own box, which may be wrong. The network must not take
    them as proof.
    """
    share = random.uniform(0.2, 0.95) if random.random() < (0.65 if example.holds in FOLLOWED else 0.35) else 0
    x, y, log_width, log_height = example.spot
    gauss, kind = random.gauss, random.random()
    if kind < 0.25 or max(abs(x), abs(y)) > 1.1:
        return share, *Spot()
    sides = (0, 0) if kind < 0.7 else (log_width + gauss(0, 0.1), log_height + gauss(0, 0.1))
    return share, x + gauss(0, 0.08), y + gauss(0, 0.08), *sides


@numba.njit(fastmath=True)
def _fill_batch(
    work: Scratch, images: Array, lights: Array, lessons: Array, lacks_model: Array, grain: Array, inputs_q8: Array
) -> None:
    shares, weights_q12 = np.empty((2, BINS), np.float32), np.empty(BINS, np.int16)
    whole_box = np.array([1, 0, 0, 0, 0], np.float32)
    for example in range(len(images)):
        shares[:] = 0
        for picture in 0, 2, 1:  # The recent template is seen with the window's colour model.
            _expose(work, images[example, picture], lights[example, picture], grain)
            lesson = lessons[example] if picture else whole_box
            if lacks_model[example]:
                weights_q12[:] = 1 << 11
            elif picture != 1 and lesson[0] > 0:
                _learn_colours(work, lesson, shares)
                for bin in range(BINS):
                    weights_q12[bin] = 4096 * shares[0, bin] / (shares[0, bin] + shares[1, bin] + RARE_COLOUR)
            fill_inputs(work, weights_q12, inputs_q8[picture, example])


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
