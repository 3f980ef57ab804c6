"""The seam between a live source and its hardware."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from edge_tracker.frame import Planes

BUSY = "busy in another program"


def is_url(name: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]+://", name, re.IGNORECASE))


class CameraFault(Exception):
    """Something that opening the camera again may mend. The message names the cause."""


class Capture(NamedTuple):
    planes: Planes
    stamp_ns: int | None = None
    """On the camera's own clock, if it has one."""
    period_ns: int | None = None
    """If the camera states it."""
    release: Callable[[], None] = lambda: None
    arrival_ns: int | None = None
    """When the frame came in, if it has waited since to be decoded."""
    due_ns: int | None = None
    """Where the stamp is only an estimate: the time from which the frame's age counts."""


class Camera(ABC):
    """One thread makes all calls, and any of them may block. `SourceError` is for a fault that waiting cannot mend."""

    name: str
    field_of_view_deg: tuple[float, float] | None = None
    starting_periods = 3
    """How many frame periods may pass before the first frame."""

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def capture(self) -> Capture | None:
        """The next frame, or None after a short wait."""

    @abstractmethod
    def close(self) -> None:
        """Also called after `open` has failed."""
