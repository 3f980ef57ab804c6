"""One file of a log, read in blocks so that its size does not matter."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from edge_tracker.analysis.rows import SEPARATORS, CsvParser, JsonParser, Parser, Rows, column_names, missing_columns
from edge_tracker.errors import StorageError

BLOCK_CHARACTERS = 2**20
LONGEST_LINE = 2**16
MOST_TITLE_LINES = 50
LARGEST_PIXEL = 1e6
LARGEST_NUMBER = 1e15

logger = logging.getLogger(__name__)


@dataclass
class Block:
    """Some whole lines of a file."""

    path: Path
    parser: Parser
    first_line: int
    lines: bytes

    def rows(self) -> Rows:
        """A damaged line raises `StorageError`."""
        with suppress(ValueError):
            rows = self.parser.parse_quickly(self.lines)
            if not _first_fault(rows):
                return rows
        rows = self.parser.joined(self._rows_by_line().values())
        if fault := _first_fault(rows):
            raise self.refusal(*fault)
        return rows

    def refusal(self, row: int, reason: str) -> StorageError:
        return StorageError(f"{self.path}, line {list(self._rows_by_line())[row]}: {reason}")

    def _rows_by_line(self) -> dict[int, tuple[object, ...]]:
        rows = {}
        for number, line in enumerate(self.lines.decode().split("\n"), self.first_line):
            try:
                if row := self.parser.parse_line(line):
                    rows[number] = row
            except (ValueError, RecursionError) as error:
                raise StorageError(f"{self.path}, line {number}: {error}") from None
        return rows


def read_blocks(path: Path) -> Iterator[Block]:
    # Once glibc has freed this much at once, it keeps a block's arrays for the next, which saves a fifth of the time.
    np.empty(16 * BLOCK_CHARACTERS, np.uint8)
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield from _blocks(path, file)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None


def _blocks(path: Path, file: TextIO) -> Iterator[Block]:
    text = file.read(BLOCK_CHARACTERS)
    if not text.strip():
        return
    parser, heading_lines = _choose_parser(path, text)
    text = "".join(text.split("\n", heading_lines)[heading_lines:])
    number, line_before = heading_lines + 1, ""
    while True:
        end = text.rfind("\n") + 1
        lines, rest = text[:end].encode(), text[end:]
        if lines and not lines.isspace():
            yield Block(path, parser, number, lines)
            line_before = lines[lines.rfind(b"\n", 0, -1) + 1 : -1].decode()
        number += int(np.count_nonzero(np.frombuffer(lines, np.uint8) == ord("\n")))
        # After a power cut, a file may end in any number of null bytes.
        if len(rest := rest.rstrip("\0") + "\0" * rest.endswith("\0")) > LONGEST_LINE:
            raise StorageError(f"{path}, line {number}: the line is longer than {LONGEST_LINE} characters")
        if not (more := file.read(BLOCK_CHARACTERS)):
            break
        text = rest + more
    if rest.strip():
        last = Block(path, parser, number, f"{rest}\n".encode())
        if _is_whole(last, line_before):
            yield last
        else:
            logger.warning("%s, line %d: the last line is cut short, so it is left out", path, number)


def _is_whole(last: Block, line_before: str) -> bool:
    try:
        last.rows()
    except StorageError:
        return False
    return not last.parser.may_be_cut(last.lines.decode(), line_before)


def _choose_parser(path: Path, start: str) -> tuple[Parser, int]:
    """Also gives the number of lines before the first record."""
    *lines, _ = f"{start}\n".split("\n", MOST_TITLE_LINES)
    lacking = missing_columns([])
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith("{"):
            return JsonParser(), 0
        for separator in SEPARATORS:
            try:
                missing = missing_columns(column_names(line[:LONGEST_LINE], separator))
                if not missing:
                    return CsvParser(line, separator, start.partition(line)[2]), number
            except ValueError as error:
                raise StorageError(f"{path}, line {number}: {error}") from None
            lacking = min(lacking, missing, key=len)
    if "\ufffd" in start:
        raise StorageError(f"{path} is not UTF-8 text: if it is a log, save it as CSV in UTF-8")
    raise StorageError(f"{path} is not a log: it has no header with the columns {', '.join(lacking)}")


def _first_fault(rows: Rows) -> tuple[int, str] | None:
    seen, ids = rows["state"], rows["id"]
    placed = (abs(rows["x"]) < LARGEST_PIXEL) & (abs(rows["y"]) < LARGEST_PIXEL)
    for side in rows["w"], rows["h"]:
        placed &= (side > 0) & (side < LARGEST_PIXEL)
    faults = {
        "the row has no valid frame and time": ~(abs(rows["frame"]) + abs(rows["time"]) < LARGEST_NUMBER),
        "the id must be a whole number": ~((ids == ids.round()) & (abs(ids) < LARGEST_NUMBER))
        & (seen | ~np.isnan(ids)),
        "the state is tracking, but x, y, w and h are not a box": seen & ~placed,
    }
    for name in {"world_x", "world_y"}.intersection(rows):
        faults[f"{name} is too large"] = abs(rows[name]) > LARGEST_NUMBER
    return min(((int(rows_at.argmax()), reason) for reason, rows_at in faults.items() if rows_at.any()), default=None)
