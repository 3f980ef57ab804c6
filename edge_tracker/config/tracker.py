"""The tracking method and its options: the `[tracker]` table."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

DEFAULT_METHOD = "fused"

# The options of each method, with their defaults.
METHOD_OPTIONS: dict[str, dict[str, Any]] = {
    "fused": {},
    "histogram": {
        "feature": "gradient",
        "gradient_step": 8,
        "background_correction": True,
        "size": "fixed",
        "size_blend": 0.1,
        "model_blend": 0.05,
        "update_below": 0.9,
        "update_above": 0.7,
    },
    "scale-space": {
        "kernel": "gaussian",
        "weights": "surround",
        "negative_weights": True,
        "share_floor": 0.004,
        "weight_limit": 6.0,
        "size_blend": 0.2,
        "model_blend": 0.05,
        "update_below": 0.9,
        "update_above": 0.7,
    },
}


class Between(NamedTuple):
    low: float
    high: float


ALLOWED: dict[str, Between | tuple[Any, ...]] = {
    "method": tuple(METHOD_OPTIONS),
    "arithmetic": ("integer", "float"),
    "frame_rate": Between(0.1, 10_000),
    "feature": ("gradient", "colour", "both"),
    "gradient_step": (4, 8, 16),
    "background_correction": (True, False),
    "size": ("fixed", "adaptive"),
    "kernel": ("full", "gaussian"),
    "weights": ("surround", "candidate"),
    "negative_weights": (True, False),
    "share_floor": Between(0.00001, 0.1),
    "weight_limit": Between(0.5, 8),
    "size_blend": Between(0, 1),
    "model_blend": Between(0, 1),
    "update_below": Between(0, 1),
    "update_above": Between(0, 1),
}
COMMON = "method", "arithmetic", "frame_rate"


class TrackerSettings(Section, frozen=True):
    """An option left at None takes the method's default."""

    method: str = DEFAULT_METHOD
    arithmetic: str = "integer"
    frame_rate: float = 30.0  # of frames that carry no capture time
    feature: str | None = None
    gradient_step: int | None = None
    background_correction: bool | None = None
    size: str | None = None
    kernel: str | None = None
    weights: str | None = None
    negative_weights: bool | None = None
    share_floor: float | None = None
    weight_limit: float | None = None
    size_blend: float | None = None
    model_blend: float | None = None
    update_below: float | None = None
    update_above: float | None = None

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            value = getattr(self, name)
            if name in COMMON or value is not None:
                _check_belongs(name, self.method)
                _check_value(name, value)
        options = self.options
        if options.get("update_above", 0) > options.get("update_below", 1) > 0:
            raise SettingError(
                f"update_above ({options['update_above']}) must not exceed update_below ({options['update_below']})"
            )

    @classmethod
    def from_keywords(cls, method: str, options: Mapping[str, Any]) -> Self:
        _check_value("method", method)
        for name in options.keys() - cls.__struct_fields__:
            _check_belongs(name, method)
        return cls(method, **options)

    @property
    def options(self) -> dict[str, Any]:
        """The frame rate and each of the method's options, with the defaults filled in."""
        defaults = METHOD_OPTIONS[self.method]
        given = {name: value for name in defaults if (value := getattr(self, name)) is not None}
        return {"frame_rate": self.frame_rate, **defaults, **given}


def _check_belongs(name: str, method: str) -> None:
    if name not in COMMON and name not in METHOD_OPTIONS[method]:
        names = ", ".join([*COMMON[1:], *METHOD_OPTIONS[method]])
        raise SettingError(f"the {method} method has no option {name!r}; its options are {names}")


def _check_value(name: str, value: Any) -> None:
    allowed = ALLOWED[name]
    if isinstance(allowed, Between):
        if isinstance(value, bool) or not isinstance(value, Real) or not allowed.low <= float(value) <= allowed.high:
            raise SettingError(f"{name} must be a number from {allowed.low} to {allowed.high}, not {value!r}")
    elif not isinstance(value, type(allowed[0])) or value not in allowed:
        raise SettingError(f"{name} must be one of {', '.join(str(item).lower() for item in allowed)}, not {value!r}")
