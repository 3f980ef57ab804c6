"""Two servos on a PCA9685 board, over I²C."""

import struct
import time

import smbus2

from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import LinkError
from edge_tracker.steering.calibration import Pair
from edge_tracker.steering.drivers.driver import SERVO_HERTZ, Driver, pulse_us, servo_degrees

MODE1, FIRST_CHANNEL, PRESCALE = 0x00, 0x06, 0xFE
SLEEP, AUTO_INCREMENT = 0x10, 0x20
CLOCK_HZ = 25_000_000
DIVIDER = round(CLOCK_HZ / 4096 / SERVO_HERTZ)
TICK_US = DIVIDER * 1e6 / CLOCK_HZ
WAKING_S = 0.0005
ON_AND_OFF = struct.Struct("<HH")


class Pca9685Driver(Driver):
    def __init__(self, settings: SteerSettings) -> None:
        self._device, self._address = f"/dev/i2c-{settings.i2c_bus}", settings.i2c_address
        self._registers = [FIRST_CHANNEL + 4 * channel for channel in settings.channels]
        self._bus = smbus2.SMBus()
        self._awake = False

    def open(self) -> Pair | None:
        try:
            self._bus.open(self._device)
        except FileNotFoundError:
            raise LinkError(f"{self._device} is off; turn it on with `sudo raspi-config nonint do_i2c 0`") from None
        except PermissionError:
            raise LinkError(f"this user may not open {self._device}; add the user to the i2c group") from None
        self._awake = self._is_set_up()
        if not self._awake:
            return None
        blocks = (bytes(self._bus.read_i2c_block_data(self._address, register, 4)) for register in self._registers)
        return servo_degrees(*((off - on) * TICK_US for on, off in map(ON_AND_OFF.unpack, blocks)))

    def move(self, order: Pair) -> None:
        if not self._awake:
            # The chip takes a prescale only while it sleeps.
            for register, value in (MODE1, SLEEP), (PRESCALE, DIVIDER - 1), (MODE1, AUTO_INCREMENT):
                self._bus.write_byte_data(self._address, register, value)
            time.sleep(WAKING_S)
            self._awake = True
        for register, degrees in zip(self._registers, order, strict=True):
            block = ON_AND_OFF.pack(0, round(pulse_us(degrees) / TICK_US))
            self._bus.write_i2c_block_data(self._address, register, list(block))

    def poll(self) -> None:
        if not self._is_set_up() and self._awake:
            raise LinkError("the PCA9685 was reset; give the servos a power supply of their own")

    def close(self) -> None:
        self._bus.close()

    def _is_set_up(self) -> bool:
        try:
            mode, prescale = (self._bus.read_byte_data(self._address, register) for register in (MODE1, PRESCALE))
        except OSError:
            raise LinkError(f"no PCA9685 answers at {self._address:#x} on {self._device}; check its wires") from None
        return mode & (SLEEP | AUTO_INCREMENT) == AUTO_INCREMENT and prescale == DIVIDER - 1
