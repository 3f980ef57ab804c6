"""Chooses a Pi camera's sensor mode, and works out what it then sees."""

import logging
from collections.abc import Sequence
from typing import Any

from edge_tracker.config.source import DEFAULT_FRAME_RATE, SourceSettings
from edge_tracker.sources.mounting import both_angles, narrowed

log = logging.getLogger(__name__)

Mode = dict[str, Any]
"""One of picamera2's `sensor_modes`. `crop_limits` is the x, y, width and height that it reads of the sensor."""

DEFAULT_SIZE = (640, 480)
# Binned modes lose a few columns at the edges.
_FULL_VIEW_SHARE = 0.95

# Across and down, for Raspberry Pi's own modules that have a fixed lens.
_LENSES_DEG = {
    "ov5647": (53.5, 41.4),
    "imx219": (62.2, 48.8),
    "imx500": (66.0, 52.3),
    "imx708": (66.0, 41.0),
    "imx708_wide": (102.0, 67.0),
}


def choose_mode(modes: Sequence[Mode], settings: SourceSettings) -> Mode:
    """Left alone, libcamera would answer a small picture with a cropped mode."""
    frame_rate = settings.frame_rate or DEFAULT_FRAME_RATE
    width, height = settings.size or (0, 0)
    whole = max(map(_view_area, modes))
    full = [mode for mode in modes if _view_area(mode) >= _FULL_VIEW_SHARE * whole]

    def rank(mode: Mode) -> tuple[float, ...]:
        is_large_enough = mode["size"][0] >= width and mode["size"][1] >= height
        view = whole if mode in full else _view_area(mode)
        return min(mode["fps"], frame_rate), is_large_enough, view, -mode["size"][0], mode["bit_depth"]

    chosen = max(full if settings.full_view else modes, key=rank)
    if chosen["fps"] < 0.99 * frame_rate:
        fastest = max(mode["fps"] for mode in modes)
        advice = f"; `full_view = false` allows {fastest:g}" if fastest > chosen["fps"] else ""
        log.warning("the camera gives %g frames a second, not %g%s", chosen["fps"], frame_rate, advice)
    return chosen


def size_in_shape_of(mode: Mode) -> tuple[int, int]:
    """Any other shape would cut off two sides of the view."""
    width = DEFAULT_SIZE[0]
    return width, 2 * round(width * mode["size"][1] / mode["size"][0] / 2)


def whole_sensor(modes: Sequence[Mode]) -> tuple[int, int]:
    _, _, width, height = max(modes, key=_view_area)["crop_limits"]
    return width, height


def field_of_view(
    settings: SourceSettings, model: str, sensor: tuple[int, int], crop: tuple[int, int]
) -> tuple[float, float] | None:
    """The lens's angles are over the whole sensor; the picture shows the crop."""
    lens = settings.field_of_view_deg or _LENSES_DEG.get(model.removesuffix("_noir"))
    if lens is None:
        return None
    across, down = both_angles(lens, *sensor)
    return narrowed(across, crop[0] / sensor[0]), narrowed(down, crop[1] / sensor[1])


def _view_area(mode: Mode) -> int:
    return mode["crop_limits"][2] * mode["crop_limits"][3]
