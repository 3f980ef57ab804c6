"""The tracking method and its options: the `[tracker]` table."""

from typing import Literal

from edge_tracker.config.section import Section


class TrackerSettings(Section, frozen=True):
    method: Literal["fused", "histogram", "scale-space"] = "fused"
    arithmetic: Literal["integer", "float"] = "integer"
