"""The recording format: a signature, then checksummed blocks of JSON and raw pixels. See docs/recording.md."""

import os
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Generic, NamedTuple, Self, TypeVar

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from edge_tracker.commands import MOST_TARGETS, TargetId
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import StorageError
from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Frame, Planes
from edge_tracker.storage import recording_version_1 as version_1
from edge_tracker.storage.change import Change
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Record

if TYPE_CHECKING:
    from edge_tracker.tracker import Tracker

SIGNATURE = b"edge-tracker recording\n"
VERSION = 2
LARGEST_JSON_BYTES = 32 << 20

_VERSION = struct.Struct("<I")
# A block begins with the length of its JSON, the length of its pixels, and the CRC-32 of both.
_BLOCK = struct.Struct("<IQI")

Side = Annotated[int, Meta(ge=SMALLEST_SIDE, le=LARGEST_SIDE)]
Shift = Annotated[int, Meta(ge=-LARGEST_SIDE, le=LARGEST_SIDE)]
Count = Annotated[int, Meta(ge=0, le=1 << 62)]
Nanoseconds = Annotated[int, Meta(ge=-(1 << 62), le=1 << 62)]
Angle = Annotated[float, Meta(gt=0, lt=180)]
Content = TypeVar("Content")


class Heading(msgspec.Struct, frozen=True):
    """The first block: the run, and its targets just before the first step."""

    made_by: str
    reason: str
    source: str
    frame_rate: Annotated[float, Meta(gt=0)]
    field_of_view_deg: tuple[Angle, Angle] | None
    first_time_ns: Nanoseconds
    """The capture time of the run's first frame, which the recording need not hold."""
    settings: TrackerSettings
    targets: Annotated[dict[TargetId, FrozenTarget], Meta(max_length=MOST_TARGETS)]
    steps: Count
    frames: Count
    fingerprint: str | None = None
    """The fingerprint of the core that made the recording. Version 1 has none."""
    file_name: str | None = None
    """The name that the recorder gave the file, which tells it from a user's copy. Version 1 has none."""
    fields: tuple[str, ...] = version_1.RECORD_FIELDS
    """The names of the values in each stored record. Version 1 does not list them."""
    stages: dict[str, Any] = {}
    """The snapshot of each stage that has one, just before the first step."""

    def start_trackers(self) -> dict[int, "Tracker"]:
        return {target_id: target.thaw(self.settings) for target_id, target in self.targets.items()}


class RecordedStep(NamedTuple):
    """One pass of the loop. There is no frame while there was no signal."""

    frame: Frame | None
    after_gap: bool
    changes: Sequence[Change]
    records: Sequence[Record]
    state_checksum: int | None = None
    """The checksum of the targets' state after the step. Only some steps have one."""
    edits: Mapping[str, Any] = {}
    """The snapshots of the stages whose settings were changed just before the step."""
    shift: tuple[int, int] = (0, 0)
    """How far the camera's turning had moved the scene, in pixels."""


class _Picture(msgspec.Struct, frozen=True):
    """The layout of Y, U and V planes that lie one after the other, without padding."""

    index: Count
    time_ns: Nanoseconds
    width: Side
    height: Side
    chroma_width: Count
    chroma_height: Count

    def __post_init__(self) -> None:
        pairs = (self.width, self.chroma_width), (self.height, self.chroma_height)
        if (self.chroma_width or self.chroma_height) and any(abs(side - 2 * half) > 1 for side, half in pairs):
            raise StorageError("a frame's colour planes do not match its size")

    @classmethod
    def of(cls, frame: Frame | None) -> Self | None:
        return cls(frame.index, frame.time_ns, frame.width, frame.height, *frame.u.shape[::-1]) if frame else None

    @property
    def size_bytes(self) -> int:
        return self.width * self.height + 2 * self.chroma_width * self.chroma_height

    def frame(self, pixels: bytes) -> Frame:
        u_start = self.width * self.height
        v_start = u_start + self.chroma_width * self.chroma_height
        chroma = (u_start, v_start, self.chroma_width, self.chroma_height, self.chroma_width)
        planes = Planes(np.frombuffer(pixels, np.uint8), self.width, self.height, self.width, *chroma)
        return Frame(planes, self.index, self.time_ns)


