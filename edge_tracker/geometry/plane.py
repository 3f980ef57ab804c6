"""The map from pixels to a flat surface in the world, fitted to known points."""

import math
from collections.abc import Sequence
from typing import Self, TypeVar

import numpy as np

from edge_tracker.errors import SettingError

Coordinate = TypeVar("Coordinate", float, np.ndarray)
KnownPoint = tuple[float, float, float, float]
"""Pixel x and y, then world x and y."""

# A point may miss the fitted plane by the larger of these, which allows for a finger's aim and a mild lens.
TOLERANCE_PX = 3.0
TOLERANCE_OF_SPAN = 0.015

SHORTEST_BASE_PX = 2.0
# Below this ratio of singular values, a pixel's error in one point bends the whole plane.
LEAST_CONDITION = 0.01
SIGNIFICANT_DIGITS = 10


class Plane:
    """A homography. Its divisor is positive on the near side of the horizon."""

    def __init__(self, matrix: np.ndarray) -> None:
        # The last bits of a fit differ between machines. Rounding them off keeps the records the same.
        self._terms = tuple(float(f"{term:.{SIGNIFICANT_DIGITS}g}") for term in matrix.ravel())

    @classmethod
    def through(cls, points: Sequence[KnownPoint]) -> Self:
        """Raises `SettingError` with the reason if the points fix no plane, or disagree."""
        if len(points) < 4 and len(points) != 2:
            raise SettingError(
                "world.points fix no plane: give two for a camera that looks straight at the surface, or four or more "
                f"for one at a slant, not {len(points)}"
            )
        table = np.array(points, dtype=float)
        pixels, world = table[:, :2], table[:, 2:]
        return cls(_similarity(pixels, world) if len(points) == 2 else _checked_homography(pixels, world))

    def place(self, x: float, y: float) -> tuple[float, float] | None:
        """The world's x and y of a pixel, or None if it is beyond the horizon."""
        across, along, divisor = self._project(x, y)
        return (across / divisor, along / divisor) if divisor > 0 else None

    def places(self, pixels: np.ndarray) -> np.ndarray:
        """The same for an array of `x + iy`, with NaN beyond the horizon."""
        across, along, divisor = self._project(pixels.real.astype(float), pixels.imag.astype(float))
        with np.errstate(invalid="ignore"):
            return (across + 1j * along) / np.where(divisor > 0, divisor, np.nan)

    def _project(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate, Coordinate]:
        a, b, c, d, e, f, g, h, i = self._terms
        return a * x + b * y + c, d * x + e * y + f, g * x + h * y + i


def _similarity(pixels: np.ndarray, world: np.ndarray) -> np.ndarray:
    """A scale, a turn and a shift. There is no mirror, so y is a quarter turn clockwise from x, as in the picture."""
    (pixel_0, pixel_1), (world_0, world_1) = pixels @ (1, 1j), world @ (1, 1j)
    if abs(pixel_1 - pixel_0) < SHORTEST_BASE_PX or world_0 == world_1:
        where = "world" if world_0 == world_1 else "picture"
        raise SettingError(f"world.points give no scale: both are at the same place in the {where}")
    factor = (world_1 - world_0) / (pixel_1 - pixel_0)
    shift = world_0 - factor * pixel_0
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]])


def _checked_homography(pixels: np.ndarray, world: np.ndarray) -> np.ndarray:
    for where, places, least_spread in ("picture", pixels, 1.0), ("world", world, 1e-6 * np.ptp(world, axis=0).max()):
        if not _has_four_corners(places, least_spread):
            raise SettingError(
                f"world.points fix no plane: in the {where}, too many lie on one line or at one place. "
                "Four must have no three in a line, as the corners of a floor do"
            )
    matrix = _homography(pixels, world)
    miss_px = _misses_px(matrix, pixels, world).max()
    tolerance_px = max(TOLERANCE_PX, TOLERANCE_OF_SPAN * math.hypot(*np.ptp(pixels, axis=0)))
    if not miss_px <= tolerance_px:
        raise SettingError(
            f"world.points disagree: the best plane misses one by {miss_px:.0f} px, and the limit is "
            f"{tolerance_px:.0f}. {_suspect(pixels, world, tolerance_px)}"
        )
    divisors = _homogeneous(pixels) @ matrix[2]
    if divisors.min() * divisors.max() <= 0:
        raise SettingError(
            "world.points disagree: no camera sees a flat surface so. Check that each pixel has its own world x and "
            "y, since two may be swapped"
        )
    return matrix / divisors.mean()


def _suspect(pixels: np.ndarray, world: np.ndarray, tolerance_px: float) -> str:
    """Names the one point without which the others agree, if there is just one."""
    suspects = []
    for left_out in range(len(pixels)):
        others = np.delete(pixels, left_out, axis=0), np.delete(world, left_out, axis=0)
        if len(pixels) > 5 and all(_has_four_corners(places, 0) for places in others):
            suspects += [left_out + 1] * bool(_misses_px(_homography(*others), *others).max() <= tolerance_px)
    return f"The others agree without point {suspects[0]}" if len(suspects) == 1 else "Check each point's numbers"


def _has_four_corners(places: np.ndarray, least_spread: float) -> bool:
    """Whether the places fix a homography: then only the identity maps them to themselves."""
    spreads = np.linalg.svd(places - places.mean(axis=0), compute_uv=False) / math.sqrt(len(places))
    if spreads[1] <= max(least_spread, 1e-9 * spreads[0]):
        return False
    even = _homogeneous(places) @ _whitening(places).T
    strengths = np.linalg.svd(_equations(even, even), compute_uv=False)
    return bool(strengths[7] > LEAST_CONDITION * strengths[0])


def _homography(pixels: np.ndarray, world: np.ndarray) -> np.ndarray:
    """The direct linear transform, on normalised points."""
    from_pixels, from_world = _whitening(pixels), _whitening(world)
    equations = _equations(_homogeneous(pixels) @ from_pixels.T, _homogeneous(world) @ from_world.T)
    return np.linalg.inv(from_world) @ np.linalg.svd(equations)[2][-1].reshape(3, 3) @ from_pixels


def _equations(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    zeros = np.zeros_like(sources)
    return np.block([[sources, zeros, -targets[:, :1] * sources], [zeros, sources, -targets[:, 1:2] * sources]])


def _whitening(places: np.ndarray) -> np.ndarray:
    """The matrix that centres the places and gives them a spread of 1 in every direction."""
    centre = places.mean(axis=0)
    _, spreads, axes = np.linalg.svd((places - centre) / math.sqrt(len(places)), full_matrices=False)
    scaling = axes / spreads[:, None]
    return np.block([[scaling, -scaling @ centre[:, None]], [np.array([0, 0, 1])]])


def _misses_px(matrix: np.ndarray, pixels: np.ndarray, world: np.ndarray) -> np.ndarray:
    # The adjugate serves as the inverse, and exists even where a bad fit is singular.
    seen = _homogeneous(world) @ np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.hypot(*(seen[:, :2] / seen[:, 2:] - pixels).T)


def _homogeneous(places: np.ndarray) -> np.ndarray:
    return np.column_stack([places, np.ones(len(places))])
