"""A target's path without its jitter."""

from dataclasses import dataclass

import numpy as np

# The Savitzky-Golay filter of seven points: it follows a curve, where a mean would cut inside it.
SMOOTHING = np.array([-2, 3, 6, 7, 6, 3, -2], dtype=np.float32) / 21
# These are in standard deviations of the jitter along one axis.
LARGEST_CORRECTION = 4
DEAD_BAND = 6
LEAST_DEAD_BAND_PX = 1.0
LARGEST_JITTER_PX = 2.0  # More than this is the target's own doing, as in a time-lapse.

# The median length of a third difference, for white noise with a deviation of 1 along each axis.
_THIRD_DIFFERENCE = np.sqrt(20 * np.log(4))
_JITTER_SAMPLES = 20_000
_TURN_SAMPLES = 8
_CHUNK = 2**14


@dataclass(frozen=True)
class Waypoints:
    """The points between which a target moved in straight lines."""

    rows: np.ndarray
    places: np.ndarray


def jitter_px(centres: np.ndarray) -> float:
    """Third differences cancel smooth motion, and their median ignores a few sudden turns."""
    if len(centres) < len(SMOOTHING):
        return 0.0
    fours = np.lib.stride_tricks.sliding_window_view(centres, 4)[:: 1 + len(centres) // _JITTER_SAMPLES]
    return min(LARGEST_JITTER_PX, float(np.median(abs(np.diff(fours, 3))) / _THIRD_DIFFERENCE))


def waypoints(centres_px: np.ndarray, world: np.ndarray | None, jitter: float) -> Waypoints:
    """For one stretch with no long gap. Pixels decide which points count; the places are the world's, if given."""
    smooth = centres_px + _corrections(centres_px)
    # A larger correction means a real corner or a dropped frame, which smoothing would distort.
    kept_raw = abs(smooth - centres_px) > LARGEST_CORRECTION * jitter
    np.copyto(smooth, centres_px, where=kept_raw)
    rows = _leaving_the_dead_band(smooth, max(LEAST_DEAD_BAND_PX, DEAD_BAND * jitter))
    if len(rows) > 1 and rows[-1] != len(smooth) - 1:
        rows = np.append(rows, len(smooth) - 1)
    _move_to_turning_points(rows, smooth)
    if world is None:
        return Waypoints(rows, smooth[rows])
    corrections = _corrections(world)
    corrections[kept_raw] = 0
    corrections += world
    return Waypoints(rows, corrections[rows])


def _corrections(places: np.ndarray) -> np.ndarray:
    """What smoothing adds to each place. The first and last few have too few neighbours, and stay as they are."""
    corrections, reach = np.zeros_like(places), len(SMOOTHING) // 2
    for start in range(reach, len(places) - reach, _CHUNK):
        around = places[start - reach : start + _CHUNK + reach]
        count = len(around) - 2 * reach
        middle = around[reach:-reach]
        for shift, weight in enumerate(SMOOTHING):
            corrections[start : start + count] += weight * (around[shift : shift + count] - middle)
    return corrections


def _leaving_the_dead_band(places: np.ndarray, radius: float) -> np.ndarray:
    """The first row, and each that is more than `radius` from the last one chosen."""
    # A step as long as the band is wide leaves it from anywhere, so only the shorter steps need the loop.
    chosen = np.append(True, abs(np.diff(places)) > 2 * radius)
    anchor = 0j
    for start in range(0, len(places), _CHUNK):
        rows = start + np.flatnonzero(~chosen[start : start + _CHUNK])
        columns = rows, places[rows], chosen[rows - 1]
        for row, place, follows_an_anchor in zip(*(column.tolist() for column in columns), strict=True):
            if follows_an_anchor:
                anchor = places.item(row - 1)
            if abs(place - anchor) > radius:
                anchor, chosen[row] = place, True
    return np.flatnonzero(chosen)


def _move_to_turning_points(rows: np.ndarray, places: np.ndarray) -> None:
    """Where a target turns back, its farthest point lies in the dead band. A swing would lose that part each time."""
    for start in range(0, len(rows), _CHUNK):
        some = rows[start : start + _CHUNK + 2]
        legs = np.diff(places[some])
        turns = 1 + np.flatnonzero((legs[1:] * legs[:-1].conj()).real < 0)
        candidates = np.linspace(some[turns], some[turns + 1], _TURN_SAMPLES, endpoint=False, dtype=int)
        farthest = ((places[candidates] - places[some[turns]]) * legs[turns - 1].conj()).real.argmax(axis=0)
        some[turns] = candidates[farthest, np.arange(len(turns))]
