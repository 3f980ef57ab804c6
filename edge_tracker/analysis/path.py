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
_SPACING = 1.5  # dead bands
_CHUNK = 2**14


@dataclass(frozen=True)
class Waypoints:
    """The points between which a target moved in straight lines."""

    rows: np.ndarray
    travelled: np.ndarray
    """The length of the path up to each."""


def jitter_px(centres: np.ndarray) -> float:
    """Third differences cancel smooth motion, and their median ignores a few sudden turns."""
    if len(centres) < len(SMOOTHING):
        return 0.0
    fours = np.lib.stride_tricks.sliding_window_view(centres, 4)[:: 1 + len(centres) // _JITTER_SAMPLES]
    return min(LARGEST_JITTER_PX, float(np.median(abs(np.diff(fours, 3))) / _THIRD_DIFFERENCE))


def waypoints(centres_px: np.ndarray, world: np.ndarray | None, jitter: float) -> Waypoints:
    """For one stretch with no long gap. Pixels decide which points count; lengths are the world's, if given."""
    smooth, kept_raw = np.empty_like(centres_px), np.empty(len(centres_px), bool)
    parts = [slice(start, min(start + _CHUNK, len(smooth))) for start in range(0, len(smooth), _CHUNK)]
    for part in parts:
        corrections = _corrections(centres_px, part)
        # A larger correction means a real corner or a dropped frame, which smoothing would distort.
        kept_raw[part] = abs(corrections) > LARGEST_CORRECTION * jitter
        smooth[part] = centres_px[part] + corrections * ~kept_raw[part]
    rows = _leaving_the_dead_band(smooth, max(LEAST_DEAD_BAND_PX, DEAD_BAND * jitter))
    _move_to_turning_points(rows, smooth)
    steps, previous = np.zeros(len(rows)), smooth[:1] if world is None else world[:1]
    for part in parts:
        first, last = np.searchsorted(rows, (part.start, part.stop))
        places = smooth[part] if world is None else world[part] + _corrections(world, part) * ~kept_raw[part]
        places = np.append(previous, places.take(rows[first:last] - part.start))
        steps[first:last], previous = abs(np.diff(places)), places[-1:]
    return Waypoints(rows, np.cumsum(steps, out=steps))


def _corrections(places: np.ndarray, part: slice) -> np.ndarray:
    """What smoothing adds in this part. The first and last few have too few neighbours, and stay as they are."""
    reach, corrections = len(SMOOTHING) // 2, np.zeros_like(places[part])
    first, last = max(part.start, reach), min(part.stop, len(places) - reach)
    for shift, weight in enumerate(SMOOTHING, -reach):
        if shift and first < last:
            offsets = places[first + shift : last + shift] - places[first:last]
            corrections[first - part.start : last - part.start] += weight * offsets
    return corrections


def _spaced(places: np.ndarray, spacing: float) -> np.ndarray:
    """Marks the first row, the last, and one for each `spacing` along the path."""
    is_kept, travelled = np.ones(len(places), bool), 0.0
    for start in range(0, len(places) - 2, _CHUNK):
        steps = abs(np.diff(places[start : min(start + _CHUNK + 1, len(places) - 1)]))
        lengths = np.cumsum(np.append(travelled, steps))
        is_kept[start + 1 : start + len(lengths)], travelled = np.diff(np.floor(lengths / spacing)) > 0, lengths[-1]
    return is_kept


def _leaving_the_dead_band(places: np.ndarray, radius: float) -> np.ndarray:
    """The first row, and others that are more than `radius` from the last one chosen. If any is, the last row too."""
    # The loop is slow. It is spared the rows that have hardly moved, and any two long steps in a row, as no jitter has.
    is_kept = _spaced(places, _SPACING * radius)
    places = places[is_kept]
    is_long = np.append(True, abs(np.diff(places)) > radius)
    chosen = is_long & np.append(True, is_long[:-1])
    anchor = 0j
    for start in range(0, len(places), _CHUNK):
        rows = start + np.flatnonzero(~chosen[start : start + _CHUNK])
        columns = rows, places[rows], chosen[rows - 1]
        for row, place, follows_an_anchor in zip(*(column.tolist() for column in columns), strict=True):
            if follows_an_anchor:
                anchor = places.item(row - 1)
            if abs(place - anchor) > radius:
                anchor, chosen[row] = place, True
    chosen[-1] |= chosen[1:].any()
    is_kept[is_kept.copy()] = chosen
    return np.flatnonzero(is_kept)


def _move_to_turning_points(rows: np.ndarray, places: np.ndarray) -> None:
    """Where a target turns back, its farthest point lies in the dead band. A swing would lose that part each time."""
    for start in range(0, len(rows), _CHUNK):
        some = rows[start : start + _CHUNK + 2]
        legs = np.diff(places[some])
        turns = 1 + np.flatnonzero((legs[1:] * legs[:-1].conj()).real < 0)
        candidates = np.linspace(some[turns], some[turns + 1], _TURN_SAMPLES, endpoint=False, dtype=int)
        farthest = ((places[candidates] - places[some[turns]]) * legs[turns - 1].conj()).real.argmax(axis=0)
        some[turns] = candidates[farthest, np.arange(len(turns))]
