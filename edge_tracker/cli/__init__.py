"""The `edge-tracker` command. Each subcommand has a module of its name, imported only when it is needed."""

import logging
import os
import sys
import threading
from importlib import import_module
from typing import Any

import click

from edge_tracker import __version__
from edge_tracker.cli.messages import show_messages
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import EdgeTrackerError

SUBCOMMANDS = ("demo", "run", "summarise", "validate", "simulate", "replay", "doctor", "firmware")
NATIVE_THREADS = ("camera", "video")

logger = logging.getLogger(__name__)


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in SUBCOMMANDS else None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except SystemExit as ending:
            # A thread that comes back from OpenCV or FFmpeg while Python shuts down makes the process abort.
            if any(thread.name in NATIVE_THREADS for thread in threading.enumerate()):
                if sys.stdout:
                    sys.stdout.flush()
                os._exit(ending.code if isinstance(ending.code, int) else 1)
            raise

    def invoke(self, ctx: click.Context) -> Any:
        with show_messages():
            try:
                return super().invoke(ctx)
            except EdgeTrackerError as error:
                logger.error("%s", error)
                ctx.exit(error.exit_code)
            except click.ClickException as error:
                # click quotes the arguments that it refuses, and one may be a URL.
                error.__dict__["message"] = hide_passwords(error.message)
                raise


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="edge-tracker")
def main() -> None:
    """Follow a chosen object through camera frames, and send its track to a log, a serial port or MQTT."""
