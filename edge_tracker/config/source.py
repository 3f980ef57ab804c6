"""Where frames come from: the `[source]` table."""

import math
import re
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError
from edge_tracker.frame import LARGEST_SIDE

DEFAULT_FRAME_RATE = 30.0
# One a day, however it is rounded, to a million a second.
SLOWEST_FRAME_RATE, FASTEST_FRAME_RATE = 1e-5, 1e6

FrameRate = Annotated[float, Meta(ge=SLOWEST_FRAME_RATE, le=FASTEST_FRAME_RATE)]
Flip = Literal["none", "horizontal", "vertical", "both"]
Side = Annotated[int, Meta(ge=64, le=LARGEST_SIDE)]
Angle = Annotated[float, Meta(gt=0, lt=180)]
# The plainer tuple[Angle, Angle] crashes msgspec 0.23 when it is in a union with a bounded number.
AnglePair = Annotated[tuple[Angle, ...], Meta(min_length=2, max_length=2)]
Gain = Annotated[float, Meta(gt=0, le=32)]


def rate_within_limits(frame_rate: float) -> float:
    return min(max(frame_rate, SLOWEST_FRAME_RATE), FASTEST_FRAME_RATE)


class Moment(NamedTuple):
    """A frame's number or, if `seconds` is given, a time from the first frame."""

    frame: int = 0
    seconds: float | None = None


def parse_moment(name: str, given: int | str) -> Moment:
    """A bare whole number is a frame. A time has a unit, a decimal mark or a colon."""
    text = str(given).strip().lower().replace(",", ".")
    if re.fullmatch(r"[0-9]{1,12}", text):
        return Moment(int(text))
    number = r"([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)"
    if clock := re.fullmatch(r"(?:([0-9]{1,6}):)?([0-9]{1,6}):([0-5]?[0-9](?:\.[0-9]*)?)", text):
        return Moment(seconds=3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3]))
    # Without a unit, 1,500 could be a frame or a time.
    if (span := re.fullmatch(rf"{number} ?(ms|s|min|m|h)?", text)) and (span[2] or "," not in str(given)):
        return Moment(seconds=float(span[1]) * {"ms": 0.001, "m": 60, "min": 60, "h": 3600}.get(span[2], 1))
    raise SettingError(f"{name} must be a frame, such as 300, or a time, such as 10s or 1:30, not {str(given)[:80]!r}")


class SourceSettings(Section, frozen=True):
    name: str | None = None
    realtime: bool = False
    """Pace a file or scene like a camera."""
    start: int | str | None = None
    end: int | str | None = None
    """The first and the last frame of a file to use, each as a frame's number or as a time."""
    frame_rate: FrameRate | None = None
    """A camera is asked for this rate. A folder of images takes it as its own, and so does a video."""
    size: tuple[Side, Side] | None = None
    """A camera is asked for this size. The Pi camera's default is 640 pixels wide, in the sensor's aspect ratio."""
    flip: Flip = "none"
    """`both` is for a camera that is mounted upside down."""
    field_of_view_deg: Angle | AnglePair | None = None
    """This is the lens's horizontal angle, or its horizontal and vertical angles."""

    levels: tuple[float, float] | None = None
    """The values that become black and white in images and grey video of more than 8 bits."""

    # The settings below apply only to the Pi camera.
    camera: Annotated[int, Meta(ge=0)] = 0
    full_view: bool = True
    """False allows the sensor's cropped modes, which are faster."""
    lock_exposure: bool = False
    """Hold exposure and white balance where they settle after the start."""
    exposure_us: Annotated[int, Meta(ge=1)] | None = None
    analogue_gain: Gain | None = None
    colour_gains: tuple[Gain, Gain] | None = None
    """These are the white balance's gains for red and for blue."""
    focus: Literal["auto"] | Annotated[float, Meta(gt=0)] = "auto"
    """Continuous, or fixed at this distance in metres."""

    def __post_init__(self) -> None:
        if self.levels is not None and not -math.inf < self.levels[0] < self.levels[1] < math.inf:
            raise SettingError(f"source.levels must be [black, white], with black the lower, not {list(self.levels)}")
        start, end = self.span
        if start and end and (start.seconds is None) == (end.seconds is None) and end < start:
            raise SettingError(f"end ({self.end}) must not come before the start ({self.start})")

    @property
    def span(self) -> tuple[Moment | None, Moment | None]:
        start = None if self.start is None else parse_moment("start", self.start)
        return start, None if self.end is None else parse_moment("end", self.end)
