"""Write files so that nothing is overwritten by mistake, and nothing is left half written."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL_SUFFIX = ".partial"


@contextmanager
def replaced_atomically(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """After a crash the path holds the old content or the new. With `sync`, that holds after a power cut too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_orphans(path.parent)
    partial = path.with_name(f".{os.getpid()}-{threading.get_native_id()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            if sync:
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if sync:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def create_unused(path: Path, after_highest: bool = False) -> tuple[Path, int]:
    """Create `track.csv` or, if that exists, the next of `track.0001.csv`, ...; give its path and descriptor.

    With `after_highest` the plain name is not used again once numbers exist, so that the order stays that of time.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    number = max(numbered_files(path), default=0)
    candidate = _numbered(path, number) if after_highest and number else path
    while True:
        with suppress(FileExistsError):
            return candidate, os.open(candidate, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)
        number += 1
        candidate = _numbered(path, number)


def numbered_files(path: Path) -> dict[int, Path]:
    """The files that `create_unused` makes for this path, by their numbers; the plain name has 0."""
    pattern = re.compile(rf"{re.escape(path.stem)}(?:\.(\d{{4,9}}))?{re.escape(path.suffix)}")
    return {int(match[1] or 0): file for file in path.parent.iterdir() if (match := pattern.fullmatch(file.name))}


def _numbered(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}.{number:04d}{path.suffix}")


def _remove_orphans(folder: Path) -> None:
    """Partial files of processes that were killed while they wrote."""
    for file in folder.glob(f".*{PARTIAL_SUFFIX}"):
        if writer := re.fullmatch(r"\.(\d{1,7})-\d+", file.stem):
            try:
                os.kill(int(writer[1]), 0)
            except ProcessLookupError:
                file.unlink(missing_ok=True)
            except PermissionError:
                continue