class _StoredChange(msgspec.Struct, frozen=True):
    """A change, with its earlier frame taken out and stored as pixels."""

    change: Change
    seen_in: _Picture | None

    @classmethod
    def of(cls, change: Change) -> Self:
        return cls(replace(change, seen_in=None) if change.seen_in else change, _Picture.of(change.seen_in))

    def unpacked(self, records: Sequence[Record]) -> Change:
        return self.change


class _Version1Change(msgspec.Struct, frozen=True):
    command: version_1.RecordedCommand
    new_id: Count
    seen_in: _Picture | None
    loaded: FrozenTarget | None

    def unpacked(self, records: Sequence[Record]) -> Change:
        return version_1.change_for(self.command, self.new_id, self.loaded, () if self.seen_in else records)


StoredChange = TypeVar("StoredChange", _StoredChange, _Version1Change)


class _StoredStep(msgspec.Struct, Generic[StoredChange], frozen=True):
    frame: _Picture | None
    after_gap: bool
    changes: list[StoredChange]
    records: Annotated[list[list[Any]], Meta(min_length=1, max_length=MOST_TARGETS)]
    state_checksum: int | None
    edits: Mapping[str, Any] = {}
    shift: tuple[Shift, Shift] = (0, 0)


def write_recording(file: BinaryIO, heading: Heading, steps: Iterable[RecordedStep]) -> None:
    file.write(SIGNATURE + _VERSION.pack(VERSION))
    _write_block(file, heading, [])
    for step in steps:
        changes = [_StoredChange.of(change) for change in step.changes]
        frames = [frame for frame in (step.frame, *(change.seen_in for change in step.changes)) if frame]
        rows = [[getattr(record, name) for name in heading.fields] for record in step.records]
        stored = _StoredStep(
            _Picture.of(step.frame), step.after_gap, changes, rows, step.state_checksum, step.edits, step.shift
        )
        _write_block(file, stored, frames)


def _write_block(file: BinaryIO, content: msgspec.Struct, frames: list[Frame]) -> None:
    text = msgspec.json.encode(content)
    planes = [np.ascontiguousarray(plane).ravel().data for frame in frames for plane in (frame.y, frame.u, frame.v)]
    checksum = zlib.crc32(text)
    for plane in planes:
        checksum = zlib.crc32(plane, checksum)
    file.write(_BLOCK.pack(len(text), sum(map(len, planes)), checksum) + text)
    file.writelines(planes)


def _without_unset_options(heading: bytes) -> bytes:
    """Version 1 lists the options of every method, with null for those that were not given."""
    parts = msgspec.json.decode(heading, type=dict[str, msgspec.Raw])
    settings = msgspec.json.decode(parts.get("settings", b"{}"), type=dict[str, object])
    given = {name: value for name, value in settings.items() if value is not None}
    return msgspec.json.encode({**parts, "settings": given})


