"""Records as lines of CSV or JSON."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from edge_tracker.sources.source import Source
from edge_tracker.track import Record

LOG_VERSION = 1

_LIVE_COLUMNS = ("utc", "latency_ms")
_ANGLE_COLUMNS = ("pan_deg", "tilt_deg")


def log_columns(source: Source) -> list[str]:
    # A camera that is not there yet does not know its field of view.
    has_angles = source.endless or source.field_of_view_deg is not None
    left_out = (() if source.live else _LIVE_COLUMNS) + (() if has_angles else _ANGLE_COLUMNS)
    return [name for name in Record._fields if name not in left_out]


class LineFormat(Protocol):
    header: bytes

    def line(self, record: Record) -> bytes: ...


class CsvLines:
    """No field holds a comma, a quote or a user's text, so none needs quoting."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.header = f"{','.join(columns)}\n".encode()
        self._places = [Record._fields.index(name) for name in columns]

    def line(self, record: Record) -> bytes:
        fields = [record[place] for place in self._places]
        return f"{','.join(['' if field is None else str(field) for field in fields])}\n".encode()


class JsonLines:
    header = b""

    def __init__(self, columns: Sequence[str]) -> None:
        self._places = {name: Record._fields.index(name) for name in columns}

    def line(self, record: Record) -> bytes:
        return msgspec.json.encode({name: record[place] for name, place in self._places.items()}) + b"\n"
