"""The serial link: the `[serial]` table."""

from edge_tracker.config.section import Section


class SerialSettings(Section, frozen=True):
    port: str | None = None
