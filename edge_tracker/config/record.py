"""The recorder: the `[record]` table."""

from typing import Annotated

from msgspec import Meta

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError


class RecordSettings(Section, frozen=True):
    folder: str | None = None
    seconds: Annotated[float, Meta(ge=0.1, le=3600)] = 10.0
    memory_mb: Annotated[float, Meta(ge=1, le=65_536)] = 64.0
    """The recorder holds at most this much, including any recording that it is still writing."""
    quota_mb: Annotated[float, Meta(ge=1, le=100_000_000)] = 1000.0

    def __post_init__(self) -> None:
        if self.quota_mb < self.memory_mb:
            raise SettingError(
                f"record.quota_mb must be at least record.memory_mb ({self.memory_mb:g}), so that one recording fits"
            )
