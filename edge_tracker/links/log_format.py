"""Records as lines of CSV or JSON."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Protocol

import msgspec

from edge_tracker.storage.spreadsheet import csv_cell
from edge_tracker.track import Record

LOG_VERSION = 1


def _picker(columns: Sequence[str]) -> Callable[[Record], tuple[object, ...]]:
    return itemgetter(*map(Record._fields.index, columns))


class LineFormat(Protocol):
    header: bytes

    def line(self, record: Record) -> bytes: ...


class CsvLines:
    """Only `zones` holds a user's text. No other field holds a comma, a quote or a bracket."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.header = f"{','.join(columns)}\n".encode()
        self._values = _picker(columns)
        self._zones_at = columns.index("zones") if "zones" in columns else None

    def line(self, record: Record) -> bytes:
        values, at = self._values(record), self._zones_at
        if at is None or not record.zones:
            return _plain_cells(values) + b"\n"
        rest = b"," + _plain_cells(values[at + 1 :]) if values[at + 1 :] else b""
        return b"%b,%b%b\n" % (_plain_cells(values[:at]), csv_cell(record.zones).encode(), rest)


def _plain_cells(values: Sequence[object]) -> bytes:
    # msgspec prints floats several times as fast as `str`, and both formats get the same digits.
    return msgspec.json.encode(values).translate(None, b'[]"').replace(b"null", b"")


class JsonLines:
    header = b""

    def __init__(self, columns: Sequence[str]) -> None:
        self._values = _picker(columns)
        self._row = msgspec.defstruct("Row", columns, gc=False)

    def message(self, record: Record) -> bytes:
        return msgspec.json.encode(self._row(*self._values(record)))

    def line(self, record: Record) -> bytes:
        return self.message(record) + b"\n"
