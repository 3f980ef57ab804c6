"""Two servos on the Pi's own hardware PWM, through the kernel's sysfs files."""

import os
import time
from pathlib import Path

from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import LinkError
from edge_tracker.steering.calibration import Pair
from edge_tracker.steering.drivers.driver import SERVO_HERTZ, Driver, pulse_us, servo_degrees

SYSFS = Path("/sys/class/pwm")
HEADER_CHIPS = "1f00098000.pwm", "20c000.pwm"
"""How the device's name ends on a Pi 5, and on earlier boards. Chip numbers move, and the Pi 5's fan has a chip too."""
PERIOD_NS = 1_000_000_000 // SERVO_HERTZ
UDEV_WAIT_S = 1.0


class PwmDriver(Driver):
    def __init__(self, settings: SteerSettings) -> None:
        self._numbers = settings.channels
        self._channels: list[Path] = []
        self._pulsing = False

    def open(self) -> Pair | None:
        chips = [chip for chip in SYSFS.glob("pwmchip*") if (chip / "device").resolve().name.endswith(HEADER_CHIPS)]
        if not chips:
            raise LinkError(
                "hardware PWM is off; append boot/pwm.txt, which `edge-tracker firmware` writes out, "
                "to /boot/firmware/config.txt, and reboot"
            )
        try:
            self._channels = [_exported(chips[0], number) for number in self._numbers]
        except PermissionError:
            raise LinkError(f"this user may not use {chips[0]}; add the user to the gpio group") from None
        running = [_read(one / "enable") and _read(one / "period") == PERIOD_NS for one in self._channels]
        self._pulsing = all(running)
        return servo_degrees(*(_read(one / "duty_cycle") / 1000 for one in self._channels)) if self._pulsing else None

    def move(self, order: Pair) -> None:
        for channel, degrees in zip(self._channels, order, strict=True):
            duty_ns = round(pulse_us(degrees) * 1000)
            if self._pulsing:
                (channel / "duty_cycle").write_text(str(duty_ns))
                continue
            # The kernel refuses a period shorter than the duty cycle, and any write while the period is 0.
            first = [("duty_cycle", 0)] if _read(channel / "duty_cycle") > PERIOD_NS else []
            for name, value in (*first, ("period", PERIOD_NS), ("duty_cycle", duty_ns), ("enable", 1)):
                (channel / name).write_text(str(value))
        self._pulsing = True

    def poll(self) -> None:
        if not all([_read(channel / "enable") for channel in self._channels]) and self._pulsing:  # noqa: C419
            raise LinkError("another program turned the PWM off")

    def close(self) -> None:
        self._channels = []


def _exported(chip: Path, number: int) -> Path:
    if number >= (count := _read(chip / "npwm")):
        raise LinkError(f"there is no PWM channel {number}; set steer.channels to numbers below {count}")
    channel = chip / f"pwm{number}"
    if not channel.exists():
        (chip / "export").write_text(str(number))
    # udev gives the new files to the gpio group a moment after they appear.
    deadline = time.monotonic() + UDEV_WAIT_S
    while not all(os.access(channel / name, os.W_OK) for name in ("period", "duty_cycle", "enable")):
        if time.monotonic() > deadline:
            raise PermissionError
        time.sleep(0.02)
    return channel


def _read(path: Path) -> int:
    return int(path.read_text())
