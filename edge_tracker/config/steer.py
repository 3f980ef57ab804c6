"""The rig that turns the camera: the `[steer]` table."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

RIGS = "sim, serial, pwm, pca9685, visca://HOST:PORT, visca-sony://HOST or visca:DEVICE"
_RIG = re.compile(
    r"(?P<plain>sim|serial|pwm|pca9685)"
    r"|(?P<scheme>visca|visca-sony)://(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?/?"
    r"|visca:(?!//)(?P<device>.+)",
    re.IGNORECASE,
)
_USUAL_PORTS = {"visca": 1259, "visca-sony": 52381}

Degrees = Annotated[float, Meta(ge=-180, le=180)]
Channel = Annotated[int, Meta(ge=0, le=15)]


class SteerSettings(Section, frozen=True):
    rig: str | None = None
    pan_limits_deg: tuple[Degrees, Degrees] | None = None
    tilt_limits_deg: tuple[Degrees, Degrees] | None = None
    home_deg: tuple[Degrees, Degrees] | None = None
    """Pan and tilt. Unless it is set, home is the middle for servos, and otherwise where the rig started."""
    home_after_s: Annotated[float, Meta(ge=2)] = 10
    speed_deg_s: Annotated[float, Meta(ge=5, le=600)] = 180

    # Servos.
    channels: tuple[Channel, Channel] = (0, 1)
    i2c_bus: Annotated[int, Meta(ge=0)] = 1
    i2c_address: Annotated[int, Meta(ge=0x40, le=0x7F)] = 0x40

    # VISCA cameras.
    baud: Annotated[int, Meta(ge=9600, le=115200)] = 9600
    counts_per_degree: Annotated[float, Meta(gt=0, le=10_000)] = 14.4

    # The simulated rig.
    sim_takes: Literal["positions", "speeds"] = "positions"
    sim_lens_deg: Annotated[float, Meta(ge=5, le=170)] = 66
    sim_delay_ms: Annotated[float, Meta(ge=0, le=1000)] = 80
    sim_backlash_deg: Annotated[float, Meta(ge=0, le=5)] = 0.2

    def __post_init__(self) -> None:
        if self.rig is not None and (not _RIG.fullmatch(self.rig) or not 0 < self.address[1] < 65536):
            raise SettingError(f"rig must be {RIGS}, not {self.rig[:80]!r}")
        reach = 90 if self.has_servos else 180
        for axis, (name, (low, high)) in enumerate(zip(("pan", "tilt"), self.limits_deg, strict=True)):
            if not -reach <= low <= high <= reach:
                raise SettingError(f"{name}_limits_deg must be the lower limit and then the upper, within ±{reach}")
            if self.home_deg and not low <= self.home_deg[axis] <= high:
                raise SettingError(f"home_deg must lie within the limits, which for {name} are {low:g} to {high:g}")
        if self.channels[0] == self.channels[1]:
            raise SettingError("channels must name two different channels, for pan and for tilt")

    @property
    def kind(self) -> str | None:
        """The rig's first word."""
        return self.rig and self.rig.partition(":")[0].lower()

    @property
    def has_servos(self) -> bool:
        return self.kind in ("serial", "pwm", "pca9685")

    @property
    def device(self) -> str | None:
        """The serial port of a VISCA camera that is on one."""
        match = _RIG.fullmatch(self.rig or "")
        return match and match["device"]

    @property
    def address(self) -> tuple[str, int]:
        """The host and port of a VISCA camera on the network."""
        match = _RIG.fullmatch(self.rig or "")
        assert match
        return (match["host"] or "").strip("[]"), int(match["port"] or _USUAL_PORTS.get(str(self.kind), 1))

    @property
    def limits_deg(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """A servo may strain against its bracket, so its default range is narrow. Other rigs have end stops."""
        pan, tilt = ((-45, 45), (-45, 45)) if self.has_servos else ((-170, 170), (-30, 90))
        return self.pan_limits_deg or pan, self.tilt_limits_deg or tilt
