"""Fixes a Pi camera's exposure and white balance, so that a target keeps its colours."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from edge_tracker.config.source import SourceSettings

log = logging.getLogger(__name__)

SETTLING_NS = 1_500_000_000

_SETTINGS = {"ExposureTime": "exposure_us", "AnalogueGain": "analogue_gain", "ColourGains": "colour_gains"}


class Exposure:
    """Outlives a reopening, so that the picture comes back as it was."""

    def __init__(self, settings: SourceSettings) -> None:
        given = {control: getattr(settings, name) for control, name in _SETTINGS.items()}
        self._fixed = {control: value for control, value in given.items() if value is not None}
        self._is_settling = settings.lock_exposure
        self._first_stamp_ns: int | None = None
        self._offered: Collection[str] = ()

    def starting_controls(self, offered: Collection[str]) -> dict[str, Any]:
        self._offered, self._first_stamp_ns = offered, None
        for control in self._fixed.keys() - set(offered):
            log.warning("this camera has no %s control, so source.%s is ignored", control, _SETTINGS[control])
            del self._fixed[control]
        return self._controls()

    def controls_after(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """Empty, but for the one frame at which the automatic values have settled."""
        if not self._is_settling:
            return {}
        if self._first_stamp_ns is None:
            self._first_stamp_ns = metadata["SensorTimestamp"]
        if metadata["SensorTimestamp"] - self._first_stamp_ns < SETTLING_NS:
            return {}
        self._is_settling = False
        settled = {name: metadata[name] for name in _SETTINGS if name in metadata and name in self._offered}
        self._fixed = settled | self._fixed
        if self._fixed:
            log.info("exposure locked: %s", ", ".join(f"{_SETTINGS[name]} = {v}" for name, v in self._fixed.items()))
        else:
            log.warning("this camera has no exposure controls, so source.lock_exposure is ignored")
        return self._controls()

    def _controls(self) -> dict[str, Any]:
        fixes_colour = "ColourGains" in self._fixed and "AwbEnable" in self._offered
        return self._fixed | ({"AwbEnable": False} if fixes_colour else {})
