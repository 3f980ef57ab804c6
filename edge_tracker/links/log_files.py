"""Where a log's lines go: a stream, or numbered files that always end with a whole line."""

import logging
import os
import select
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edge_tracker.links.log_ledger import Ledger
from edge_tracker.storage.files import create_unused, is_disk_full, numbered_files

CHUNK_BYTES = 32 * 1024
FEWEST_FILES = 4  # A log of limited size is split into at least this many files.

logger = logging.getLogger(__name__)


class LogStream:
    """Standard output, or a pipe or device that has a path."""

    chunk_bytes = select.PIPE_BUF  # A pipe takes this many bytes whole, or not at all.
    header = b""

    def __init__(self, path: Path | None) -> None:
        self.name = str(path or "standard output")
        self._path = path
        self._descriptor: int | None = None

    def open(self) -> None:
        """Leave the opening to the first write, because opening a pipe waits for its reader."""

    def write(self, lines: bytes) -> None:
        if self._descriptor is None:
            self._descriptor = os.open(self._path, os.O_WRONLY) if self._path else os.dup(1)
        _write_all(self._descriptor, self.header + lines)
        self.header = b""

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)


class LogFiles:
    header = b""

    def __init__(self, path: Path, rotate_bytes: int | None, keep_bytes: int | None) -> None:
        self._first_path = self._path = path
        self._rotate_bytes = self._file_limit = rotate_bytes
        self._keep_bytes = keep_bytes
        self._ledger = Ledger(path)
        self._descriptor: int | None = None
        self._number = self._size = 0
        self._rotated = False

    @property
    def name(self) -> str:
        return str(self._path)

    @property
    def chunk_bytes(self) -> int:
        return min(CHUNK_BYTES, self._file_limit // 2) if self._file_limit else CHUNK_BYTES

    def open(self) -> None:
        if self._rotate_bytes:
            self._ledger.finish_abandoned()
        self._making_room(self._open)
        if self._keep_bytes:
            self._name_strangers()

    def write(self, lines: bytes) -> None:
        """Write all of the lines, or raise `OSError` and write none."""
        self._making_room(lambda: self._write(lines))

    def close(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            size, self._size = self._size, 0
            os.close(descriptor)
            if not size:
                self._path.unlink(missing_ok=True)
            elif self._rotate_bytes:
                self._ledger.finish(self._number, size)

    def _open(self) -> int:
        if self._descriptor is None:
            in_order = self._rotated or self._keep_bytes is not None
            after = max(self._number, self._ledger.highest_number()) if in_order else None
            self._path, self._descriptor = create_unused(self._first_path, after)
            self._number = 0 if self._path == self._first_path else int(self._path.stem.rpartition(".")[2])
            if self._rotated:
                logger.info("the log goes on in %s", self._path)
            elif self._path != self._first_path:
                logger.info("the name %s is taken, so the log is %s", self._first_path, self._path)
            self._keep_within_limit()
        return self._descriptor

    def _write(self, lines: bytes) -> None:
        if self._size and self._file_limit and self._size + len(lines) > self._file_limit:
            self.rotate()
        descriptor = self._open()
        if self._size and os.fstat(descriptor).st_nlink == 0:
            # Someone deleted the file, perhaps to make room. Its space is freed only when we close it.
            self.rotate()
            descriptor = self._open()
        content = lines if self._size else self.header + lines
        if self._rotate_bytes and not self._size:
            self._ledger.begin(self._number, content)
        try:
            _write_all(descriptor, content)
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, self._size)
            raise
        self._size += len(content)

    def rotate(self) -> None:
        self._rotated = True
        self.close()

    def _making_room(self, action: Callable[[], object]) -> None:
        """Run the action. If the disk is full and `keep_mb` is set, delete the oldest files to make room for it."""
        while True:
            try:
                action()
                return
            except OSError as error:
                if not (self._keep_bytes and is_disk_full(error)):
                    raise
                if self._size and not self._earlier_files():
                    self.rotate()
                if not any(_delete(path, "the disk is full") for path in self._earlier_files()):
                    raise

    def _keep_within_limit(self) -> None:
        if not (self._keep_bytes and self._rotate_bytes):
            return
        sizes = {path: path.stat().st_size for path in self._earlier_files()}
        total = sum(sizes.values())
        # Where the disk has less room than `keep_mb`, smaller files let the oldest go a little at a time.
        room = total + shutil.disk_usage(self._path.parent).free
        self._file_limit = min(self._rotate_bytes, max(room // FEWEST_FILES, CHUNK_BYTES))
        for path, size in sizes.items():
            if total + self._file_limit > self._keep_bytes and _delete(path, "the log has reached log.keep_mb"):
                total -= size

    def _earlier_files(self) -> list[Path]:
        """List the earlier files that may be deleted, oldest first."""
        in_use = None if self._descriptor is None else self._path
        return [path for path in self._ledger.own_files().values() if path != in_use]

    def _name_strangers(self) -> None:
        known = {self._path, *self._earlier_files()}
        if names := sorted(path.name for path in numbered_files(self._first_path).values() if path not in known):
            logger.warning(
                "log.keep_mb neither counts nor deletes these files in %s, which may be yours or an earlier "
                "release's: %s",
                self._path.parent,
                ", ".join(names),
            )


def _delete(path: Path, reason: str) -> bool:
    try:
        path.unlink()
    except OSError:
        return False
    logger.info("deleted %s: %s", path, reason)
    return True


def _write_all(descriptor: int, content: bytes) -> None:
    while content:
        try:
            content = content[os.write(descriptor, content) :]
        except BlockingIOError:
            time.sleep(0.01)
