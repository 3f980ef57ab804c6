"""Records as lines of CSV or JSON."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Protocol

import msgspec

from edge_tracker.track import Record

LOG_VERSION = 1


def _picker(columns: Sequence[str]) -> Callable[[Record], tuple[object, ...]]:
    return itemgetter(*map(Record._fields.index, columns))


class LineFormat(Protocol):
    header: bytes

    def line(self, record: Record) -> bytes: ...


class CsvLines:
    """No field holds a comma, a quote, a bracket or a user's text, so none needs quoting."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.header = f"{','.join(columns)}\n".encode()
        self._values = _picker(columns)

    def line(self, record: Record) -> bytes:
        # msgspec prints floats several times as fast as `str`, and both formats get the same digits.
        return msgspec.json.encode(self._values(record)).translate(None, b'[]"').replace(b"null", b"") + b"\n"


class JsonLines:
    header = b""

    def __init__(self, columns: Sequence[str]) -> None:
        self._values = _picker(columns)
        self._row = msgspec.defstruct("Row", columns, gc=False)

    def message(self, record: Record) -> bytes:
        return msgspec.json.encode(self._row(*self._values(record)))

    def line(self, record: Record) -> bytes:
        return self.message(record) + b"\n"
