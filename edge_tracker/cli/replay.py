"""`edge-tracker replay`: run a recording again and compare the records."""

import logging
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from edge_tracker.cli.options import log_option, settings_from_flags, settings_options, video_option
from edge_tracker.config import Settings
from edge_tracker.config.log import LogSettings
from edge_tracker.config.video import VideoSettings

logger = logging.getLogger(__name__)


@click.command()
@click.argument("path", metavar="RECORDING", type=Path)
@log_option
@video_option
@settings_options
def replay(
    path: Path, log: str | None, video: str | None, config: Path | None, method: str | None, assignments: Sequence[str]
) -> None:
    """Run a recording again, and check that the records are the same.

    RECORDING is a file made by run --record, or its folder for the newest one. Tracker settings given here replace
    the recorded ones. The exit status is 1 if any record differs.
    """
    from edge_tracker.sources.recording import RecordingSource

    with RecordingSource(path) as source:
        recorded = source.recording.settings
        basics = {"tracker.method": recorded.method, "tracker.frame_rate": recorded.frame_rate}
        tracker = settings_from_flags(config, method, assignments, defaults=basics).tracker
        if tracker.method == recorded.method:  # The recorded options do not apply to another method.
            options = {"tracker": msgspec.to_builtins(recorded)}
            tracker = settings_from_flags(config, method, assignments, defaults=options).tracker
        # The settings file may belong to the service, so its outputs are ignored rather than written to.
        settings = Settings(tracker=tracker, log=LogSettings(log), video=VideoSettings(video))

        from edge_tracker.runtime.replay import replay_recording

        comparison = replay_recording(source, settings)
    logger.info("%s", comparison)
    if not comparison.identical:
        raise click.exceptions.Exit(1)
