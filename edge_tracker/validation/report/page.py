"""The report as one HTML page that loads nothing else."""

import numpy as np

from edge_tracker.storage.templates import report_template
from edge_tracker.validation.report import charts, tables
from edge_tracker.validation.session import STAGE_INTERVAL, Findings
from edge_tracker.validation.stages import NUMBER_FORMATS
from edge_tracker.validation.trace import OTHER_PEAK, STATES, Trace

LISTED_DISAGREEMENTS = 200


def as_page(findings: Findings) -> str:
    summary, outcomes, worst_frames = findings
    whole = Trace(np.concatenate([outcome.trace.rows for outcome in outcomes]))
    limits = [
        (check.limit, f"limit for the {check.name.partition(', ')[2]}")
        for check in summary.checks
        if check.name.startswith("position error")
    ]
    return report_template(__package__).render(
        summary=summary,
        outcomes=outcomes,
        worst_frames=worst_frames,
        error_chart=charts.error_chart(outcomes, whole, limits),
        drift_chart=charts.drift_chart(outcomes, whole),
        number_formats=NUMBER_FORMATS[summary.settings["method"]],
        charts=charts,
        tables=tables,
        states=STATES,
        other_peak=OTHER_PEAK,
        stage_interval=STAGE_INTERVAL,
        listed_disagreements=LISTED_DISAGREEMENTS,
    )
