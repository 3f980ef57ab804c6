"""Lines of a log, as CSV or JSON, turned into arrays."""

import csv
import functools
import itertools
import math
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from edge_tracker.analysis.cells import Cells
from edge_tracker.storage.spreadsheet import unguarded
from edge_tracker.track import State

NUMBER_COLUMNS = ("frame", "time", "id", "x", "y", "w", "h", "world_x", "world_y")
REQUIRED_COLUMNS = ("frame", "time", "id", "state", "x", "y", "w", "h")
COLUMN_TYPES = {**dict.fromkeys(NUMBER_COLUMNS, "f8"), "state": "?", "zones": "i4"}

Rows = dict[str, np.ndarray]
"""Columns by name, with the optional ones only if the log has them. An empty number is NaN.

`state` is whether the state is `tracking`, and `zones` is an index into the parser's `zone_cells`.
"""

SEPARATORS = ",;\t|"


class Parser(ABC):
    def __init__(self, columns: Iterable[str]) -> None:
        self._row_type = np.dtype([(name, COLUMN_TYPES[name]) for name in columns])
        self.zone_cells: dict[str, int] = defaultdict(itertools.count().__next__)
        """The different texts of the `zones` column so far, numbered in order."""

    @abstractmethod
    def parse_quickly(self, lines: bytes) -> Rows:
        """Lines that each hold a whole record. Any others raise `ValueError`."""

    @abstractmethod
    def parse_line(self, line: str) -> tuple[object, ...] | None:
        """A row for `joined`, or None for a line with no record. `ValueError` says what is wrong."""

    @abstractmethod
    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        """For a last line that parses, but has no line break."""

    def joined(self, rows: Iterable[tuple[object, ...]]) -> Rows:
        table = np.array(list(rows), self._row_type)
        return {name: table[name] for name in self._row_type.names or ()}


class _JsonRow(msgspec.Struct, gc=False):
    frame: float
    time: float
    id: float | None
    state: str
    x: float | None = None
    y: float | None = None
    w: float | None = None
    h: float | None = None
    world_x: float | None = None
    world_y: float | None = None
    zones: str | None = None


class JsonParser(Parser):
    _decoder = msgspec.json.Decoder(_JsonRow)

    def __init__(self) -> None:
        super().__init__(_JsonRow.__struct_fields__)

    def parse_quickly(self, lines: bytes) -> Rows:
        return self.joined(map(self._row, self._decoder.decode_lines(lines)))

    def parse_line(self, line: str) -> tuple[object, ...] | None:
        return self._row(self._decoder.decode(line)) if line.strip() else None

    def _row(self, row: _JsonRow) -> tuple[object, ...]:
        seen, zones = _is_tracking(row.state), self.zone_cells[row.zones or ""]
        return row.frame, row.time, row.id, seen, row.x, row.y, row.w, row.h, row.world_x, row.world_y, zones

    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        return False


class CsvParser(Parser):
    def __init__(self, header: str, separator: str, sample: str) -> None:
        """The sample is some lines of records, which show whether decimals follow a point or a comma."""
        self._separator = separator
        self._names = names = column_names(header, separator)
        if twice := [name for name in COLUMN_TYPES if names.count(name) > 1]:
            raise ValueError(f"there are two columns named {twice[0]}")
        self._places = {name: place for place, name in enumerate(names) if name in COLUMN_TYPES}
        super().__init__(self._places)
        # A spreadsheet may leave out a row's last cells if they are empty. These never are, while there is a box.
        self._least_cells = 1 + max(at for at, name in enumerate(names) if name in (*REQUIRED_COLUMNS, "vy"))
        self._decimal_mark = self._find_decimal_mark(sample)
        group_mark = "[. '\xa0\u202f]" if self._decimal_mark == "," else "[, '\xa0\u202f]"
        self._grouping = re.compile(rf"(?<=\d){group_mark}(?=\d{{3}}(?!\d))")

    def parse_quickly(self, lines: bytes) -> Rows:
        cells, rows = Cells(lines, self._separator, len(self._names)), {}
        for name, place in self._places.items():
            read = functools.partial(self._value_as_written, name)
            is_number = name in NUMBER_COLUMNS
            rows[name] = cells.numbers(place, self._decimal_mark, read) if is_number else cells.labels(place, read)
        return rows

    def parse_line(self, line: str) -> tuple[object, ...] | None:
        cells = split_cells(line, self._separator)
        if not any(cells) or line.startswith("#") or cells[0].lower() == self._names[0] != "":
            return None  # An empty row, a remark, or the header of another file that was appended.
        if line.count('"') % 2:
            raise ValueError("a quote is not closed")
        count, wanted = len(cells), len(self._names)
        cells += [""] * (wanted - count)
        has_box = cells[self._places["x"]] != ""
        if any(cells[wanted:]) or count <= self._places["state"] or (has_box and count < self._least_cells):
            raise ValueError(f"the row has {count} cells, and the header has {wanted}")
        return tuple(self._value(name, cells[place]) for name, place in self._places.items())

    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        last, before = split_cells(last_line, self._separator), split_cells(line_before, self._separator)
        if len(last) != len(before):
            return len(last) < len(before)
        return self._names[-1] in COLUMN_TYPES and len(last[-1]) < len(before[-1])

    def _value_as_written(self, name: str, cell: str) -> Any:
        [bare] = split_cells(cell, self._separator) or [""]
        return self._value(name, bare)

    def _value(self, name: str, cell: str) -> Any:
        if name == "zones":
            return self.zone_cells[unguarded(cell)]
        if name == "state":
            return _is_tracking(cell)
        if cell.lower() in ("", "na", "n/a", "#n/a", "null", "none"):
            return math.nan
        whole, mark, decimals = cell.partition(self._decimal_mark)
        whole = self._grouping.sub("", whole)
        try:
            return float(f"{whole}.{decimals}" if mark or "." in whole else whole)
        except ValueError:
            raise ValueError(f"{name} is {cell[:40]!r}, which is not a number") from None

    def _find_decimal_mark(self, sample: str) -> str:
        """A number such as 1,234 may be thousands, so only others count as evidence."""
        marks, unclear = [], None
        for line in sample.split("\n")[:200]:
            for name, cell in zip(self._names, split_cells(line, self._separator), strict=False):
                if name in NUMBER_COLUMNS or name == "confidence":
                    if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell):
                        unclear = cell if "," in cell else unclear
                    elif found := re.fullmatch(r"-?[\d.,]*([.,])\d+", cell):
                        marks.append(found[1])
        if unclear and not marks:
            raise ValueError(f"{unclear} may be thousands or decimals: save the numbers with a decimal point")
        return "," if marks.count(",") > marks.count(".") else "."


def split_cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise ValueError(str(error)) from None


def column_names(header: str, separator: str) -> list[str]:
    return [re.sub(r"[ -]", "_", cell.lower()) for cell in split_cells(header, separator)]


def missing_columns(names: Sequence[str]) -> list[str]:
    return [name for name in REQUIRED_COLUMNS if name not in names]


@functools.lru_cache
def _is_tracking(cell: str) -> bool:
    try:
        return State(cell.strip().lower().replace(" ", "_")) is State.TRACKING
    except ValueError:
        raise ValueError(f"the state is {cell[:40]!r}, and must be one of {', '.join(State)}") from None
