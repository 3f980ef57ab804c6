"""Lines of a log, as CSV or JSON, turned into arrays."""

import csv
import math
import re
from collections.abc import Sequence
from typing import Protocol

import msgspec
import numpy as np

from edge_tracker.storage.spreadsheet import unguarded
from edge_tracker.track import State

NUMBER_COLUMNS = ("frame", "time", "id", "x", "y", "w", "h", "world_x", "world_y")
REQUIRED_COLUMNS = ("frame", "time", "id", "state", "x", "y", "w", "h")
COLUMN_TYPES = {**dict.fromkeys(NUMBER_COLUMNS, "f8"), "state": "S16", "zones": "O"}
"""An empty number is NaN. An array has the optional columns only if its log does."""

SEPARATORS = ",;\t|"
# NumPy reads no empty numbers, so this fills empty cells. It reads as NaN, and no zone's name can hold it.
FILLER = "\vnan"


class Parser(Protocol):
    def parse_quickly(self, text: str) -> np.ndarray:
        """Lines just as the tracker wrote them. Any others raise `ValueError`."""

    def parse_line(self, line: str) -> tuple[object, ...] | None:
        """A row of `row_type`, or None for a line with no record. `ValueError` says what is wrong."""

    def zones_of(self, cell: str | None) -> str: ...

    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        """For a last line that parses, but has no line break."""

    row_type: np.dtype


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


class JsonParser:
    row_type = np.dtype([(name, COLUMN_TYPES[name]) for name in _JsonRow.__struct_fields__])
    _decoder = msgspec.json.Decoder(_JsonRow)

    def parse_quickly(self, text: str) -> np.ndarray:
        return np.array(list(map(msgspec.structs.astuple, self._decoder.decode_lines(text))), self.row_type)

    def parse_line(self, line: str) -> tuple[object, ...] | None:
        if not line.strip():
            return None
        row = self._decoder.decode(line)
        row.state = _state(row.state)
        return msgspec.structs.astuple(row)

    def zones_of(self, cell: str | None) -> str:
        return cell or ""

    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        return False


class CsvParser:
    def __init__(self, header: str, separator: str, sample: str) -> None:
        """The sample is some lines of records, which show whether decimals follow a point or a comma."""
        self._separator = separator
        self._names = names = column_names(header, separator)
        if twice := [name for name in COLUMN_TYPES if names.count(name) > 1]:
            raise ValueError(f"there are two columns named {twice[0]}")
        self._places = {name: place for place, name in enumerate(names) if name in COLUMN_TYPES}
        self.row_type = np.dtype([(name, COLUMN_TYPES[name]) for name in self._places])
        # With a type for every column, NumPy checks the length of each row.
        self._whole_row_type = np.dtype(
            [(name, COLUMN_TYPES[name]) if name in COLUMN_TYPES else (f"#{at}", "S1") for at, name in enumerate(names)]
        )
        # A spreadsheet may leave out a row's last cells if they are empty. These never are, while there is a box.
        self._least_cells = 1 + max(at for at, name in enumerate(names) if name in (*REQUIRED_COLUMNS, "vy"))
        self._decimal_mark = self._find_decimal_mark(sample)
        group_mark = "[. '\xa0\u202f]" if self._decimal_mark == "," else "[, '\xa0\u202f]"
        self._grouping = re.compile(rf"(?<=\d){group_mark}(?=\d{{3}}(?!\d))")

    def parse_quickly(self, text: str) -> np.ndarray:
        if self._decimal_mark != ".":
            raise ValueError("decimal commas")
        lines, tracking = text[:-1].split("\n"), State.TRACKING.value
        try:
            # Filling is slow, and the row of a tracked target seldom has an empty number.
            return self._load([line if tracking in line else self._filled(line) for line in lines])
        except ValueError:
            return self._load(list(map(self._filled, lines)))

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

    def zones_of(self, cell: str | None) -> str:
        return unguarded((cell or "").replace(FILLER, "").strip())

    def may_be_cut(self, last_line: str, line_before: str) -> bool:
        last, before = split_cells(last_line, self._separator), split_cells(line_before, self._separator)
        if len(last) != len(before):
            return len(last) < len(before)
        return self._names[-1] in COLUMN_TYPES and len(last[-1]) < len(before[-1])

    def _load(self, lines: list[str]) -> np.ndarray:
        rows = np.loadtxt(lines, self._whole_row_type, comments=None, delimiter=self._separator, quotechar='"', ndmin=1)
        if len(rows) != len(lines):
            raise ValueError("a line is empty, or a stray quote has joined several")
        return rows

    def _filled(self, line: str) -> str:
        """Two passes fill any run of empty cells."""
        mark = self._separator
        empty, filled = mark * 2, mark + FILLER + mark
        return line.replace(empty, filled).replace(empty, filled) + FILLER * line.endswith(mark)

    def _value(self, name: str, cell: str) -> object:
        if name == "zones":
            return cell
        if name == "state":
            return _state(cell)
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


def _state(cell: str) -> str:
    try:
        return State(cell.strip().lower().replace(" ", "_")).value
    except ValueError:
        raise ValueError(f"the state is {cell[:40]!r}, and must be one of {', '.join(State)}") from None
