"""Draws tiles into the network's window, and makes plain shapes and grounds, which photographs lack."""

import math
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_tracker.parameters.architecture import BOX, CENTRE, WINDOW
from tools.training.data import CUT_OUT_SIDE, STILL_BOX, STILL_SIDE, Image, Tile

Matrix = NDArray[np.float64]
Bend = tuple[NDArray[Any], NDArray[Any]]

IDENTITY, MIRROR = np.eye(3), np.diag([-1.0, 1, 1])


class Spot(NamedTuple):
    """A box in terms of another: its offset in that one's sides, and the logarithms of its sides over that one's."""

    x: float = 0
    y: float = 0
    log_width: float = 0
    log_height: float = 0

    def matrix(self) -> Matrix:
        return np.array([[math.exp(self.log_width), 0, self.x], [0, math.exp(self.log_height), self.y], [0, 0, 1]])


def within(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def span(centre: float, log_side: float, reach: float) -> slice:
    """The samples within this many of a box's sides from its centre."""
    ends = (CENTRE + BOX * (centre + way * reach * math.exp(log_side)) for way in (-1, 1))
    return slice(*(max(round(end), 0) for end in ends))


def turning(angle: float, aspect: float) -> Matrix:
    """A true turn, in the stretched units of a box with this aspect."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin / aspect, 0], [sin * aspect, cos, 0], [0, 0, 1]])


def draw(tile: Tile, spot: Spot, pose: Matrix = IDENTITY, border: int = cv2.BORDER_REPLICATE) -> Image:
    """A window with the tile's box at the spot. The pose maps the box as drawn to the tile's own."""
    across, down = math.exp(-spot.log_width), math.exp(-spot.log_height)
    left, top = ((0.5 - CENTRE) / BOX - spot.x) * across, ((0.5 - CENTRE) / BOX - spot.y) * down
    matrix = pose[:2] @ np.array([[across / BOX, 0, left], [0, down / BOX, top], [0, 0, 1]]) * tile.box_side
    matrix[:, 2] += (len(tile.image) - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(tile.image, matrix, (WINDOW, WINDOW), flags=flags, borderMode=border)


def over(top: Image, under: Image) -> Image:
    opacity = top[:, :, 3] * np.float32(1 / 255)
    return cv2.blendLinear(top, under, opacity, 1 - opacity)


def tight_pose(cut_out: Tile, angle: float) -> Matrix:
    """The pose that turns a cut-out and fits its box to it again."""
    points = cv2.findNonZero((cut_out.image[:, :, 3] > 110).view(np.uint8))
    if points is None:
        return IDENTITY
    offsets = (points.reshape(-1, 2).T - (CUT_OUT_SIDE - 1) / 2) / STILL_BOX
    back = turning(-angle, cut_out.aspect)[:2, :2]
    turned, pixel = back @ offsets, np.abs(back).max(axis=1) / STILL_BOX
    low, high = turned.min(axis=1), turned.max(axis=1)
    return turning(angle, cut_out.aspect) @ Spot(*(low + high) / 2, *np.log(high - low + pixel)).matrix()


def new_bend(noise: np.random.Generator, side: int) -> Bend:
    """A smooth distortion of a tile, for `cv2.remap`."""
    knots = max(side // int(noise.integers(12, 26)), 2) + 1
    shifts = cv2.resize(noise.normal(0, noise.uniform(0.7, 3.2), (knots, knots, 2)), (side, side), None, 0, 0, 2)
    columns, rows = (np.dstack(np.meshgrid(np.arange(side), np.arange(side))) + shifts).astype(np.float32).T
    return cv2.convertMaps(columns.T.copy(), rows.T.copy(), cv2.CV_16SC2)


def new_fold(noise: np.random.Generator) -> Bend:
    """A cut-out's parts swing about a joint, as limbs and wings do, or one part is foreshortened."""
    along = (np.arange(CUT_OUT_SIDE) - (CUT_OUT_SIDE - 1) / 2) / STILL_BOX
    points = (along + 1j * along[:, None]) * noise.uniform(1.05, 1.25)
    for _ in range(noise.integers(1, 4)):
        joint, heading = complex(*noise.normal(0, 0.14, 2)), np.exp(1j * noise.uniform(0, math.tau))
        local = (points - joint) / heading
        share = (local.real / noise.uniform(0.1, 0.4)).clip(0, 1)
        local = local.real * np.exp(share * noise.uniform(-0.3, 0.8)) + 1j * local.imag
        points = local * np.exp(1j * share * noise.normal(0, 0.55)) * heading + joint
    pixels = points * STILL_BOX + (CUT_OUT_SIDE - 1) / 2 * (1 + 1j)
    return cv2.convertMaps(pixels.real.astype(np.float32), pixels.imag.astype(np.float32), cv2.CV_16SC2)


def new_shade(noise: np.random.Generator) -> Image:
    """Uneven light, as 128ths by which to multiply a window."""
    knots = int(noise.integers(3, 9))
    light = cv2.resize(noise.normal(0, noise.uniform(0.1, 0.35), (knots, knots)), (WINDOW, WINDOW), None, 0, 0, 2)
    return np.dstack([(128 * np.exp(light)).clip(0, 255), np.full((WINDOW, WINDOW, 3), 128)]).astype(np.uint8)


def bent(tile: Tile, bend: Bend) -> Tile:
    return tile._replace(image=cv2.remap(tile.image, *bend, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def mottled_ground(random: Random, noise: np.random.Generator) -> Tile:
    """A floor or wall: one colour, with blotches of a few sizes and perhaps a line."""
    image = np.zeros((STILL_SIDE, STILL_SIDE, 4)) + _paint(random, 8)
    roughness = random.choice((0, 2, 5, 10, 18))
    for knots in (random.randint(2, 5), random.randint(6, 16), random.randint(20, 70)):
        blotches = noise.normal(0, roughness, (knots, knots, 4)) * (1, 0.2, 0.2, 0)
        image += cv2.resize(blotches, (STILL_SIDE, STILL_SIDE), interpolation=cv2.INTER_CUBIC)
    pixels = image.clip(0, 255).astype(np.uint8)
    for _ in range(random.choice((0, 0, 1, 3))):
        ends = noise.integers(-40, STILL_SIDE + 40, (2, 2)).tolist()
        cv2.line(pixels, ends[0], ends[1], _paint(random, 8), random.randint(1, 5), cv2.LINE_AA)
    return Tile(pixels, STILL_BOX, 1)


def plain_shape(random: Random, noise: np.random.Generator, texture: Image) -> Tile:
    """A cut-out such as a ball, a lab animal, a marker or a toy."""
    fine, margin = 4 * STILL_BOX, (CUT_OUT_SIDE - STILL_BOX) // 2
    mask, kind = np.zeros((fine, fine), np.uint8), random.random()
    if kind < 0.5:
        cv2.circle(mask, (fine // 2, fine // 2), fine // 2, 255, -1)
    elif kind < 0.7:
        mask[:] = 255
    else:
        for _ in range(random.randint(1, 2)):
            cv2.fillConvexPoly(mask, cv2.convexHull(noise.integers(0, fine, (7, 2), np.int32)), 255)
    x, y, width, height = cv2.boundingRect(mask)
    share = random.choice((0, 0, 0.3, 1))
    colours = texture[:CUT_OUT_SIDE, :CUT_OUT_SIDE] * float(share) + np.array(_paint(random, 28)) * (1 - share)
    image = colours.clip(0, 255).astype(np.uint8)
    for _ in range(random.choice((0, 0, 2, 5))):
        corners = noise.integers(margin, margin + STILL_BOX, (2, 2)).tolist()
        cv2.rectangle(image, corners[0], corners[1], _paint(random, 28), -1)
    opacity = cv2.resize(mask[y : y + height, x : x + width], (STILL_BOX, STILL_BOX), interpolation=cv2.INTER_AREA)
    image[:, :, 3] = np.pad(opacity, margin)
    return Tile(image, STILL_BOX, random.choice((1, math.exp(random.gauss(0, 0.7)))))


def _paint(random: Random, saturation: float) -> tuple[float, ...]:
    saturation *= random.choice((0.1, 1, 1))
    return random.uniform(20, 235), random.gauss(128, saturation), random.gauss(128, saturation), 255
