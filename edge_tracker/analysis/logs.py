"""Files joined into logs, and each log's rows sorted by target."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge_tracker.analysis.log_file import Block, read_blocks
from edge_tracker.analysis.rows import Rows
from edge_tracker.geometry.occupancy import BRIEF_GAP_S
from edge_tracker.geometry.zone import NAME_SEPARATOR

_TYPES = {"time_s": "f8", "centre_px": "c8", "size_px": "f4", "world": "c16", "zone_set": "i4"}
_NUMBERED_STEM = re.compile(r"(.*?)(?:\.([0-9]{4,}))?", re.DOTALL)

logger = logging.getLogger(__name__)


@dataclass
class Sightings:
    """One target's rows in the state `tracking`. A place is `x + iy`."""

    time_s: np.ndarray
    centre_px: np.ndarray
    size_px: np.ndarray
    world: np.ndarray | None
    zone_set: np.ndarray
    """An index into the log's `zone_sets`."""
    span_s: tuple[float, float]
    """The times of the target's first and last rows, in any state."""


@dataclass
class _TargetRows:
    first_s: float
    last_s: float = -math.inf
    last_seen_s: float = -math.inf
    columns: dict[str, bytearray] = field(default_factory=lambda: defaultdict(bytearray))
    """These grow in place. Joining a list of arrays would need twice the memory."""


class Log:
    """The records of one run, which may have been rotated into several files."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self.zone_sets: list[tuple[str, ...]] = [()]
        """Each combination of zones that a target was in."""
        self.rows_seen = self.rows_in_world = 0
        self._zone_set_of_cell: dict[str, int] = {}
        self._targets: dict[int, _TargetRows] = {}
        self._last_frame = self._last_s = -math.inf

    def goes_on_with(self, rows: Rows) -> bool:
        """A new run takes the next number too, but its clock starts again."""
        frame, time_s = rows["frame"][0], rows["time"][0]
        pause_s = time_s - self._last_s
        return time_s > 0 and pause_s >= 0 and (pause_s < BRIEF_GAP_S or frame == self._last_frame + 1)

    def add(self, block: Block, rows: Rows) -> None:
        self._last_frame, self._last_s = rows["frame"][-1], rows["time"][-1]
        seen, columns = rows["state"], self._columns(block, rows)
        self.rows_seen += int(seen.sum())
        if "world" in columns:
            self.rows_in_world += int(np.isfinite(columns["world"][seen]).sum())
        for own in _rows_of_each_target(rows["id"]):
            target_id, times, sighted = int(rows["id"][own[0]]), columns["time_s"][own], own[seen[own]]
            kept = self._targets.setdefault(target_id, _TargetRows(times[0]))
            # Only sightings count, since release 0.1.0 could time a `no_signal` row after the next frame.
            seen_s = np.append(kept.last_seen_s, columns["time_s"][sighted])
            if (backwards := np.diff(seen_s) < 0).any():
                advice = "sort the rows by time, or keep each run in a file of its own"
                raise block.refusal(sighted[backwards.argmax()], f"the time of target {target_id} goes back: {advice}")
            kept.last_s, kept.last_seen_s = max(kept.last_s, times.max()), seen_s[-1]
            for name, column in columns.items():
                kept.columns[name] += column.take(sighted).astype(_TYPES[name], copy=False).data

    def take_targets(self) -> Iterator[tuple[int, Sightings]]:
        """The log lets go of each target as it is taken."""
        for target_id in sorted(self._targets):
            kept = self._targets.pop(target_id)
            if self.rows_in_world < self.rows_seen or not self.rows_seen:
                kept.columns.pop("world", None)
            columns = {name: np.frombuffer(content, _TYPES[name]) for name, content in kept.columns.items()}
            yield (
                target_id,
                Sightings(world=columns.pop("world", None), span_s=(kept.first_s, kept.last_s), **columns),
            )

    def _columns(self, block: Block, rows: Rows) -> dict[str, np.ndarray]:
        centres = _places(rows["x"] + rows["w"] / 2, rows["y"] + rows["h"] / 2, np.complex64)
        columns = {
            "time_s": rows["time"],
            "centre_px": centres,
            "size_px": np.minimum(rows["w"], rows["h"]),
            "zone_set": self._zone_sets(block, rows["zones"]) if "zones" in rows else np.zeros(len(centres), np.int32),
        }
        if "world_x" in rows and "world_y" in rows and not np.isnan(rows["world_x"]).all():
            columns["world"] = _places(rows["world_x"], rows["world_y"], np.complex128)
        return columns

    def _zone_sets(self, block: Block, column: np.ndarray) -> np.ndarray:
        cells = block.parser.zone_cells
        for cell, number in cells.items():
            if cell not in self._zone_set_of_cell:
                text = cell.replace("\xa0", " ")
                if ("\ufffd" in text or not text.isprintable()) and number in column:
                    reason = f"the zones are not printable UTF-8 text: {text[:80]!r}"
                    raise block.refusal(int((column == number).argmax()), reason)
                self._zone_set_of_cell[cell] = len(self.zone_sets)
                self.zone_sets.append(tuple(filter(None, text.split(NAME_SEPARATOR))))
        return np.array([self._zone_set_of_cell[cell] for cell in cells], np.int32)[column]


def read_logs(paths: Sequence[Path]) -> Iterator[Log]:
    """One at a time. Files of one series, such as track.csv and track.0001.csv, join if one goes on from the other."""
    for series in _in_series(paths):
        log = Log()
        for path in series:
            for block in read_blocks(path):
                if not len((rows := block.rows())["time"]):
                    continue
                if path not in log.paths:
                    if log.paths and not log.goes_on_with(rows):
                        yield log
                        log = Log()
                    log.paths.append(path)
                log.add(block, rows)
            if path not in log.paths:
                logger.warning("%s holds no records", path)
        if log.paths:
            yield log


def _places(x: np.ndarray, y: np.ndarray, kind: type) -> np.ndarray:
    places: np.ndarray = np.empty(len(x), kind)
    places.real, places.imag = x, y
    return places


def _rows_of_each_target(ids: np.ndarray) -> list[np.ndarray]:
    if (ids == ids[0]).all():
        return [np.arange(len(ids))]
    by_id = np.argsort(ids, kind="stable")[: np.count_nonzero(~np.isnan(ids))]  # NaN sorts last.
    return np.split(by_id, np.flatnonzero(np.diff(ids[by_id])) + 1) if len(by_id) else []


def _in_series(paths: Sequence[Path]) -> list[list[Path]]:
    """A file that is named twice counts once."""
    series: dict[tuple[Path, str, str], dict[tuple[int, str], Path]] = defaultdict(dict)
    for path in paths:
        name = _NUMBERED_STEM.fullmatch(path.stem)
        assert name
        series[path.parent.resolve(), name[1], path.suffix].setdefault((int(name[2] or 0), path.name), path)
    return [[files[key] for key in sorted(files)] for files in series.values()]
