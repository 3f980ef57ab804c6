"""The web page: the `[web]` table."""

from edge_tracker.config.section import Section


class WebSettings(Section, frozen=True):
    listen: str | None = None
