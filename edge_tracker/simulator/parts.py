"""What a scene is made of. The field names are the keys of a scene file. Lengths are in pixels, times in frames."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

from edge_tracker.errors import SettingError
from edge_tracker.track import Box

MOST_FRAMES = 10_000_000
MOST_THINGS = 64
MOST_KEYS = 10_000
LARGEST_SIDE = 4096

FrameNumber = Annotated[int, Meta(ge=0, le=MOST_FRAMES)]
Side = Annotated[int, Meta(ge=16, le=LARGEST_SIDE, multiple_of=2)]
Seed = Annotated[int, Meta(ge=0, lt=2**32)]
Position = Annotated[float, Meta(ge=-1e6, le=1e6)]
Length = Annotated[float, Meta(ge=1, le=LARGEST_SIDE)]
Scale = Annotated[float, Meta(ge=0.05, le=20)]
Degrees = Annotated[float, Meta(ge=-1e6, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Gain = Annotated[float, Meta(ge=0, le=4)]
Level = Annotated[int, Meta(ge=0, le=255)]
Rgb = tuple[Level, Level, Level]


class Part(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """An unknown key is an error."""


class Key(Part, frozen=True):
    """A keyframe. Each value is interpolated between the keys that give it, and is held after the last one."""

    frame: FrameNumber
    x: Position | None = None
    y: Position | None = None
    scale: Scale | None = None
    angle: Degrees | None = None


class Wave(Part, frozen=True):
    """A sine wave added to a path. The values are amplitudes; `scale` is a share of the size."""

    period: Annotated[float, Meta(ge=2, le=MOST_FRAMES)]
    x: Position = 0
    y: Position = 0
    scale: Annotated[float, Meta(ge=-0.9, le=0.9)] = 0
    angle: Degrees = 0
    phase: Degrees = 0


class Span(Part, frozen=True):
    """The frames from `first` to `last`, both included."""

    first: FrameNumber
    last: FrameNumber

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise SettingError(f"the last frame, {self.last}, comes before the first, {self.first}")

    def __contains__(self, index: int) -> bool:
        return self.first <= index <= self.last


class Cut(Span, frozen=True):
    """Frames that show something else: exact black, or an unrelated view."""

    show: Literal["black", "elsewhere"] = "black"


class Light(Part, frozen=True):
    """A keyframe of the light's gains. They start at 1, and are interpolated as a path is."""

    frame: FrameNumber
    brightness: Gain | None = None
    red: Gain | None = None
    blue: Gain | None = None


class Moving(Part, frozen=True):
    x: Position = 0
    y: Position = 0
    path: Annotated[Sequence[Key], Meta(max_length=MOST_KEYS)] = ()
    waves: Annotated[Sequence[Wave], Meta(max_length=16)] = ()
    smooth: bool = False
    """Slow down into each key and speed up out of it."""

    def __post_init__(self) -> None:
        check_order(self.path)


class Thing(Moving, frozen=True):
    """An object. `x` and `y` are its centre at frame 0, and `angle` turns it clockwise."""

    x: Position = 320
    y: Position = 240
    width: Length = 40
    height: Length | None = None
    """The height defaults to the width."""
    angle: Degrees = 0
    shape: Literal["ellipse", "rectangle"] = "ellipse"
    pattern: Literal["textured", "shaded", "plain"] = "textured"
    colour: Rgb = (215, 60, 45)
    accent: Rgb = (250, 215, 110)
    pattern_seed: Seed | None = None
    """Things with the same number have the same markings. It defaults to the thing's place in the list, from 0."""
    layer: Annotated[int, Meta(ge=-100, le=100)] = 0
    """A higher layer is in front; within a layer, a later thing is."""
    hidden: Annotated[Sequence[Span], Meta(max_length=MOST_KEYS)] = ()

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height or self.width


class Camera(Moving, frozen=True):
    """Its position is that of the frame's top-left corner."""

    noise: Annotated[float, Meta(ge=0, le=64)] = 2
    """This is the noise's standard deviation in grey levels. Chroma gets half as much."""
    shutter: Share = 0
    """The exposure lasts this share of the frame interval, and blurs whatever moves."""
    shake: Annotated[float, Meta(ge=0, le=200)] = 0
    monochrome: bool = False
    drop_every: Annotated[int, Meta(ge=2, le=MOST_FRAMES)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        steps: list[Key | Wave] = [*self.path, *self.waves]
        if any(step.scale or step.angle for step in steps):
            raise SettingError("the camera moves in x and y only, and takes no scale or angle")


class Background(Part, frozen=True):
    pattern: Literal["landscape", "stone", "plain"] = "landscape"
    colour: Rgb = (140, 135, 125)
    """Only the `stone` and `plain` patterns use this colour."""
    contrast: Annotated[float, Meta(ge=0, le=4)] = 1


class Truth(NamedTuple):
    box: Box
    """This axis-aligned box bounds the whole thing in the middle of the exposure, whether it is seen or not."""
    visibility: float
    """The share of the thing that is in the frame and not covered."""


def check_order(keys: Sequence[Key] | Sequence[Light]) -> None:
    for earlier, later in pairwise(key.frame for key in keys):
        if later <= earlier:
            raise SettingError(f"keys must be in rising order, but frame {later} follows frame {earlier}")


class SceneDescription(Part, frozen=True):
    """Everything that a scene's file states. `Scene` adds the methods that render it."""

    things: Annotated[Sequence[Thing], Meta(min_length=1, max_length=MOST_THINGS)] = (Thing(),)
    frame_count: Annotated[int, Meta(ge=1, le=MOST_FRAMES)] = 120
    width: Side = 640
    height: Side = 480
    frame_rate: Annotated[float, Meta(ge=0.1, le=1000)] = 30
    seed: Seed = 0
    background: Background = Background()
    camera: Camera = Camera()
    light: Annotated[Sequence[Light], Meta(max_length=MOST_KEYS)] = ()
    cuts: Annotated[Sequence[Cut], Meta(max_length=MOST_KEYS)] = ()
    description: str = ""
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        check_order(self.light)
