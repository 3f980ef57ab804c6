"""What examples are drawn from: pictures, cut-outs, grounds and distortions, all prepared once."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_tracker.parameters.architecture import CENTRE
from tools.training.data import CUT_OUT_SIDE, STILL_SIDE, Data, Image, Tile
from tools.training.drawing import (
    IDENTITY,
    Matrix,
    Spot,
    draw,
    mottled_ground,
    new_bend,
    new_fold,
    new_shade,
    plain_shape,
)

WHOLE_ENOUGH = 0.75  # A still with more of its surround in the picture than this can be a ground, or be tapped.
VIEWS_OF_A_FRAME, VIEWS_OF_A_STILL = 12, 3
COMPARED_VIEWS = 6000
SAME_PICTURE = 0.97  # Thumbnails that correlate better than this may show the very same thing.
THUMBNAIL, THUMBNAIL_REACH = 6, 15


class View(NamedTuple):
    """A box in a tile, which is either its object's or lies beside that."""

    tile: Tile
    pose: Matrix
    is_object: bool


class Materials:
    def __init__(self, data: Data, seed: int) -> None:
        random, noise = Random(seed), np.random.default_rng(seed)
        self.stills, self.tracks = data.stills, data.tracks
        self.whole_stills = [still for still in data.stills if still.in_picture > WHOLE_ENOUGH]
        self.frames = [tile for clip in data.tracks for tile in random.choice(clip)[::4]]
        self.plain_grounds = [mottled_ground(random, noise) for _ in range(600)]
        textures = [random.choice(self.whole_stills or self.frames).image for _ in range(1500)]
        self.shapes = [plain_shape(random, noise, texture) for texture in textures]
        self.cut_outs = data.cut_outs or self.shapes
        self.bends = {side: [new_bend(noise, side) for _ in range(200)] for side in (CUT_OUT_SIDE, STILL_SIDE)}
        self.folds = [new_fold(noise) for _ in range(600)]
        self.shades = [new_shade(noise) for _ in range(300)]
        grounds = self.frames * VIEWS_OF_A_FRAME + self.whole_stills * VIEWS_OF_A_STILL
        self._views = [View(still, IDENTITY, True) for still in self.stills]
        self._views += [View(tile, _beside(random, tile), False) for tile in grounds]
        random.shuffle(self._views)
        self._thumbnails = np.array([_thumbnail(draw(tile, Spot(), pose)) for tile, pose, _ in self._views])

    def look_alike(self, template: Image, random: Random) -> View:
        """The most similar of many views. A search offers such places, and random ones teach little about them."""
        first = random.randint(0, max(len(self._views) - COMPARED_VIEWS, 0))
        likeness = self._thumbnails[first : first + COMPARED_VIEWS] @ _thumbnail(template)
        return self._views[first + int(np.where(likeness < SAME_PICTURE, likeness, -1).argmax())]


def _beside(random: Random, tile: Tile) -> Matrix:
    """A box that is clear of the tile's object."""
    zoom, farthest = random.uniform(-0.8, 0.1), len(tile.image) / tile.box_side / 2 - 0.6
    away = random.uniform((1 + math.exp(zoom)) / 2, farthest) * random.choice((-1, 1))
    x, y = random.sample((away, random.uniform(-farthest, farthest)), 2)
    return Spot(x, y, zoom + random.gauss(0, 0.2), zoom + random.gauss(0, 0.2)).matrix()


def _thumbnail(image: Image) -> NDArray[np.float32]:
    """A unit vector of the box's coarse pattern, its colours and its brightness."""
    middle = slice(CENTRE - THUMBNAIL_REACH, CENTRE + THUMBNAIL_REACH)
    small = cv2.resize(image[middle, middle], (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    levels = small[:, :, :3] - np.float32(128)
    levels[:, :, 0] -= 0.75 * levels[:, :, 0].mean()
    return levels.ravel() / (np.linalg.norm(levels) + np.float32(10))
