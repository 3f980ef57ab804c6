"""The recorder: the `[record]` table."""

from edge_tracker.config.section import Section


class RecordSettings(Section, frozen=True):
    folder: str | None = None
