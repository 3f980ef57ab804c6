"""The geometry of the report's charts. The template draws them as SVG."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from edge_tracker.analysis.sketch import HEAT_CELL_PX
from edge_tracker.analysis.summary import LogSummary
from edge_tracker.config.zones import Outline

MAP_SIZE = 440, 330
SERIES_SIZE = 940, 130
LANE_HEIGHT = 24
HEAT_CELLS_ACROSS = 44
HEAT_LEVELS = 8
TIME_UNITS = (("days", 86400), ("h", 3600), ("min", 60), ("s", 1))


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto places from 0 to `length`."""

    low: float
    high: float
    length: float
    label: str
    unit: float = 1

    def place(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) * self.length / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        low, high = sorted((self.low / self.unit, self.high / self.unit))
        rough = (high - low) / max(3.0, self.length / 70)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= 0.8 * rough)
        values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
        return list(zip(self.place(values * self.unit).round(1), (f"{value:.10g}" for value in values), strict=True))


@dataclass
class Chart:
    x: Axis
    y: Axis
    paths: list[tuple[str, str]] = field(default_factory=list)
    """Each has a style and SVG path data."""
    labels: list[tuple[float, float, str]] = field(default_factory=list)
    has_y_ticks: bool = True

    def add_line(self, style: str, points: np.ndarray) -> None:
        """The points are `x + iy`, and NaN lifts the pen."""
        parts, pen = [], "M"
        for x, y in zip(self.x.place(points.real).tolist(), self.y.place(points.imag).tolist(), strict=True):
            if not math.isnan(x):
                parts.append(f"{pen}{x:.1f} {y:.1f}{'h0' * (pen == 'M')}")
            pen = "M" if math.isnan(x) else "L"
        self.paths.append((style, "".join(parts)))

    def add_spans(self, style: str, spans_s: np.ndarray, top: float, height: float) -> None:
        """Spans that touch on the screen are drawn as one."""
        lefts, rights = (2 * self.x.place(spans_s)).round().T / 2
        apart = lefts[1:] > rights[:-1] + 0.5
        ends = zip(lefts[np.append(True, apart)], rights[np.append(apart, True)], strict=True)
        boxes = (f"M{left:g} {top:g}v{height:g}H{max(right, left + 0.5):g}v{-height:g}z" for left, right in ends)
        self.paths.append((style, "".join(boxes)))


