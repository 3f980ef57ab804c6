"""The tracking method and its options: the `[tracker]` table, and the keywords of `Tracker`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from edge_tracker.config.checking import checked, field_types
from edge_tracker.config.section import Section
from edge_tracker.config.source import DEFAULT_FRAME_RATE, FrameRate
from edge_tracker.errors import SettingError

LARGEST_WEIGHT_LIMIT = 8

Share = Annotated[float, Meta(ge=0, le=1)]


class MethodSettings(Section, frozen=True, kw_only=True, tag_field="method"):
    """The options that every method has. Each method has a subclass, whose tag is the method's name."""

    arithmetic: Literal["integer", "float"] = "integer"
    frame_rate: FrameRate = DEFAULT_FRAME_RATE
    """The usual rate, at which frames that carry no capture time are taken to arrive. A run sets its source's."""

    @property
    def method(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def options(self) -> dict[str, Any]:
        """The options that the method reads, which are the same for both arithmetics."""
        return {name: value for name, value in msgspec.structs.asdict(self).items() if name != "arithmetic"}


class FusedSettings(MethodSettings, frozen=True, kw_only=True, tag="fused"):
    pass


class PublishedSettings(MethodSettings, frozen=True, kw_only=True):
    """The options with which both published methods update their model."""

    model_blend: Share = 0.05
    update_below: Share = 0.9
    update_above: Share = 0.7

    def __post_init__(self) -> None:
        if self.update_above > self.update_below > 0:
            raise SettingError(f"update_above ({self.update_above}) must not exceed update_below ({self.update_below})")


class HistogramSettings(PublishedSettings, frozen=True, kw_only=True, tag="histogram"):
    feature: Literal["gradient", "colour", "both"] = "gradient"
    gradient_step: Literal[4, 8, 16] = 8
    background_correction: bool = True
    size: Literal["fixed", "adaptive"] = "fixed"
    size_blend: Share = 0.1


class ScaleSpaceSettings(PublishedSettings, frozen=True, kw_only=True, tag="scale-space"):
    kernel: Literal["full", "gaussian"] = "gaussian"
    weights: Literal["surround", "candidate"] = "surround"
    negative_weights: bool = True
    share_floor: Annotated[float, Meta(ge=0.00001, le=0.1)] = 0.004
    weight_limit: Annotated[float, Meta(ge=0.5, le=LARGEST_WEIGHT_LIMIT)] = 6.0
    size_blend: Share = 0.2


class BackgroundSettings(MethodSettings, frozen=True, kw_only=True, tag="background"):
    pass


Method = Literal["fused", "histogram", "scale-space", "background"]
TrackerSettings = FusedSettings | HistogramSettings | ScaleSpaceSettings | BackgroundSettings

DEFAULT_METHOD: Method = "fused"
METHOD_SETTINGS: dict[str, type[TrackerSettings]] = {kind().method: kind for kind in get_args(TrackerSettings)}

if TYPE_CHECKING:

    class TrackerArguments(HistogramSettings, ScaleSpaceSettings, frozen=True):
        """Type checkers take `Tracker`'s signature from this. Its bases are all the methods that have options."""

        method: Method = DEFAULT_METHOD

else:
    TrackerArguments = None


def tracker_settings(method: str = DEFAULT_METHOD, **options: Any) -> TrackerSettings:
    """Check a method's name and options. Making one of the structs directly checks no types or ranges."""
    kind = METHOD_SETTINGS[checked("method", method, Method)]
    types = field_types(kind)
    if unknown := options.keys() - types:
        raise SettingError(f"the {method} method has no option {min(unknown)!r}; its options are {', '.join(types)}")
    return kind(**{name: checked(name, value, types[name]) for name, value in options.items()})


def tracker_types() -> dict[str, Any]:
    """The type of each key of the `[tracker]` table. An option that several methods have is of one type."""
    options = {name: kind for settings in METHOD_SETTINGS.values() for name, kind in field_types(settings).items()}
    return {"method": Method, **options}
