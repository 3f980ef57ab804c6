"""Targets on disk: those saved under a name, and the last ones of each source."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, unquote

import msgspec
from msgspec import Meta

from edge_tracker.commands import MOST_TARGETS, TargetId
from edge_tracker.errors import StorageError
from edge_tracker.storage.files import replaced_atomically, set_aside_if_unreadable
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Box

FORMAT = "edge-tracker targets"
VERSION = 2
LARGEST_FILE_BYTES = 16 << 20
LONGEST_NAME_BYTES = 64
MOST_SAVED_TARGETS = 100


class _Heading(msgspec.Struct, frozen=True):
    format: str
    version: int


class TargetFile(_Heading, frozen=True):
    targets: Annotated[dict[TargetId, FrozenTarget], Meta(max_length=MOST_TARGETS)]
    first_boxes: tuple[Box, ...] = ()
    """The boxes in the settings of the run that wrote the file."""


def write_targets(
    path: Path,
    targets: dict[int, FrozenTarget],
    first_boxes: tuple[Box, ...] = (),
    read_old: Callable[[Path], object] | None = None,
) -> None:
    """Write the targets. If `read_old` cannot read an existing file, that file is kept under another name."""
    try:
        if read_old:
            set_aside_if_unreadable(path, read_old)
        with replaced_atomically(path) as file:
            file.write(msgspec.json.encode(TargetFile(FORMAT, VERSION, targets, first_boxes)))
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None


def read_targets(path: Path) -> TargetFile:
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise StorageError(f"{path} is larger than the limit of {LARGEST_FILE_BYTES >> 20} MiB")
        content = path.read_bytes()
        heading = msgspec.json.decode(content, type=_Heading)
        if heading.format != FORMAT:
            raise StorageError(f"{path} is not a saved target")
        if not 1 <= heading.version <= VERSION:
            raise StorageError(f"{path} has format version {heading.version}; this program reads 1 to {VERSION}")
        return msgspec.json.decode(content, type=TargetFile)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise StorageError(f"{path} is damaged, or not a saved target: {error}") from None


def last_targets_path(state_folder: Path, source_name: str) -> Path:
    """Each source has a file of its own, so that one run cannot disturb another's targets."""
    digest = hashlib.sha256(source_name.encode(errors="replace")).hexdigest()
    return state_folder / "last-targets" / f"{digest[:16]}.json"


class TargetLibrary:
    """The targets that were saved under a name."""

    def __init__(self, state_folder: Path) -> None:
        self._folder = state_folder / "targets"

    def names(self) -> list[str]:
        return sorted(unquote(path.stem) for path in self._folder.glob("*.json"))[:MOST_SAVED_TARGETS]

    def save(self, name: str, target: FrozenTarget, replace: bool = False) -> None:
        path = self._path(name)
        if path.exists() and not replace:
            raise StorageError(f"a target is already saved as {name!r}: choose another name, or set replace")
        if not path.exists() and len(self.names()) >= MOST_SAVED_TARGETS:
            raise StorageError(f"the limit is {MOST_SAVED_TARGETS} saved targets: delete one first")
        write_targets(path, {1: target}, read_old=read_targets)

    def delete(self, name: str) -> None:
        path = self._saved_path(name)
        try:
            path.unlink()
        except OSError as error:
            raise StorageError(f"cannot delete {path}: {error.strerror}") from None

    def load(self, name: str) -> FrozenTarget:
        path = self._saved_path(name)
        targets = list(read_targets(path).targets.values())
        if len(targets) != 1:
            raise StorageError(f"{path} holds {len(targets)} targets, not one")
        return targets[0]

    def _saved_path(self, name: str) -> Path:
        path = self._path(name)
        if not path.is_file():
            raise StorageError(f"no target is saved as {name!r}")
        return path

    def _path(self, name: str) -> Path:
        if not name.isprintable() or not name.strip() or len(name.encode()) > LONGEST_NAME_BYTES:
            raise StorageError(f"a target's name must be 1 to {LONGEST_NAME_BYTES} bytes of printable text")
        if name.startswith(".") or "/" in name or "\\" in name:
            raise StorageError("a target's name cannot start with a dot, or hold a slash or backslash")
        return self._folder / f"{quote(name, safe='')}.json"
