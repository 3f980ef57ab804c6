"""Strict stand-ins for the kernel's PWM files, and for a PCA9685 on the I²C bus."""

import errno
import os
import time
from pathlib import Path

import smbus2

from edge_tracker.steering.drivers import pwm

PI_4, PI_5, PI_5_FAN = "fe20c000.pwm", "1f00098000.pwm", "1f0009c000.pwm"


def degrees_of(pulses_us):
    return None if None in pulses_us else tuple((pulse - 1500) * 0.09 for pulse in pulses_us)


class FakeSysfs:
    """It refuses what the kernel refuses, and grants a new channel's files only after a moment, as udev does."""

    def __init__(self, folder, monkeypatch, devices=(PI_5_FAN, PI_5)):
        self.root, self.unplugged, self._granted_at = folder / "pwm", False, {}
        self._write, self._read, access = Path.write_text, Path.read_text, os.access
        for number, device in enumerate(devices):
            self.chip = self.root / f"pwmchip{2 * number}"
            self.chip.mkdir(parents=True)
            (folder / device).mkdir()
            (self.chip / "device").symlink_to(folder / device)
            (self.chip / "npwm").write_text("2\n" if device == PI_4 else "4\n")
        monkeypatch.setattr(pwm, "SYSFS", self.root)
        monkeypatch.setattr(Path, "write_text", lambda *given, **options: self._store(*given, **options))
        monkeypatch.setattr(Path, "read_text", lambda *given, **options: self._load(*given, **options))
        monkeypatch.setattr(
            os, "access", lambda path, *rest, **more: self._grants(path) and access(path, *rest, **more)
        )

    def angles(self):
        states = [self._state(self.chip / f"pwm{number}") for number in range(2)]
        assert all(state["period"] == 20_000_000 for state in states if state.get("enable"))
        return degrees_of([state["duty_cycle"] / 1000 if state.get("enable") else None for state in states])

    def _state(self, channel):
        return {file.name: int(self._read(file)) for file in channel.glob("[!.]*")}

    def _grants(self, path):
        return time.monotonic() >= self._granted_at.get(Path(path).parent, 0)

    def _load(self, path, *rest, **options):
        if self.unplugged and self.root in path.parents:
            raise OSError(errno.ENODEV, "No such device")
        return self._read(path, *rest, **options)

    def _store(self, path, text, *rest, **options):
        if self.root not in path.parents:
            return self._write(path, text, *rest, **options)
        assert self.chip in path.parents, "that chip drives the fan"
        if self.unplugged or not self._grants(path):
            raise OSError(errno.ENODEV if self.unplugged else errno.EACCES, "Refused")
        if path.name == "export":
            channel = self.chip / f"pwm{int(text)}"
            channel.mkdir()
            self._granted_at[channel] = time.monotonic() + 0.05
            return [self._write(channel / name, "0\n") for name in ("period", "duty_cycle", "enable")]
        state = self._state(path.parent) | {path.name: int(text)}
        if len(state) != 3 or not state["period"] or not 0 <= state["duty_cycle"] <= state["period"]:
            raise OSError(errno.EINVAL, "Invalid argument")
        self._write(path.with_name(".new"), f"{text}\n")
        return path.with_name(".new").replace(path)


class FakePca9685:
    """The chip's registers at 0x40 on bus 1, behind smbus2's own class."""

    def __init__(self, monkeypatch):
        self.unplugged, self._woken_at = False, 0.0
        self.reset()
        chip = self

        class Bus(smbus2.SMBus):
            is_open = False

            def open(self, bus):
                if bus != "/dev/i2c-1":
                    raise FileNotFoundError(bus)
                self.is_open = True

            def close(self):
                self.is_open = False

            def read_byte_data(self, i2c_addr, register):
                return self.read_i2c_block_data(i2c_addr, register, 1)[0]

            def write_byte_data(self, i2c_addr, register, value):
                self.write_i2c_block_data(i2c_addr, register, [value])

            def read_i2c_block_data(self, i2c_addr, register, length):
                return [chip.registers[place] for place in chip.places(self, i2c_addr, register, length)]

            def write_i2c_block_data(self, i2c_addr, register, data):
                chip.write(dict(zip(chip.places(self, i2c_addr, register, len(data)), bytes(data), strict=True)))

        monkeypatch.setattr(smbus2, "SMBus", Bus)

    def reset(self):
        """As at power-on: asleep, at 200 Hz, with every channel off."""
        registers = bytearray(256)
        registers[0], registers[0xFE], registers[9:70:4] = 0x11, 0x1E, [0x10] * 16
        self.registers = registers

    def places(self, bus, address, register, count):
        assert bus.is_open
        if self.unplugged or address != 0x40:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        return [register + step * bool(self.registers[0] & 0x20) for step in range(count)]

    def write(self, values):
        asleep, registers = self.registers[0] & 0x10, self.registers.copy()
        for register, value in values.items():
            assert asleep or register < 6 or time.monotonic() - self._woken_at >= 0.0005
            if register != 0xFE or asleep:
                registers[register] = value
        if asleep and not registers[0] & 0x10:
            self._woken_at = time.monotonic()
        self.registers = registers

    def angles(self):
        registers = self.registers
        on_and_off = [int.from_bytes(registers[place : place + 2], "little") for place in range(6, 14, 2)]
        if registers[0] & 0x10 or max(on_and_off) >= 0x1000:
            return None
        tick_us = (registers[0xFE] + 1) / 25
        assert 19_500 < 4096 * tick_us < 20_500
        return degrees_of([(on_and_off[place + 1] - on_and_off[place]) * tick_us for place in (0, 2)])
