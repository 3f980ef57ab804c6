"""Measure every target of every log."""

import bisect
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_tracker.analysis.logs import Log, Sightings, read_logs
from edge_tracker.analysis.measures import Measures, Timing, measure
from edge_tracker.analysis.sketch import HeatMap, Sketch
from edge_tracker.config.world import WorldSettings
from edge_tracker.config.zones import Outline
from edge_tracker.errors import SettingError
from edge_tracker.geometry.occupancy import Occupancy
from edge_tracker.geometry.zone import Zone, make_zones

PIXELS, UNNAMED_UNIT = "px", "units"
MOST_DRAWN = 8
_CHUNK = 2**14

logger = logging.getLogger(__name__)


@dataclass
class LogSummary:
    paths: list[Path]
    unit: str
    targets: dict[int, Measures]
    sketches: dict[int, Sketch]
    """Of the targets that were seen for longest."""
    heat: HeatMap

    @property
    def name(self) -> str:
        return printable(self.paths[0])


@dataclass
class Summary:
    logs: list[LogSummary]
    outlines: Mapping[str, Outline]
    longest_gap_s: float

    @property
    def zone_names(self) -> list[str]:
        visited = {name for log in self.logs for target in log.targets.values() for name in target.visits}
        return [*self.outlines, *sorted(visited - self.outlines.keys())]


def summarise_logs(
    paths: Sequence[Path], world: WorldSettings, outlines: Mapping[str, Outline], longest_gap_s: float
) -> Summary:
    """Points and zones that are given here replace what the logs' own columns say."""
    zones = make_zones(outlines)
    return Summary([_summarise(log, world, zones, longest_gap_s) for log in read_logs(paths)], outlines, longest_gap_s)


def printable(path: Path) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in str(path))


def _summarise(log: Log, world: WorldSettings, zones: Sequence[Zone], longest_gap_s: float) -> LogSummary:
    plane = world.plane()
    in_world = plane is not None or log.rows_in_world == log.rows_seen > 0
    if log.rows_in_world and not in_world:
        advice = "give the [world] table with --config to measure all of it in real units"
        logger.warning("%s has world_x and world_y in only some rows, so it is in pixels: %s", log.paths[0], advice)
    summary = LogSummary(log.paths, (world.unit or UNNAMED_UNIT) if in_world else PIXELS, {}, {}, HeatMap())
    for target_id, sightings in log.take_targets():
        timing = Timing(sightings, longest_gap_s)
        if plane:
            if sightings.world is None:
                sightings.world = np.empty(len(sightings.time_s), complex)
            for first in range(0, len(sightings.world), _CHUNK):
                sightings.world[first : first + _CHUNK] = plane.places(sightings.centre_px[first : first + _CHUNK])
            if np.isnan(sightings.world).any():
                raise SettingError(f"target {target_id} of {log.paths[0]} goes beyond the horizon of world.points")
        zone_sets = _find_zones(sightings, timing, zones) if zones else log.zone_sets
        summary.targets[target_id], speeds = measure(sightings, timing, zone_sets)
        if timing.stretches:
            summary.heat.add(sightings.centre_px, timing.period_s)
            summary.sketches[target_id] = Sketch.of(sightings, timing, speeds)
        if len(summary.sketches) > MOST_DRAWN:
            del summary.sketches[min(summary.sketches, key=lambda drawn: summary.targets[drawn].seen_s)]
    if not summary.targets:
        logger.warning("%s holds no target", log.paths[0])
    return summary


def _find_zones(sightings: Sightings, timing: Timing, zones: Sequence[Zone]) -> list[tuple[str, ...]]:
    """Fills `zone_set` by the rule of a run, and gives the sets that it refers to."""
    numbers: dict[tuple[str, ...], int] = {}
    for part in timing.stretches:
        occupancy = Occupancy(zones)
        for first in range(part.start, part.stop, _CHUNK):
            rows = slice(first, min(first + _CHUNK, part.stop))
            centres, sizes_px, times_s = sightings.centre_px[rows], sightings.size_px[rows], sightings.time_s[rows]
            travelled_px = np.cumsum(abs(np.diff(centres, prepend=centres[0])), dtype=float).tolist()
            row, tested, found = 0, [], []
            while row < len(centres):
                centre = centres.item(row)
                occupancy.see(centre.real, centre.imag, sizes_px.item(row), times_s.item(row))
                tested.append(row)
                found.append(numbers.setdefault(occupancy.names, len(numbers)))
                row = bisect.bisect_left(travelled_px, travelled_px[row] + occupancy.clearance_px, row + 1)
            sightings.zone_set[rows] = np.repeat(found, np.diff(tested, append=len(centres)))
    return list(numbers)
