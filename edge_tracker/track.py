"""What the tracker says of a target, and the record that the service makes of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Box(NamedTuple):
    """In source pixels; 0,0 is the top-left corner of the top-left pixel."""

    x: float
    y: float
    w: float
    h: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2


class State(StrEnum):
    TRACKING = "tracking"
    COASTING = "coasting"
    LOST = "lost"
    IDLE = "idle"
    NO_SIGNAL = "no_signal"

    @property
    def has_position(self) -> bool:
        return self in (State.TRACKING, State.COASTING)


class Track(NamedTuple):
    """One target in one frame. The box is always the best estimate; velocity is in pixels a second."""

    box: Box
    state: State
    confidence: float
    velocity: tuple[float, float]


class Weakness(StrEnum):
    TOO_SMALL = "too small"
    LIKE_SURROUNDINGS = "like its surroundings"
    LOOK_ALIKE = "a look-alike in view"
    GUESS = "its size is a guess"


@dataclass(frozen=True, slots=True)
class Verdict:
    """How well a newly chosen target is likely to track."""

    weaknesses: tuple[Weakness, ...] = ()

    @property
    def good(self) -> bool:
        return not self.weaknesses

    def __str__(self) -> str:
        return "good" if self.good else f"weak: {', '.join(self.weaknesses)}"


class Record(NamedTuple):
    """A row of the log. The names are the CSV columns and the JSON keys; None is an empty field."""

    frame: int
    time: float
    id: int | None
    state: State
    x: float | None = None
    y: float | None = None
    w: float | None = None
    h: float | None = None
    confidence: float | None = None
    vx: float | None = None
    vy: float | None = None
    utc: str | None = None
    latency_ms: float | None = None
    pan_deg: float | None = None
    tilt_deg: float | None = None
    world_x: float | None = None
    world_y: float | None = None
    zones: str | None = None
    angle_deg: float | None = None
