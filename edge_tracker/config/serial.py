"""The serial link: the `[serial]` table."""

from typing import Annotated

import msgspec

from edge_tracker.config.section import Section


class SerialSettings(Section, frozen=True):
    port: str | None = None
    baud: Annotated[int, msgspec.Meta(ge=2400, le=4_000_000)] = 115200
