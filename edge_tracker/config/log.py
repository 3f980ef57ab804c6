"""The log file: the `[log]` table."""

from pathlib import PurePath
from typing import Annotated

from msgspec import Meta

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

STANDARD_OUTPUT = "-"
LOG_SUFFIXES = (".csv", ".jsonl")


class LogSettings(Section, frozen=True):
    path: str | None = None
    rotate_mb: Annotated[float, Meta(ge=0.001, le=1_000_000)] | None = None
    """Start a new file at this size. Unless it is set, only the log of a camera or stream is split."""
    keep_mb: Annotated[float, Meta(ge=0.001, le=100_000_000)] | None = None
    """Delete the log's oldest files beyond this total, or when the disk is full. Unless it is set, none is deleted."""

    def __post_init__(self) -> None:
        if self.path not in (None, STANDARD_OUTPUT) and PurePath(str(self.path)).suffix.lower() not in LOG_SUFFIXES:
            raise SettingError(f"log.path must end in .csv or .jsonl, or be - for standard output, not {self.path!r}")
