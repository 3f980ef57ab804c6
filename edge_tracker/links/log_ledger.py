"""Which files of a log this program wrote. A name cannot tell: `track.20261224.csv` may be a user's own copy."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from edge_tracker.errors import StorageError
from edge_tracker.storage.files import is_disk_full, numbered_path, replaced_atomically, set_aside_if_unreadable

HEAD_BYTES = 512


class _Entry(msgspec.Struct, frozen=True, array_like=True):
    """A file is known by its first bytes and, once it is finished, by its size and the time of its last change."""

    head_bytes: Annotated[int, msgspec.Meta(ge=1, le=HEAD_BYTES)]
    head_crc: int
    finished: tuple[int, int] | None = None


class _LedgerFile(msgspec.Struct, frozen=True):
    version: Literal[1]
    files: dict[int, _Entry]


class Ledger:
    """The ledger is a hidden file beside the log. It names the log's files by their numbers."""

    def __init__(self, log_path: Path) -> None:
        self._log_path = log_path
        self._path = log_path.with_name(f".{log_path.name}.written")
        self._unsaved: dict[int, _Entry] = {}

    def own_files(self) -> dict[int, Path]:
        """Give the listed files that nobody has changed or replaced, oldest first."""
        entries = sorted(self._entries().items())
        return {number: self._file(number) for number, entry in entries if _matches(self._file(number), entry)}

    def highest_number(self) -> int:
        return max(self._entries(), default=0)

    def begin(self, number: int, first_lines: bytes) -> None:
        """List a new file. Only a full disk raises an error, so that room is made; other faults are passed over."""
        head = first_lines[:HEAD_BYTES]
        self._unsaved[number] = _Entry(len(head), zlib.crc32(head))
        try:
            self._save()
        except OSError as error:
            if is_disk_full(error):
                raise

    def finish(self, number: int, size: int | None = None) -> None:
        """`size` is what was written, where that is known. If the disk is full, the next `begin` saves this too."""
        with suppress(OSError, KeyError):
            status = self._file(number).stat()
            finished = size or status.st_size, status.st_mtime_ns
            self._unsaved[number] = msgspec.structs.replace(self._entries()[number], finished=finished)
            self._save()

    def finish_abandoned(self) -> None:
        """Finish the entry of the last file of a run that was killed."""
        for number, entry in self._entries().items():
            if entry.finished is None:
                self.finish(number)

    def _file(self, number: int) -> Path:
        return numbered_path(self._log_path, number)

    def _entries(self) -> dict[int, _Entry]:
        """Read the ledger afresh each time, because another run may use the same log name."""
        try:
            return _read(self._path) | self._unsaved
        except StorageError:
            return dict(self._unsaved)

    def _save(self) -> None:
        entries = {number: entry for number, entry in self._entries().items() if self._file(number).exists()}
        set_aside_if_unreadable(self._path, _read)
        with replaced_atomically(self._path, sync=False) as file:
            file.write(msgspec.json.encode(_LedgerFile(1, entries)))
        self._unsaved.clear()


def _read(path: Path) -> dict[int, _Entry]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_LedgerFile).files
    except (OSError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise StorageError(f"cannot read the list of log files {path}: {error}") from None


def _matches(path: Path, entry: _Entry) -> bool:
    with suppress(OSError):
        status = path.stat()
        if path.is_file() and not path.is_symlink() and entry.finished in (None, (status.st_size, status.st_mtime_ns)):
            with path.open("rb") as file:
                return zlib.crc32(file.read(entry.head_bytes)) == entry.head_crc
    return False
