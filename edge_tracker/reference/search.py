"""Where to look for a lost target: at the peaks of a coarse colour scan of the frame, and tile by tile."""

import math

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.tuning import PEAKS, SCAN_PHASES, SCAN_SAMPLES, SCAN_SIDE, ZOOMS
from edge_tracker.reference.bins import colour_bins
from edge_tracker.reference.target import (
    COUNTER_PERIOD,
    Floats,
    Indices,
    Place,
    Struct,
    extent,
    moved,
    place_of,
    zoomed,
)


def colour_peaks(likelihoods: Floats, frame: Frame, place: Place, cursor: int) -> list[Place]:
    """The places where a box most exceeds its surround in likelihood, best first."""
    columns, half_x = _scan_axis(frame.width, place.size[0], cursor * SCAN_PHASES[0] % 1)
    rows, half_y = _scan_axis(frame.height, place.size[1], cursor * SCAN_PHASES[1] % 1)
    image = likelihoods[colour_bins(frame, columns, rows)]
    wide_x, wide_y = 2 * half_x + 1, 2 * half_y + 1
    contrast = _box_means(image, half_x, half_y) - _box_means(image, wide_x, wide_y)
    contrast = contrast.round(9)  # Rounding lets the first of equal peaks win, whatever the order of the sums.
    peaks = []
    for _ in range(PEAKS):
        j, i = divmod(int(contrast.argmax()), len(columns))
        peaks.append(Place(np.array([columns[i], rows[j]]) + 0.5, place.size))
        contrast[max(j - wide_y, 0) : j + wide_y + 1, max(i - wide_x, 0) : i + wide_x + 1] = -np.inf
    return peaks


def tile(place: Place, pitch: Floats, number: int, frame: Frame) -> Place:
    """The numbered tile of a sweep of the frame, in square rings about the place: rows first, then columns."""
    before, after = (np.floor(room / pitch + 0.5).clip(0) for room in (place.centre, extent(frame) - place.centre))
    j, i = np.mgrid[-before[1] : after[1] + 1, -before[0] : after[0] + 1].reshape(2, -1)
    ring = np.maximum(abs(i), abs(j))
    in_column = abs(j) < ring
    order = np.lexsort((np.where(in_column, j, i), np.where(in_column, i, j), in_column, ring))
    chosen = order[number % len(order)]
    return moved(place, np.array([i[chosen], j[chosen]]) * pitch, frame)


def proposals(likelihoods: Floats, target: Struct, tile_boxes: float, frame: Frame) -> list[Place]:
    """A frame's probes: the best peak, one of the others in turn, and the next tile. Advances the search."""
    place, cursor = place_of(target), int(target.search_cursor)
    best, *others = colour_peaks(likelihoods, frame, place, cursor)
    places = best, others[cursor % len(others)], tile(place, place.size * tile_boxes, cursor + 1, frame)
    target.search_cursor = (cursor + 1) % COUNTER_PERIOD
    return [zoomed(place, ZOOMS[cursor % len(ZOOMS)], frame) for place in places]


def _scan_axis(length: int, size: float, phase: float) -> tuple[Indices, int]:
    """The pixels to sample, and how many the box has on each side of its middle one."""
    stride = min(max(int(size / SCAN_SAMPLES), math.ceil(length / SCAN_SIDE)), length)
    return np.arange(int(phase * stride), length, stride), min(int(size / stride / 2), SCAN_SAMPLES)


def _box_means(image: Floats, half_x: int, half_y: int) -> Floats:
    """Beyond the frame is 0."""
    padded = np.pad(image, ((half_y, half_y), (half_x, half_x)))
    return np.lib.stride_tricks.sliding_window_view(padded, (2 * half_y + 1, 2 * half_x + 1)).mean(axis=(2, 3))
