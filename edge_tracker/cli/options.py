"""Flags that several subcommands share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from edge_tracker.config.loading import Settings, load_settings, parse_assignment
from edge_tracker.config.targets import parse_box
from edge_tracker.config.tracker import DEFAULT_METHOD, METHOD_SETTINGS

Function = TypeVar("Function", bound=Callable[..., Any])

box_option = click.option(
    "--box",
    "boxes",
    metavar="X,Y,W,H",
    multiple=True,
    callback=lambda _context, _option, texts: [parse_box(text) for text in texts],
    help="A target in the first frame, in pixels from the top left. Repeat it for several targets.",
)
log_option = click.option("--log", metavar="FILE", help="Write the records to a .csv or .jsonl file, or to - (stdout).")
video_option = click.option("--video", metavar="FILE", help="Write an annotated video: .mp4, .mov, .mkv or .avi.")


def settings_options(command: Function) -> Function:
    """Adds the parameters `config`, `method` and `assignments`."""
    set_help = "Set any setting of the TOML file, such as tracker.feature=colour. May be repeated."
    method_help = f"One of {', '.join(METHOD_SETTINGS)}. The default is {DEFAULT_METHOD}."
    click.option("--set", "assignments", metavar="TABLE.KEY=VALUE", multiple=True, help=set_help)(command)
    click.option("--config", metavar="FILE", type=Path, help="A TOML file of settings. Flags override it.")(command)
    click.option("--method", metavar="METHOD", help=method_help)(command)
    return command


def settings_from_flags(
    config: Path | None,
    method: str | None,
    assignments: Sequence[str],
    flags: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Settings:
    """`flags` holds the subcommand's own flags by the dotted names of their settings; None means not given."""
    named = {"tracker.method": method, **(flags or {})}
    overrides = dict(map(parse_assignment, assignments))
    overrides.update((name, value) for name, value in named.items() if value is not None)
    return load_settings(config, overrides, defaults)
