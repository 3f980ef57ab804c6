"""The web page: the `[web]` table."""

import re
from typing import Annotated

import msgspec

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"(?:(?P<host>[\w.-]+|\[[0-9a-f:.]+\]):)?(?P<port>\d{1,5})", re.ASCII | re.IGNORECASE)


class WebSettings(Section, frozen=True):
    listen: str | int | None = None
    """Give `HOST:PORT`, or only `PORT` to serve this machine alone. Unless it is set, there is no page."""
    picture_rate: Annotated[float, msgspec.Meta(ge=1, le=60)] = 15.0
    """The page sends at most this many pictures a second, to all viewers together."""
    picture_size: Annotated[int, msgspec.Meta(ge=160, le=1920)] = 960
    """A frame with a longer side is shrunk to this for the page. The tracker still learns from the whole frame."""

    def __post_init__(self) -> None:
        if self.listen is not None:
            self.address()

    def address(self) -> tuple[str, int]:
        match = _ADDRESS.fullmatch(str(self.listen).strip())
        if not match or not 1 <= int(match["port"]) <= 65535:
            raise SettingError(
                f"the web page needs PORT or HOST:PORT with a port from 1 to 65535, such as 8080 for this machine "
                f"or 0.0.0.0:8080 for the local network, not {self.listen!r}"
            )
        return (match["host"] or LOOPBACK).strip("[]"), int(match["port"])
