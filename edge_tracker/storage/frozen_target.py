"""A tracker's state as plain data, for saved targets and recordings."""

import math
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import StorageError

if TYPE_CHECKING:
    from edge_tracker.tracker import Tracker

NumberType = Literal["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8", "<c16"]
Shape = Annotated[tuple[Annotated[int, Meta(ge=0, le=1 << 17)], ...], Meta(max_length=4)]


class FrozenArray(msgspec.Struct, frozen=True):
    type: NumberType
    shape: Shape
    data: bytes

    def __post_init__(self) -> None:
        if math.prod(self.shape) * np.dtype(self.type).itemsize != len(self.data):
            raise StorageError(f"an array of the shape {self.shape} does not match its {len(self.data)} bytes")


class FrozenTarget(msgspec.Struct, frozen=True):
    arrays: dict[str, FrozenArray]

    @classmethod
    def of(cls, tracker: "Tracker") -> Self:
        return cls.of_arrays(tracker.snapshot())

    @classmethod
    def of_arrays(cls, snapshot: Mapping[str, np.ndarray]) -> Self:
        arrays = {
            name: FrozenArray(array.dtype.str, array.shape, array.tobytes())  # type: ignore[arg-type]
            for name, array in snapshot.items()
        }
        return cls(arrays)

    @property
    def size_bytes(self) -> int:
        return sum(len(array.data) for array in self.arrays.values())

    def thaw(self, settings: TrackerSettings) -> "Tracker":
        """Make a tracker in this state. Raise `StorageError` if the state does not suit the settings."""
        from edge_tracker.tracker import Tracker

        tracker = Tracker.from_settings(settings)
        tracker.restore(self.to_arrays())
        return tracker

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: np.frombuffer(array.data, array.type).reshape(array.shape) for name, array in self.arrays.items()}


def freeze_all(trackers: Mapping[int, "Tracker"]) -> dict[int, FrozenTarget]:
    return {target_id: FrozenTarget.of(tracker) for target_id, tracker in trackers.items()}


def state_checksum(targets: Mapping[int, FrozenTarget]) -> int:
    """Give a checksum of every bit that affects tracking. Records show only rounded positions, which can hide drift."""
    from edge_tracker.engines.storing import FOR_LATER_CORES

    states = [
        (target_id, FrozenTarget({name: target.arrays[name] for name in target.arrays.keys() - FOR_LATER_CORES}))
        for target_id, target in sorted(targets.items())
    ]
    return zlib.crc32(msgspec.json.encode(states, order="sorted"))