class RecordingFile:
    """An open recording. Every size is checked against the file's before anything is read into memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = path.open("rb")
        except OSError as error:
            raise StorageError(f"cannot read the recording {path}: {error.strerror}") from None
        try:
            self._size = os.fstat(self._file.fileno()).st_size
            self._version = self._read_version()
            self.heading = self._read_block(Heading)[0]
            self._first_step = self._file.tell()
            self._check_length()
        except StorageError:
            self.close()
            raise

    def steps(self) -> Iterator[RecordedStep]:
        position = self._first_step
        kind: Any = _StoredStep[_Version1Change] if self._version == 1 else _StoredStep[_StoredChange]
        for _ in range(self.heading.steps):
            self._file.seek(position)
            stored, frames = self._read_block(kind)
            position = self._file.tell()
            frame = frames.pop(0) if stored.frame else None
            records = [self._record(row) for row in stored.records]
            try:
                changes = [one.unpacked(records) for one in stored.changes]
                for place, one in enumerate(stored.changes):
                    if one.seen_in:
                        changes[place] = replace(changes[place], seen_in=frames.pop(0))
            except (StorageError, TypeError) as error:  # The TypeError is from a change that takes no frame.
                raise self._damaged(f"a change of the targets is not valid: {error}") from None
            yield RecordedStep(
                frame, stored.after_gap, changes, records, stored.state_checksum, stored.edits, stored.shift
            )

    def close(self) -> None:
        self._file.close()

    def _record(self, row: list[Any]) -> Record:
        """A field that was not recorded is empty, and one that this program does not know is left out."""
        try:
            values = dict(zip(self.heading.fields, row, strict=True))
            return msgspec.convert([values.get(name) for name in Record._fields], Record)
        except (ValueError, msgspec.ValidationError) as error:
            raise self._damaged(f"a record does not match its fields: {error}") from None

    def _read_version(self) -> int:
        start = self._file.read(len(SIGNATURE))
        if not start:
            raise StorageError(f"{self.path} is empty, so it is not a recording")
        if not SIGNATURE.startswith(start):
            raise StorageError(f"{self.path} is not an edge-tracker recording")
        (version,) = _VERSION.unpack(self._read(_VERSION.size))
        if not 1 <= version <= VERSION:
            raise StorageError(f"{self.path} has recording format version {version}; this program reads 1 to {VERSION}")
        return int(version)

    def _check_length(self) -> None:
        for _ in range(self.heading.steps):
            text_bytes, pixel_bytes, _ = self._read_sizes()
            self._file.seek(text_bytes + pixel_bytes, os.SEEK_CUR)
        if self._file.tell() != self._size:
            raise self._damaged("it goes on past its last step")

    def _read_sizes(self) -> tuple[int, int, int]:
        text_bytes, pixel_bytes, checksum = _BLOCK.unpack(self._read(_BLOCK.size))
        if not 0 < text_bytes <= LARGEST_JSON_BYTES:
            raise self._damaged(f"a block claims {text_bytes} bytes of text")
        self._require(text_bytes + pixel_bytes)
        return text_bytes, pixel_bytes, checksum

    def _read_block(self, kind: type[Content]) -> tuple[Content, list[Frame]]:
        text_bytes, pixel_bytes, checksum = self._read_sizes()
        text = self._read(text_bytes)
        try:
            content = msgspec.json.decode(_without_unset_options(text) if kind is Heading else text, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise self._damaged(str(error)) from None
        pictures = []
        if isinstance(content, _StoredStep):
            pictures = [one for one in (content.frame, *(change.seen_in for change in content.changes)) if one]
        if sum(picture.size_bytes for picture in pictures) != pixel_bytes:
            raise self._damaged("the size of a frame does not match its pixels")
        frames, found = [], zlib.crc32(text)
        for picture in pictures:
            pixels = self._read(picture.size_bytes)
            found = zlib.crc32(pixels, found)
            frames.append(picture.frame(pixels))
        if found != checksum:
            raise self._damaged(
                f"the checksum is wrong at frame {frames[0].index}" if frames else "a checksum is wrong"
            )
        return content, frames

    def _read(self, count: int) -> bytes:
        self._require(count)
        try:
            content = self._file.read(count)
        except OSError as error:
            raise StorageError(f"cannot read the recording {self.path}: {error.strerror}") from None
        if len(content) < count:
            raise StorageError(f"the recording {self.path} was truncated while it was being read")
        return content

    def _require(self, count: int) -> None:
        if count > self._size - self._file.tell():
            raise StorageError(f"the recording {self.path} is truncated: it ends after {self._size} bytes, in a block")

    def _damaged(self, reason: str) -> StorageError:
        return StorageError(f"the recording {self.path} is damaged: {reason}")
