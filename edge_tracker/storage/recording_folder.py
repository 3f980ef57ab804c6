"""A folder of numbered recordings, held within a quota."""

import logging
import re
from contextlib import closing
from pathlib import Path

from edge_tracker.errors import StorageError
from edge_tracker.storage.recording import RecordingFile

SUFFIX = ".etrec"
REQUESTED = "command"
DATE_LIKE = 100_000  # A number this large in a file's name may be a date that a user put there.
_NAME = re.compile(rf"([0-9]{{6,12}})-(lost|{REQUESTED}|exit){re.escape(SUFFIX)}")

logger = logging.getLogger(__name__)


class QuotaFull(StorageError):
    """Recordings that may not be deleted leave no room for another."""


def recordings_in(folder: Path) -> list[Path]:
    """List the recordings, oldest first. Their numbers give the order, because the wall clock may jump."""
    return sorted((path for path in folder.glob(f"*{SUFFIX}") if _NAME.fullmatch(path.name)), key=_number)


def next_path(folder: Path, reason: str) -> Path:
    paths = recordings_in(folder)
    number = next((_number(path) for path in reversed(paths) if _number(path) < DATE_LIKE or _is_own(path)), 0) + 1
    taken = set(map(_number, paths))
    while number in taken:
        number += 1
    return folder / f"{number:06d}-{reason}{SUFFIX}"


def make_room(folder: Path, needed_bytes: int, quota_bytes: int) -> None:
    """Delete the oldest automatic recordings. If that could not make enough room, none is deleted."""
    sizes = {path: path.stat().st_size for path in recordings_in(folder) if path.is_file()}
    kept_bytes, to_delete = sum(sizes.values()), []
    for path, size in sizes.items():
        if kept_bytes + needed_bytes > quota_bytes and _reason(path) != REQUESTED:
            if _is_own(path):
                to_delete.append(path)
                kept_bytes -= size
            else:
                logger.warning("%s is kept: it may be your own copy, or it cannot be read", path)
    if kept_bytes + needed_bytes > quota_bytes:
        raise QuotaFull(
            f"no room for a recording of {needed_bytes / 1e6:.1f} MB: those made on command or by you take "
            f"{kept_bytes / 1e6:.1f} MB of record.quota_mb ({quota_bytes / 1e6:g}), and are never deleted. "
            f"Move some out of {folder}, or raise the quota"
        )
    for path in to_delete:
        path.unlink(missing_ok=True)
        logger.info("deleted %s: the recordings have reached record.quota_mb", path)


def _is_own(path: Path) -> bool:
    """Say whether the recorder wrote this file under this name."""
    try:
        with closing(RecordingFile(path)) as recording:
            heading = recording.heading
    except StorageError:
        return False
    if heading.file_name is None:
        return heading.reason == _reason(path) and _number(path) < DATE_LIKE
    return heading.file_name == path.name


def _number(path: Path) -> int:
    return int(path.name.partition("-")[0])


def _reason(path: Path) -> str:
    return path.stem.partition("-")[2]
