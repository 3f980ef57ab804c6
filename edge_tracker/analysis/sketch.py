"""What the report draws, reduced to a size that does not grow with the log."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from edge_tracker.analysis.logs import Sightings
from edge_tracker.analysis.measures import Timing

MOST_PATH_POINTS = 6000
PATH_PIECES = 20
SERIES_COLUMNS = 900
HEAT_CELL_PX = 4
MOST_HEAT_SAMPLES = 200_000


@dataclass(frozen=True)
class Sketch:
    """Each line is an array of `x + iy`, in which NaN lifts the pen."""

    path_px: np.ndarray
    whole_path: bool
    series: dict[str, np.ndarray]
    """Position and speed, each as `time + i value`."""
    span_s: tuple[float, float]

    @classmethod
    def of(cls, sightings: Sightings, timing: Timing, speeds: np.ndarray) -> Self:
        times, count = sightings.time_s, len(speeds)
        starts = np.array([part.start for part in timing.stretches])
        rows = np.arange(min(count, MOST_PATH_POINTS))
        lifts = np.zeros(len(rows) - 1, bool)
        if count > MOST_PATH_POINTS:
            # Every n-th point would draw shortcuts that the target never took, so this takes whole pieces instead.
            piece, within = np.divmod(rows, MOST_PATH_POINTS // PATH_PIECES)
            rows = piece * count // PATH_PIECES + within
            lifts = np.diff(rows) > 1
        path = _lifted(sightings.centre_px[rows], lifts | _crosses(rows, starts))
        places = sightings.centre_px if sightings.world is None else sightings.world
        series = {}
        for name, values in ("x", places.real), ("y", places.imag), ("speed", speeds):
            kept = _extremes(values, starts)
            series[name] = _lifted(times[kept] + 1j * values[kept].astype(float), _crosses(kept, starts))
        return cls(path, count <= MOST_PATH_POINTS, series, sightings.span_s)


class HeatMap:
    def __init__(self) -> None:
        self.seconds: Counter[complex] = Counter()
        """By the top-left corner of each cell, in pixels."""

    def add(self, centres_px: np.ndarray, period_s: float) -> None:
        stride = 1 + len(centres_px) // MOST_HEAT_SAMPLES
        columns_and_rows = np.floor(centres_px[::stride].copy().view(np.float32) / HEAT_CELL_PX).astype(np.int32)
        cells, counts = np.unique(columns_and_rows.view(np.int64), return_counts=True)
        corners = (cells.view(np.int32) * float(HEAT_CELL_PX)).view(complex)
        self.seconds.update(dict(zip(corners.tolist(), (counts * stride * period_s).tolist(), strict=True)))


def _extremes(values: np.ndarray, stretch_starts: np.ndarray) -> np.ndarray:
    """The rows of the least and greatest value in each column of a chart, so that no peak is lost."""
    width = len(values) // SERIES_COLUMNS
    if width < 2:
        return np.arange(len(values))
    columns = values[: len(values) // width * width].reshape(-1, width)
    firsts = np.arange(len(columns)) * width
    ends = [stretch_starts[:SERIES_COLUMNS], (stretch_starts[:SERIES_COLUMNS] - 1) % len(values)]
    return np.unique(np.concatenate([firsts + columns.argmin(axis=1), firsts + columns.argmax(axis=1), *ends]))


def _crosses(rows: np.ndarray, stretch_starts: np.ndarray) -> np.ndarray:
    return np.diff(np.searchsorted(stretch_starts, rows, side="right")) > 0


def _lifted(points: np.ndarray, lift_after: np.ndarray) -> np.ndarray:
    return np.insert(points, np.flatnonzero(lift_after) + 1, complex(np.nan, np.nan))
