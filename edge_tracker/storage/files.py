"""Write files so that nothing is overwritten by mistake, and nothing is left half written."""

import errno
import logging
import os
import re
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from edge_tracker.errors import StorageError

PARTIAL_SUFFIX = ".partial"
UNREAD_SUFFIX = ".unread"

logger = logging.getLogger(__name__)


@contextmanager
def replaced_atomically(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """After a crash the file has either its old content or the new. With `sync`, so it does after a power cut."""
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


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def set_aside_if_unreadable(path: Path, read: Callable[[Path], object]) -> None:
    """Call this before writing over a file: another release, or other settings, may be able to read it."""
    if not path.is_file():
        return
    try:
        read(path)
    except StorageError as reason:
        kept, descriptor = create_unused(path.with_name(path.name + UNREAD_SUFFIX))
        os.close(descriptor)
        path.replace(kept)
        logger.warning("a file that could not be read is kept as %s: %s", kept, reason)


def create_unused(path: Path, after: int | None = None) -> tuple[Path, int]:
    """Create `track.csv` or, if that exists, the next of `track.0001.csv`, ...; give its path and descriptor.

    With `after`, only a higher number is used, and never the plain name once numbers exist. Files then sort by age.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    number = max(_last_in_series(numbered_files(path)), after or 0)
    candidate = path
    if after is not None and number:
        number += 1
        candidate = numbered_path(path, number)
    while True:
        with suppress(FileExistsError):
            return candidate, os.open(candidate, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)
        number += 1
        candidate = numbered_path(path, number)


def numbered_files(path: Path) -> dict[int, Path]:
    """Find the files that are named as `create_unused` names them, by number. The plain name counts as 0."""
    pattern = re.compile(rf"{re.escape(path.stem)}(?:\.([0-9]{{4,}}))?{re.escape(path.suffix)}")
    numbers = {file: int(match[1] or 0) for file in path.parent.iterdir() if (match := pattern.fullmatch(file.name))}
    return {number: file for file, number in numbers.items() if file == numbered_path(path, number)}


def numbered_path(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}.{number:04d}{path.suffix}") if number else path


def _last_in_series(numbers: Collection[int]) -> int:
    """A number that may be a user's date or year, such as 0412, 2026 or 20261224, is not counted."""
    return max((number for number in numbers if number < 100 or (number < 1000 and number - 1 in numbers)), default=0)


def _remove_orphans(folder: Path) -> None:
    """Delete the partial files of processes that were killed while they wrote."""
    for file in folder.glob(f".*{PARTIAL_SUFFIX}"):
        if writer := re.fullmatch(r"\.(\d{1,7})-\d+", file.stem):
            try:
                os.kill(int(writer[1]), 0)
            except ProcessLookupError:
                file.unlink(missing_ok=True)
            except PermissionError:
                continue
