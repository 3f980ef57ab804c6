"""A folder of numbered recordings, held within a quota."""

import re
from pathlib import Path

SUFFIX = ".etrec"
_NAME = re.compile(rf"(\d{{6,12}})-(lost|command|exit){re.escape(SUFFIX)}")


def recordings_in(folder: Path) -> list[Path]:
    """Oldest first, by number and not by a clock that may step."""
    return sorted((path for path in folder.glob(f"*{SUFFIX}") if _NAME.fullmatch(path.name)), key=_number)


def next_path(folder: Path, reason: str) -> Path:
    number = max(map(_number, recordings_in(folder)), default=0) + 1
    return folder / f"{number:06d}-{reason}{SUFFIX}"


def make_room(folder: Path, needed_bytes: int, quota_bytes: int) -> None:
    """Delete the oldest recordings; those that someone asked for go last."""
    sizes = {path: path.stat().st_size for path in recordings_in(folder)}
    for path in sorted(sizes, key=lambda path: path.stem.endswith("command")):
        if sum(sizes.values()) + needed_bytes <= quota_bytes:
            return
        path.unlink(missing_ok=True)
        del sizes[path]


def _number(path: Path) -> int:
    return int(path.name.partition("-")[0])
