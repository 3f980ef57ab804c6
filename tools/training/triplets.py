"""Draws what the describer learns from: two views of a target, and an impostor that a search might offer instead."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_tracker.core.fused.network_layout import DESCRIBING_MAPS
from edge_tracker.parameters.architecture import BOX, DESCRIBED_BOX
from tools.training.batches import inputs_of, lights_for
from tools.training.drawing import Spot, draw, over
from tools.training.example import Example, Framing, Holds
from tools.training.materials import Materials
from tools.training.scenery import Scenery
from tools.training.targets import Shares, Targets
from tools.training.worsening import worsened

ZOOM = DESCRIBED_BOX / BOX
SEEN = slice(DESCRIBING_MAPS[0].border, -DESCRIBING_MAPS[0].border)
# With more video, a describer learns its few things by heart. With more of the same ground, it describes the ground.
SHARES = Shares(filmed=0.2, pasted=0.64, plain=0.18, same_ground=0.12)
IMPOSTORS = {"beside": 52, "misfit": 8, "covered": 10, "stranger": 20, "stand-in": 10}


class TripletBatch(NamedTuple):
    inputs_q8: NDArray[np.int16]  # It is by triplet, picture (first view, later view, impostor), row, column and input.
    subjects: NDArray[np.int64]


class Triplets:
    def __init__(self, materials: Materials) -> None:
        self._scenery = Scenery(materials)
        self._random, self._targets = self._scenery.random, Targets(self._scenery, SHARES)

    def draw_batch(self, size: int, seed: int) -> TripletBatch:
        self._random.seed(seed)
        drawn = [self._draw() for _ in range(size)]
        lights = np.array([lights_for(self._random, example) for example in drawn], np.float32)
        inputs_q8 = inputs_of(drawn, lights, np.zeros((size, 5), np.float32), np.ones(size, bool))
        inputs_q8 = inputs_q8[:, :, SEEN, SEEN].swapaxes(0, 1)[:, [0, 2, 1]]
        return TripletBatch(inputs_q8, np.array([example.subject for example in drawn]))

    def _draw(self) -> Example:
        """The later view takes the window's place, since that is the picture that is worsened most."""
        random, scenery = self._random, self._scenery
        (kind,) = random.choices(list(IMPOSTORS), list(IMPOSTORS.values()))
        views = self._spot(random.choice((0.03, 0.08))), self._spot(random.choice((0.04, 0.08, 0.15)))
        framing = Framing(*views, self._impostor_spot(kind))
        example = self._targets.untroubled(framing)
        first, later, impostor, spot = example[:4]
        if example.holds == Holds.TARGET:
            if kind == "covered":
                scenery.cover(impostor, spot)
            elif kind == "stranger":
                impostor, _ = scenery.elsewhere(first, spot)
            elif kind == "stand-in":
                scenery.cover(impostor, spot)
                impostor = over(draw(scenery.other(first), spot), impostor)
        if random.chance(0.15):
            sides = random.gauss(-0.1, 0.35), random.gauss(-0.1, 0.35)
            later = over(draw(scenery.other(first), scenery.near(views[1], random.uniform(0.45, 1), *sides)), later)
        return worsened(example._replace(recent=impostor, window=later), random, scenery.materials.shades)

    def _impostor_spot(self, kind: str) -> Spot:
        """Where the target lies in the impostor's picture: outside the box, far too large or small for it, or in it."""
        random, spot = self._random, self._spot(0.25 if kind == "beside" else 0.08)
        if kind == "beside":
            angle, side = random.uniform(0, math.tau), math.exp(max(spot[2:]))
            distance = random.uniform(0.42 * (ZOOM + side), 1.45 * max(side, ZOOM))
            distance /= max(abs(math.cos(angle)), abs(math.sin(angle)))
            return spot._replace(x=distance * math.cos(angle), y=distance * math.sin(angle))
        if kind == "misfit":
            zoom = random.uniform(0.75, 1.1) * random.choice((-1, 1))
            x, y = (random.gauss(0, 0.25 * math.exp(max(zoom, 0))) for _ in range(2))
            return Spot(x, y, spot.log_width + zoom, spot.log_height + zoom)
        return spot

    def _spot(self, spread: float) -> Spot:
        x, y, log_width, log_height = self._random.box_error(spread)
        zoom = math.log(ZOOM) + self._random.gauss(0, 0.6 * spread)
        return Spot(x * ZOOM, y * ZOOM, log_width + zoom, log_height + zoom)
