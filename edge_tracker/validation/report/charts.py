"""The geometry of the page's charts. The template draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edge_tracker.validation.scores import SUCCESS_THRESHOLDS, Flags, Floats, centres
from edge_tracker.validation.session import Outcome
from edge_tracker.validation.trace import LOST, Trace

MOST_TRACK_POINTS = 600
LETTER_WIDTH = 6.5
TICK_SPACING = 60


class Band(NamedTuple):
    """One source's stretch of the time axis."""

    left: float
    width: float
    name: str
    label: str


@dataclass
class Chart:
    """In the units of the plot's own area, with y pointing down."""

    width: int
    height: int
    x_label: str
    y_label: str
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    y_ticks: list[tuple[float, str]] = field(default_factory=list)
    paths: list[tuple[str, str]] = field(default_factory=list)
    """Each has a style and SVG path data."""
    limits: list[tuple[float, str]] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)


class Timeline:
    """All sources' frames one after the other, against a logarithmic axis. Smaller values lie on its floor."""

    def __init__(self, outcomes: Sequence[Outcome], y_label: str, lowest_power: int, highest_power: int) -> None:
        self.chart = chart = Chart(960, 230, "frame number, source after source", y_label)
        self._powers = lowest_power, highest_power
        self._frame_width = chart.width / sum(len(outcome.trace) for outcome in outcomes)
        for power in range(lowest_power, highest_power + 1):
            label = f"{'≤ ' * (power == lowest_power)}{10.0**power:.{max(-power, 0)}f}"
            chart.y_ticks.append((float(self._y(10.0**power)), label))
        left = 0.0
        for outcome in outcomes:
            width = len(outcome.trace) * self._frame_width
            label, room = outcome.name.removeprefix("sim:").rpartition("/")[2], int(width / LETTER_WIDTH)
            if len(label) > room:
                label = f"{label[: room - 1]}…" if room > 3 else ""
            chart.bands.append(Band(round(left, 1), round(width, 1), outcome.name, label))
            self._number_frames(outcome.trace, left)
            left += width

    def add_dots(self, style: str, values: Floats, picked: Flags) -> None:
        """Dots that fall on the same pixel are drawn once, so the page's size is bounded."""
        x = (np.flatnonzero(picked) + 0.5) * self._frame_width
        dots = np.unique(np.rint([x, self._y(values[picked])]).astype(int).T, axis=0)
        self.chart.paths.append((f"dots {style}", "".join(f"M{x} {y}h0" for x, y in dots.tolist())))

    def add_limit(self, value: float, label: str) -> None:
        self.chart.limits.append((float(self._y(value)), label))

    def _number_frames(self, trace: Trace, left: float) -> None:
        """Ticks fall on round frame numbers, with room for their labels."""
        least = TICK_SPACING / self._frame_width
        every = next(step * 10**power for power in range(10) for step in (1, 2, 5) if step * 10**power >= least)
        for row in np.flatnonzero(trace.rows["frame"] % every == 0):
            x = round(left + (row + 0.5) * self._frame_width, 1)
            if not self.chart.x_ticks or x - self.chart.x_ticks[-1][0] >= TICK_SPACING / 2:
                self.chart.x_ticks.append((x, str(trace.rows["frame"][row])))

    def _y(self, values: Floats | float) -> Floats:
        lowest, highest = self._powers
        powers = np.log10(np.clip(values, 10.0**lowest, 10.0**highest))
        return np.round(self.chart.height * (highest - powers) / (highest - lowest), 1)


def error_chart(outcomes: Sequence[Outcome], whole: Trace, limits: Sequence[tuple[float, str]]) -> Chart:
    timeline, errors = Timeline(outcomes, "position error, % of size", -5, 2), 100 * whole.position_errors
    disagree = whole.disagrees
    timeline.add_dots("lost", errors, whole.both_lost)
    timeline.add_dots("integer", errors, whole.following & ~disagree)
    timeline.add_dots("disagreement", errors, disagree)
    for limit in limits:
        timeline.add_limit(*limit)
    return timeline.chart


def drift_chart(outcomes: Sequence[Outcome], whole: Trace) -> Chart:
    timeline = Timeline(outcomes, "distance between centres, px", -4, 3)
    timeline.add_dots("float", whole.drift_px, whole.rows["is_step"])
    return timeline.chart


def success_chart(outcomes: Sequence[Outcome]) -> Chart:
    chart = Chart(420, 260, "overlap with the true box", "share of frames above it")
    steps = np.linspace(0, 1, 6)
    chart.x_ticks = [(round(step * chart.width), f"{step:.1f}") for step in steps]
    chart.y_ticks = [(round((1 - step) * chart.height), f"{step:.1f}") for step in steps]
    scored = [runs for outcome in outcomes if (runs := outcome.trace.runs())]
    for tracker in ("integer", "float"):
        if curves := [curve for runs in scored if (curve := runs[tracker].success_curve()) is not None]:
            points = np.column_stack([SUCCESS_THRESHOLDS * chart.width, (1 - np.mean(curves, axis=0)) * chart.height])
            chart.paths.append((f"line {tracker}", _line(points)))
    return chart


def track_paths(trace: Trace) -> list[tuple[str, str]]:
    """The centres' paths in the frame's pixels, with gaps while a tracker is lost or the target absent."""
    rows = trace.rows[:: -(-len(trace) // MOST_TRACK_POINTS)]
    paths = [("truth", _line(centres(rows["truth"])))]
    for style, answers in (("integer", rows["integer"]), ("float", rows["free"])):
        paths.append((style, _line(np.where((answers["state"] == LOST)[:, None], np.nan, centres(answers["box"])))))
    return paths


def histogram_path(shares: np.ndarray, width: int, height: int) -> str:
    """A bar for each bin that is high enough to see. Heights go by the square root, as similarity does."""
    roots = np.sqrt(np.maximum(shares.ravel(), 0))
    bars = roots * height / (roots.max() or 1)
    return "".join(
        f"M{(at + 0.5) * width / len(bars):.1f} {height}v{-bars[at]:.0f}" for at in np.flatnonzero(bars >= 1)
    )


def _line(points: Floats) -> str:
    """NaN lifts the pen."""
    parts, pen = [], "M"
    for x, y in points.tolist():
        if np.isnan(x):
            pen = "M"
        else:
            parts.append(f"{pen}{x:.1f} {y:.1f}")
            pen = "L"
    return "".join(parts)
