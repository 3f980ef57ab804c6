"""A summary as a printed table, as summary.csv, and as one page that loads nothing else."""

import math
from collections.abc import Callable
from pathlib import Path

from edge_tracker.analysis.charts import HEAT_LEVELS, LogCharts
from edge_tracker.analysis.summary import Summary, printable
from edge_tracker.storage.report_folder import ReportFolder
from edge_tracker.storage.spreadsheet import csv_cell
from edge_tracker.storage.templates import report_template
from edge_tracker.storage.text_table import aligned

TABLE, PAGE = "summary.csv", "report.html"
FORMAT = "edge-tracker summary"
COLUMNS = ("log", "id", "unit", "seen_s", "distance", "mean_speed", "top_speed", "bridged_s", "gaps", "gap_s")
HEADINGS = (
    "log",
    "id",
    "unit",
    "seen, s",
    "distance",
    "mean speed",
    "top speed",
    "bridged, s",
    "long gaps",
    "in gaps, s",
)


def report_folder(folder: Path) -> ReportFolder:
    return ReportFolder(folder, {TABLE: ",".join(COLUMNS), PAGE: FORMAT})


def write_report(summary: Summary, folder: ReportFolder) -> Path:
    """Gives the page's path."""
    folder.write({TABLE: as_csv(summary).encode(), PAGE: as_page(summary).encode()})
    return folder.path / PAGE


def as_csv(summary: Summary) -> str:
    header = [*COLUMNS, *(f"{kind}:{name}" for name in summary.zone_names for kind in ("time_s", "visits"))]
    rows = [map(csv_cell, header), *_rows(summary, csv_cell, lambda number: _figure(number, 7))]
    return "".join(f"{','.join(row)}\n" for row in rows)


def as_text(summary: Summary) -> str:
    """The zones have a table of their own, so that many of them do not make the lines long."""
    tables = [[list(HEADINGS), *(row[: len(HEADINGS)] for row in _rows(summary, str, _figure))]]
    if visits := _visit_rows(summary):
        tables.append([["log", "id", "zone", "time, s", "visits"], *visits])
    return "\n\n".join(map(aligned, tables))


def as_page(summary: Summary) -> str:
    return report_template(__package__).render(
        format=FORMAT,
        summary=summary,
        headings=HEADINGS,
        rows=[row[: len(HEADINGS)] for row in _rows(summary, str, _figure)],
        visit_rows=_visit_rows(summary),
        charts_of=lambda log: LogCharts(log, summary.outlines),
        heat_levels=range(1, HEAT_LEVELS + 1),
        figure=_figure,
        printable=printable,
    )


def _rows(summary: Summary, text: Callable[[str], str], figure: Callable[[float], str]) -> list[list[str]]:
    rows, zone_names = [], summary.zone_names
    for log in summary.logs:
        for target_id, target in log.targets.items():
            figures = target.seen_s, target.distance, target.mean_speed, target.top_speed, target.bridged_s
            row = [text(log.name), str(target_id), text(log.unit), *map(figure, figures)]
            row += [str(len(target.gaps)), figure(target.gap_s)]
            for name in zone_names:
                row += [figure(target.time_in(name)), str(len(target.visits.get(name, ())))]
            rows.append(row)
    return rows


def _visit_rows(summary: Summary) -> list[list[str]]:
    zone_names = summary.zone_names
    return [
        [log.name, str(target_id), name, _figure(target.time_in(name)), str(len(target.visits[name]))]
        for log in summary.logs
        for target_id, target in log.targets.items()
        for name in zone_names
        if name in target.visits
    ]


def _figure(number: float, digits: int = 4) -> str:
    """With about that many significant digits, and no exponent."""
    if not 1e-9 < abs(number) < math.inf:
        return f"{abs(number):.0f}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    return f"{number:.{decimals}f}".rstrip("0").rstrip(".") if decimals else f"{number:.0f}"
