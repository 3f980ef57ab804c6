"""`edge-tracker demo`: track a generated scene, and say how well and how fast."""

from collections.abc import Sequence
from pathlib import Path

import click

from edge_tracker.cli.options import settings_from_flags, settings_options


@click.command()
@click.option(
    "--out", metavar="DIR", type=Path, default="demo-output", show_default=True, help="For the video and log."
)
@settings_options
def demo(out: Path, config: Path | None, method: str | None, assignments: Sequence[str]) -> None:
    """Track a generated scene, print accuracy and speed, and leave an annotated video."""
    settings = settings_from_flags(config, method, assignments)

    from edge_tracker.validation.demo import run_demo

    click.echo(run_demo(settings.tracker, out.expanduser()))
