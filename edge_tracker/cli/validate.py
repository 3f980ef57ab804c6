"""`edge-tracker validate`: check the integer tracker against its float reference and the ground truth."""

import logging
from collections.abc import Sequence
from pathlib import Path

import click

from edge_tracker.cli.options import box_option, settings_from_flags, settings_options
from edge_tracker.track import Box

logger = logging.getLogger(__name__)


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@box_option
@settings_options
@click.option(
    "--report",
    "folder",
    metavar="DIR",
    type=Path,
    default="report",
    show_default=True,
    help="Where report.json and report.html go.",
)
def validate(
    sources: Sequence[str],
    boxes: Sequence[Box],
    config: Path | None,
    method: str | None,
    assignments: Sequence[str],
    folder: Path,
) -> None:
    """Check the integer tracker against its float reference.

    SOURCE is a video, a folder of images, a folder of clips, a recording, or sim:SCENE; with none, the scenes that
    ship with the package are used. Accuracy is scored where there is ground truth. The exit status is 1 if a
    tolerance is broken.
    """
    given = settings_from_flags(config, method, assignments)
    asked = given.tracker if config or method or assignments else None

    from edge_tracker.validation.cases import plan_cases
    from edge_tracker.validation.report.files import report_folder, write_report
    from edge_tracker.validation.report.text import as_text
    from edge_tracker.validation.session import run_cases

    settings, cases = plan_cases(sources, boxes, asked, given.source)
    report = report_folder(folder.expanduser())
    findings = run_cases(cases, settings)
    click.echo(as_text(findings.summary))
    logger.info("the report is %s", write_report(findings, report))
    if not findings.summary.passed:
        raise click.exceptions.Exit(1)
