"""Ground truth: a text file with one box or four-cornered polygon for each frame."""

import math
import re
from pathlib import Path

from edge_tracker.errors import StorageError
from edge_tracker.track import Box

LARGEST_FILE_BYTES = 64 * 2**20
LARGEST_COORDINATE = 10**6

_ABSENT = {"nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_COLUMN_NAME = re.compile(r"c?[xy]_?(\d|min|max|c|cent(er|re))?|[wh]|width|height|left|top|right|bottom")
_NUMBER_WITH_COMMA = re.compile(r"(?<![\d,.])\d+,\d+(?![\d,.])")
_NUMBER_WITH_POINT = re.compile(r"(?<![\d.])\d+\.\d+")
_THOUSANDS = re.compile(r"[1-9][,.]\d{3}")
_BOX_COLUMNS = re.compile(r"(x_?(1|min)?|left) (y_?(1|min)?|top) w(idth)? h(eight)?")


def read_ground_truth(path: Path | str) -> list[Box | None]:
    """Read each frame's box, or None where it has none. OTB's `groundtruth_rect*` files count pixels from 1."""
    path = Path(path)
    origin = 1 if path.name.lower().startswith("groundtruth_rect") else 0
    boxes: list[Box | None] = []
    box_lines: dict[int, str] = {}
    empty_row = None
    for number, line in enumerate(_read_text(path).splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("# "):
            continue
        fields = _split(line)
        try:
            if not fields:
                empty_row = number if boxes else None
            elif empty_row:
                raise ValueError(f"line {empty_row} has only separators: delete it, or write NaN for a hidden target")
            elif boxes or _is_data(fields):
                boxes.append(_to_box([_to_number(field) for field in fields], origin))
                box_lines[number] = line
            else:
                _check_heading(fields)
        except ValueError as error:
            raise StorageError(f"{path}, line {number}: {error}") from None
    if not boxes:
        raise StorageError(f"{path} holds no boxes: it needs one x,y,w,h line for each frame")
    _refuse_thousands(path, box_lines)
    return boxes


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise StorageError(f"{path} is over {LARGEST_FILE_BYTES >> 20} MiB, the limit for ground truth")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise StorageError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _split(line: str) -> list[str]:
    """Split a line into fields. If another mark separates them, a comma between digits is a decimal point."""
    line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line).replace('"', "").strip().lower().strip("[]()")
    fields = re.split(r"\s*[;|\t]\s*| +", line)
    if len(fields) >= 4 and not any(field.startswith(",") or field.endswith(",") for field in fields):
        fields = [field.replace(",", ".") for field in fields]
    else:
        fields = re.split(r"\s*[,;|]\s*|\s+", line)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _refuse_thousands(path: Path, lines: dict[int, str]) -> None:
    """Refuse a number like 1,302 or 1.302 as ambiguous, unless another number shows that the mark is decimal."""
    if not any(";" in line or _NUMBER_WITH_COMMA.search(line) for line in lines.values()):
        return  # In such a file, a point is always a decimal point.
    for pattern in _NUMBER_WITH_COMMA, _NUMBER_WITH_POINT:
        marked = [(number, value) for number, line in lines.items() for value in pattern.findall(line)]
        if marked and all(_THOUSANDS.fullmatch(value) for _, value in marked):
            number, value = marked[0]
            advice = "save the numbers with no thousands separator, or give decimals a fourth digit"
            raise StorageError(f"{path}, line {number}: {value} may be thousands or decimals: {advice}")


def _is_data(fields: list[str]) -> bool:
    """A damaged first row must not pass for a title, or every box would belong to the wrong frame."""
    numbers = sum(field in _ABSENT or bool(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", field)) for field in fields)
    return 2 * numbers >= len(fields) and (numbers >= 2 or len(fields) == 1)


def _check_heading(fields: list[str]) -> None:
    names_columns = len(fields) == 4 and all(map(_COLUMN_NAME.fullmatch, fields))
    if names_columns and not _BOX_COLUMNS.fullmatch(" ".join(fields)):
        raise ValueError(f"the columns are {','.join(fields)}, and must be x,y,w,h")


def _to_number(field: str) -> float:
    if field in _ABSENT:
        return math.nan
    try:
        number = float(field)
    except ValueError:
        raise ValueError(f"{field[:40]!r} is not a number") from None
    if abs(number) > LARGEST_COORDINATE:
        raise ValueError(f"{field[:40]} is too large for a position in pixels")
    return number


def _to_box(numbers: list[float], origin: int) -> Box | None:
    if all(map(math.isnan, numbers)):
        return None
    if len(numbers) not in (4, 8):
        raise ValueError(f"expected 4 numbers (x,y,w,h) or 8 (a polygon's corners), and found {len(numbers)}")
    if any(map(math.isnan, numbers)):
        return None
    x, y, w, h = numbers if len(numbers) == 4 else _upright_box(numbers[0::2], numbers[1::2])
    return Box(x - origin, y - origin, w, h) if w > 0 and h > 0 else None


def _upright_box(xs: list[float], ys: list[float]) -> Box:
    """Give the upright box with a rotated rectangle's centre and area, and the aspect ratio of its bounding box."""
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    area = math.hypot(xs[1] - xs[0], ys[1] - ys[0]) * math.hypot(xs[2] - xs[1], ys[2] - ys[1])
    scale = math.sqrt(area / (width * height)) if width * height else 0
    return Box((sum(xs) / 2 - scale * width) / 2, (sum(ys) / 2 - scale * height) / 2, scale * width, scale * height)
