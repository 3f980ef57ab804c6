"""Where a log's lines go: a stream, or numbered files that always end with a whole line."""

import errno
import logging
import os
import select
import time
from contextlib import suppress
from pathlib import Path

from edge_tracker.storage.files import create_unused, numbered_files

logger = logging.getLogger(__name__)


class LogStream:
    """Standard output, or a pipe or device that has a path."""

    chunk_bytes = select.PIPE_BUF  # a pipe takes this much whole or not at all
    header = b""

    def __init__(self, path: Path | None) -> None:
        self.name = str(path or "standard output")
        self._path = path
        self._descriptor: int | None = None

    def open(self) -> None:
        """Nothing yet: opening a pipe waits for its reader."""

    def write(self, lines: bytes) -> None:
        if self._descriptor is None:
            self._descriptor = os.open(self._path, os.O_WRONLY) if self._path else os.dup(1)
        _write_all(self._descriptor, self.header + lines)
        self.header = b""

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)


class LogFiles:
    chunk_bytes = 32 * 1024
    header = b""

    def __init__(self, path: Path, rotate_bytes: int | None, keep_bytes: int | None) -> None:
        self._first_path = self._path = path
        self._rotate_bytes = rotate_bytes
        self._keep_bytes = keep_bytes
        self._descriptor: int | None = None
        self._size = 0
        self._rotated = False
        if rotate_bytes:
            self.chunk_bytes = min(self.chunk_bytes, rotate_bytes // 2)

    @property
    def name(self) -> str:
        return str(self._path)

    def open(self) -> int:
        if self._descriptor is None:
            in_order = self._rotated or self._keep_bytes is not None
            self._path, self._descriptor = create_unused(self._first_path, after_highest=in_order)
            self._size = 0
            if self._rotated:
                logger.info("the log goes on in %s", self._path)
            elif self._path != self._first_path:
                logger.info("the name %s is taken, so the log is %s", self._first_path, self._path)
            self._delete_oldest()
        return self._descriptor

    def write(self, lines: bytes) -> None:
        """All of the lines or, with an `OSError`, none."""
        if self._size and self._rotate_bytes and self._size + len(lines) > self._rotate_bytes:
            self._rotate()
        descriptor = self.open()
        if self._size and os.fstat(descriptor).st_nlink == 0:
            # Someone deleted the file, perhaps to make room, which only closing it gives back.
            self._rotate()
            descriptor = self.open()
        content = lines if self._size else self.header + lines
        try:
            _write_all(descriptor, content)
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, self._size)
            raise
        self._size += len(content)

    def close(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            os.close(descriptor)
            if not self._size:
                self._path.unlink(missing_ok=True)

    def _rotate(self) -> None:
        self._rotated = True
        self.close()
        self._size = 0

    def _delete_oldest(self) -> None:
        if self._keep_bytes is None:
            return
        room = self._keep_bytes - (self._rotate_bytes or 0)
        for _, path in sorted(numbered_files(self._first_path).items(), reverse=True):
            with suppress(OSError):
                room -= path.stat().st_size
                if room < 0 and path != self._path:
                    path.unlink()


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def _write_all(descriptor: int, content: bytes) -> None:
    while content:
        try:
            content = content[os.write(descriptor, content) :]
        except BlockingIOError:
            time.sleep(0.01)
