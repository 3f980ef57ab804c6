"""The report as it is printed."""

import textwrap

from edge_tracker.storage.text_table import aligned
from edge_tracker.validation.report import tables
from edge_tracker.validation.summary import Summary

LISTED_DISAGREEMENTS = 5


def as_text(summary: Summary) -> str:
    found, disagreements = summary.quantisation, summary.disagreements
    parts = [tables.scope(summary), "QUANTISATION ERROR: one step of each from the same state"]
    if found.following:
        parts.append(f"While following:\n{_aligned(tables.step_errors(found.following))}")
    if found.lost:
        parts.append(f"While both are lost:\n{_aligned(tables.step_errors(found.lost))}")
    counts = found.different_peaks, found.different_states, found.ties
    parts.append("Frames with different peaks: {}; with different states: {}; with a tie: {}".format(*counts))
    if disagreements:
        parts[-1] += f"\n{_aligned(tables.disagreements(disagreements[:LISTED_DISAGREEMENTS]))}"
    if len(disagreements) > LISTED_DISAGREEMENTS:
        parts[-1] += f"\n  and {len(disagreements) - LISTED_DISAGREEMENTS} more in the report"
    parts += [
        _aligned(tables.stages(summary)),
        "DRIFT: both run freely",
        _aligned(tables.drift(summary)),
        "ACCURACY against the ground truth",
        _aligned(tables.accuracy(summary)) if summary.accuracy else "  There is no ground truth for these targets.",
        f"{'PASS' if summary.passed else 'FAIL'}: {tables.verdict(summary)}",
        _aligned(tables.headline_checks(summary)),
    ]
    if summary.broken:
        parts.append(_aligned(tables.broken_places(summary)))
    return "\n\n".join(parts)


def _aligned(table: tables.Table) -> str:
    return textwrap.indent(aligned([[cell.strip() for cell in row] for row in (table.header, *table.rows)]), "  ")
