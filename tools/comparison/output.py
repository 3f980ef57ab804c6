"""The benchmark's tables, in Markdown, and its plot."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edge_tracker.validation.protocols import ABSENCES
from tools.comparison.entrants import GROUPS, METHODS, NANOTRACK

Figures = Mapping[str, Mapping[str, float]]

FRAME_SIZE_RATIO = "1920×1080 / 640×480"
YARDSTICKS = "CSRT", NANOTRACK, "meanShift"
TABLES = {
    "Accuracy": {"success": ".3f", "four-way": ".3f", "precision": ".3f", "astray": ".3f"},
    "Absence": {
        f"{absence} {figure}": ".2f" for absence in ABSENCES for figure in ("false claims", "recovered", "true claims")
    },
    "Time of one update (the mean is each clip's mean, at the median over clips; the speed ratios use it)": {
        "mean ms": ".3f",
        "median ms": ".3f",
        "99th ms": ".3f",
        **{f"speed / {peer}": ".1f" for peer in YARDSTICKS},
    },
    "Cost of searching and of a large frame": {
        "searching / median": ".2f",
        "99th searching / median": ".2f",
        FRAME_SIZE_RATIO: ".2f",
    },
}
LABEL_SIDES = [
    {"position": (0, 6), "ha": "center", "va": "bottom"},
    {"position": (0, -7), "ha": "center", "va": "top"},
    {"position": (-7, 0), "ha": "right", "va": "center"},
    {"position": (7, 0), "ha": "left", "va": "center"},
]
OURS, THEIRS = "#0b62c4", "#6b7280"


def tables(figures: Figures) -> str:
    parts = []
    for title, formats in TABLES.items():
        columns = [column for column in formats if any(column in row for row in figures.values())]
        rows = [
            [name, *(format(row[column], formats[column]) if column in row else "" for column in columns)]
            for name, row in figures.items()
            if any(column in row for column in columns)
        ]
        if rows:
            parts.append(f"{title}\n\n{_markdown(['tracker', *columns], rows)}")
    return "\n\n".join(parts)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in (header, rule, *rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plot(figures: Figures, clip_count: int, paths: list[Path]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.6), dpi=130, layout="constrained")
    axes = figure.subplots()
    labels = []
    for group, names, colour in (("edge-tracker", METHODS, OURS), ("OpenCV", [*GROUPS["peers"], NANOTRACK], THEIRS)):
        rows = {name: figures[name] for name in names if name in figures}
        points = [(1000 / row["mean ms"], row["success"]) for row in rows.values()]
        if points:
            axes.plot(*zip(*points, strict=True), "o", markersize=7.5, color=colour, label=group)
        for name, point in zip(rows, points, strict=True):
            labels.append(axes.annotate(name, point, xytext=(0, 0), textcoords="offset points", color=colour))
    axes.set(xscale="log", xlabel="Updates a second, on one thread", ylabel=f"Success on {clip_count} clips")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.12, y=0.15)
    axes.set_ylim(bottom=0)
    axes.grid(color="#e5e7eb")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", frameon=False)
    figure.draw_without_rendering()
    _spread(labels, axes)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "benchmark"}):
        for path in paths:
            figure.savefig(path)


def _spread(labels: list[Any], axes: Any) -> None:
    """Put each label on the side of its point where it covers the fewest points and labels."""
    from matplotlib.transforms import Bbox

    taken = [Bbox([axes.transData.transform(label.xy)] * 2).padded(7) for label in labels]
    for label in labels:
        clashes = []
        for side in LABEL_SIDES:
            label.set(**side)
            clashes.append(label.get_window_extent().count_overlaps(taken))
        label.set(**LABEL_SIDES[clashes.index(min(clashes))])
        taken.append(label.get_window_extent())
