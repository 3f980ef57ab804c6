"""What one target did: its time seen, distance, speeds and visits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from edge_tracker.analysis.logs import Sightings
from edge_tracker.analysis.path import jitter_px, waypoints

SPEED_WINDOW_S = 0.1
MOST_WINDOW_FRAMES = 24
_CHUNK = 2**18


@dataclass
class Measures:
    """Lengths are in the world's unit if the sightings have one, and otherwise in pixels."""

    seen_s: float = 0.0
    """Bridged gaps are part of it."""
    bridged_s: float = 0.0
    distance: float = 0.0
    top_speed: float = 0.0
    gaps: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each long gap."""
    visits: dict[str, np.ndarray] = field(default_factory=dict)
    """For each zone that the target was in, the start and end of each visit."""

    @property
    def mean_speed(self) -> float:
        return self.distance / self.seen_s if self.seen_s else 0.0

    @property
    def gap_s(self) -> float:
        return sum(end - start for start, end in self.gaps)

    def time_in(self, zone: str) -> float:
        return float(np.diff(self.visits[zone]).sum()) if zone in self.visits else 0.0


class Timing:
    """How a target's sightings divide into stretches, which have only short gaps in them."""

    def __init__(self, sightings: Sightings, longest_gap_s: float) -> None:
        times, (first_s, last_s) = sightings.time_s, sightings.span_s
        steps = np.diff(times)
        self.period_s = period_s = float(np.median(steps[:: 1 + len(steps) // 9973])) if len(steps) else 0.0
        gap_rows = np.flatnonzero(steps > 1.5 * period_s)
        missed_s = steps[gap_rows] - period_s
        is_long = missed_s > longest_gap_s - period_s / 2
        self.bridged_s = float(missed_s[~is_long].sum())
        starts = [0, *(gap_rows[is_long] + 1).tolist(), len(times)] if len(times) else []
        self.stretches = [slice(*ends) for ends in pairwise(starts)]
        ends_s = [
            first_s,
            *(float(times[row]) for part in self.stretches for row in (part.start, part.stop - 1)),
            last_s,
        ]
        between = list(zip(ends_s[::2], ends_s[1::2], strict=True))
        self.gaps = [(start, end) for start, end in between if end > start and end - start >= longest_gap_s]


def measure(sightings: Sightings, timing: Timing, zone_sets: Sequence[tuple[str, ...]]) -> tuple[Measures, np.ndarray]:
    """Also gives the speed at each sighting."""
    measures = Measures(bridged_s=timing.bridged_s, gaps=timing.gaps)
    jitter = jitter_px(sightings.centre_px)
    speeds = np.zeros(len(sightings.time_s), np.float32)
    window_s = min(SPEED_WINDOW_S, MOST_WINDOW_FRAMES * timing.period_s or SPEED_WINDOW_S)
    for part in timing.stretches:
        times = sightings.time_s[part]
        path = waypoints(sightings.centre_px[part], None if sightings.world is None else sightings.world[part], jitter)
        measures.seen_s += float(times[-1] - times[0])
        measures.distance += float(path.travelled[-1])
        _fill_speeds(speeds[part], times, times[path.rows], path.travelled, window_s)
    measures.top_speed = float(speeds.max(initial=0))
    measures.visits = _visits(sightings, timing, zone_sets)
    return measures, speeds


def _fill_speeds(
    speeds: np.ndarray, times: np.ndarray, waypoint_times: np.ndarray, travelled: np.ndarray, window_s: float
) -> None:
    """The distance in a window about each time. At the ends of the stretch the window moves inwards."""
    window_s = min(window_s, times[-1] - times[0])
    for first in range(0, len(times) if window_s else 0, _CHUNK):
        starts = np.clip(times[first : first + _CHUNK] - window_s / 2, times[0], times[-1] - window_s)
        before, after = (np.interp(at, waypoint_times, travelled) for at in (starts, starts + window_s))
        speeds[first : first + _CHUNK] = (after - before) / window_s


def _visits(sightings: Sightings, timing: Timing, zone_sets: Sequence[tuple[str, ...]]) -> dict[str, np.ndarray]:
    """A crossing is timed midway between two sightings. A long gap ends a visit."""
    times, zone_set = sightings.time_s, sightings.zone_set
    if not len(times):
        return {}
    stretch_starts = [part.start for part in timing.stretches]
    # A run is a series of rows in the same zones.
    firsts = np.union1d(np.flatnonzero(zone_set[1:] != zone_set[:-1]) + 1, stretch_starts)
    lasts = np.append(firsts[1:], len(times)) - 1
    opens = np.isin(firsts, stretch_starts)
    closes = np.append(opens[1:], True)
    starts_s = np.where(opens, times[firsts], (times[firsts - 1] + times[firsts]) / 2)
    ends_s = np.where(closes, times[lasts], np.roll(starts_s, -1))
    used, run_sets = np.unique(zone_set[firsts], return_inverse=True)
    visits = {}
    for name in dict.fromkeys(name for number in used for name in zone_sets[number]):
        inside = np.array([name in zone_sets[number] for number in used])[run_sets]
        arrives, leaves = inside & (opens | ~np.roll(inside, 1)), inside & (closes | ~np.roll(inside, -1))
        visits[name] = np.column_stack([starts_s[arrives], ends_s[leaves]])
    return visits
