"""Where frames come from: the `[source]` table."""

from edge_tracker.config.section import Section


class SourceSettings(Section, frozen=True):
    name: str | None = None
    realtime: bool = False
