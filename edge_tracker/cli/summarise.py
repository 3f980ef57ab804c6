"""`edge-tracker summarise`: distances, speeds and times in zones, from logs."""

import gc
import logging
from collections.abc import Sequence
from pathlib import Path

import click

from edge_tracker.cli.options import settings_from_flags
from edge_tracker.errors import SettingError
from edge_tracker.geometry.occupancy import BRIEF_GAP_S

logger = logging.getLogger(__name__)


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=Path)
@click.option(
    "--report",
    "folder",
    metavar="DIR",
    type=Path,
    default="summary",
    show_default=True,
    help="Where summary.csv and report.html go.",
)
@click.option("--config", metavar="FILE", type=Path, help="A settings file, for its [world] and [zones].")
@click.option("--set", "assignments", metavar="TABLE.KEY=VALUE", multiple=True, help="Such as world.unit=cm.")
@click.option(
    "--max-gap",
    "longest_gap_s",
    metavar="SECONDS",
    type=float,
    default=BRIEF_GAP_S,
    show_default=True,
    help="Bridge gaps that are shorter than this.",
)
def summarise(
    logs: Sequence[Path], folder: Path, config: Path | None, assignments: Sequence[str], longest_gap_s: float
) -> None:
    """Give each target's distance, speeds and time in zones.

    LOG is a CSV or JSON lines file from run --log. Name all the files of a rotated log, and they are joined. Points
    and zones in the settings replace the log's own world_x, world_y and zones.
    """
    settings = settings_from_flags(config, None, assignments)
    if not longest_gap_s >= 0:
        raise SettingError(f"--max-gap must be 0 or more seconds, not {longest_gap_s}")

    from edge_tracker.analysis.report import as_text, report_folder, write_report
    from edge_tracker.analysis.summary import summarise_logs

    report = report_folder(folder.expanduser())
    summary = summarise_logs(logs, settings.world, settings.zones, longest_gap_s)
    page = write_report(summary, report)
    click.echo(as_text(summary))
    logger.info("the report is %s", page)
    gc.freeze()  # Python would otherwise spend a tenth of a short run on collecting garbage as it exits.