class LogCharts:
    """For a log in which a target was seen."""

    def __init__(self, log: LogSummary, outlines: Mapping[str, Outline]) -> None:
        self._log = log
        self._outlines = {name: np.array(corners) @ (1, 1j) for name, corners in outlines.items()}
        self.styles = {target_id: f"target-{number}" for number, target_id in enumerate(log.sketches)}
        self.heat_cell_px = HEAT_CELL_PX
        self.hottest_s = 0.0

    def path(self) -> Chart:
        chart = self._map()
        for target_id, sketch in self._log.sketches.items():
            chart.add_line(f"line {self.styles[target_id]}", sketch.path_px)
            chart.add_line(f"start {self.styles[target_id]}", sketch.path_px[:1])
        return self._with_zones(chart)

    def heat(self) -> Chart:
        """Also sets `heat_cell_px` and `hottest_s`, for the legend."""
        chart, seconds = self._map(), self._log.heat.seconds
        self.heat_cell_px = side = HEAT_CELL_PX * math.ceil(
            (chart.x.high - chart.x.low) / HEAT_CELLS_ACROSS / HEAT_CELL_PX
        )
        fine = np.array(list(seconds))
        cells, members = np.unique(side * (fine.real // side + 1j * (fine.imag // side)), return_inverse=True)
        totals = np.bincount(members, list(seconds.values()))
        self.hottest_s = totals.max()
        # The square root keeps a passing visit visible beside a long rest.
        levels = np.ceil(HEAT_LEVELS * np.sqrt(totals / (self.hottest_s or 1))).clip(1, HEAT_LEVELS)
        size = side * chart.x.length / (chart.x.high - chart.x.low)
        for level in range(1, HEAT_LEVELS + 1):
            corners = zip(
                chart.x.place(cells.real[levels == level]), chart.y.place(cells.imag[levels == level]), strict=True
            )
            squares = (f"M{x:.1f} {y:.1f}h{size:.1f}v{size:.1f}h{-size:.1f}z" for x, y in corners)
            chart.paths.append((f"heat heat-{level}", "".join(squares)))
        return self._with_zones(chart)

    def series(self, name: str) -> Chart:
        lines = {target_id: sketch.series[name] for target_id, sketch in self._log.sketches.items()}
        values = np.concatenate(list(lines.values())).imag
        low, high = 0.0 if name == "speed" else float(np.nanmin(values)), float(np.nanmax(values))
        room = 0.06 * (high - low) or 1.0
        label = f"speed, {self._log.unit}/s" if name == "speed" else f"{name}, {self._log.unit}"
        y_axis = Axis(high + room, low if name == "speed" else low - room, SERIES_SIZE[1], label)
        chart = Chart(self._time_axis(), y_axis)
        for target_id, line in lines.items():
            if gaps := self._log.targets[target_id].gaps:
                chart.add_spans("gap", np.array(gaps), 0, SERIES_SIZE[1])
            chart.add_line(f"line {self.styles[target_id]}", line)
        return chart

    def visits(self) -> Chart | None:
        """One lane for each zone that a drawn target was in."""
        visits = {target_id: self._log.targets[target_id].visits for target_id in self._log.sketches}
        if not (names := sorted({name for by_zone in visits.values() for name in by_zone})):
            return None
        pitch = LANE_HEIGHT + 18
        chart = Chart(self._time_axis(), Axis(0, 1, pitch * len(names), "zones"), has_y_ticks=False)
        for lane, name in enumerate(names):
            chart.labels.append((4, lane * pitch + 13, name))
            visitors = [target_id for target_id in visits if name in visits[target_id]]
            height = (LANE_HEIGHT - 4) / len(visitors)
            for row, target_id in enumerate(visitors):
                top = lane * pitch + 18 + row * height
                chart.add_spans(f"visit {self.styles[target_id]}", visits[target_id][name], top, height)
        return chart

    def _time_axis(self) -> Axis:
        starts, ends = zip(*(sketch.span_s for sketch in self._log.sketches.values()), strict=True)
        start, span = min(starts), max(ends) - min(starts) or 1.0
        name, seconds = next(unit for unit in TIME_UNITS if span >= 5 * unit[1] or unit[1] == 1)
        return Axis(start, start + span, SERIES_SIZE[0], f"time, {name}", seconds)

    def _map(self) -> Chart:
        """The picture's pixels, at one scale on both axes, round all that is drawn."""
        paths = [sketch.path_px for sketch in self._log.sketches.values()]
        places = np.concatenate([list(self._log.heat.seconds), *paths, *self._outlines.values()])
        bounds = [(float(np.nanmin(part)), float(np.nanmax(part))) for part in (places.real, places.imag)]
        px_per_unit = 1.1 * max((high - low + 20) / side for (low, high), side in zip(bounds, MAP_SIZE, strict=True))
        axes = [
            Axis((low + high - px_per_unit * side) / 2, (low + high + px_per_unit * side) / 2, side, f"{name}, px")
            for (low, high), side, name in zip(bounds, MAP_SIZE, "xy", strict=True)
        ]
        return Chart(axes[0], axes[1])

    def _with_zones(self, chart: Chart) -> Chart:
        for name, corners in self._outlines.items():
            chart.add_line("zone", np.append(corners, corners[0]))
            corner = corners[(corners.real + corners.imag).argmin()]
            chart.labels.append((int(chart.x.place(corner.real)) + 5, int(chart.y.place(corner.imag)) + 15, name))
        return chart
