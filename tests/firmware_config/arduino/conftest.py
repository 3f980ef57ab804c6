"""Debian's AVR toolchain and Arduino core, and a simulated Uno to run what they build."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT, missing, require_tool

HERE = Path(__file__).parent
SKETCH_FOLDER = ROOT / "firmware_config/arduino/pan_tilt"
RELEASED_SKETCH = ROOT / "tests/stored/0.1.0/pan_tilt/pan_tilt.ino"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE_FILES = "main.cpp HardwareSerial.cpp HardwareSerial0.cpp Print.cpp abi.cpp wiring.c wiring_digital.c hooks.c"
UNO = [
    *("-mmcu=atmega328p", "-DF_CPU=16000000L", "-DARDUINO=10807", "-Os", "-ffunction-sections", "-fdata-sections"),
    *("-I", ARDUINO / "cores/arduino", "-I", ARDUINO / "variants/standard"),
]
CPP = ["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]
STRICT = ["-Wall", "-Wextra", "-Werror", "-I", SKETCH_FOLDER]


def build(compiler, *arguments, folder):
    result = subprocess.run([require_tool(compiler), *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


class Look(NamedTuple):
    pan_us: float
    tilt_us: float
    led: bool
    sent: bytes


class Board:
    def __init__(self, process):
        self._process = process
        self.wait(100)

    def send(self, data):
        print("send", data.hex(), file=self._process.stdin)

    def wait(self, milliseconds):
        print("wait", milliseconds, file=self._process.stdin)

    def button(self, down):
        print("button", int(down), file=self._process.stdin)

    def look(self):
        print("look", file=self._process.stdin, flush=True)
        _, pan, tilt, led, sent = next(line for line in self._process.stdout if line.startswith("look")).split()
        return Look(float(pan), float(tilt), led == "1", bytes.fromhex(sent[1:]))


@pytest.fixture(scope="session")
def avr_build(tmp_path_factory):
    if not ARDUINO.is_dir() or not Path("/usr/include/simavr").is_dir():
        missing("arduino-core-avr or libsimavr-dev is not installed: run `make test-tools`")
    folder = tmp_path_factory.mktemp("avr")
    for name in CORE_FILES.split():
        language = CPP if name.endswith(".cpp") else []
        build("avr-gcc", *UNO, *language, "-c", ARDUINO / "cores/arduino" / name, folder=folder)
    core = list(folder.glob("*.o"))
    sources = {"pan_tilt": SKETCH_FOLDER / "pan_tilt.ino", "released": RELEASED_SKETCH, "repeater": HERE / "repeater.c"}
    for name, source in sources.items():
        sketch = ["-include", "Arduino.h", "-x", "c++", source, "-x", "none"]
        build("avr-gcc", *UNO, *CPP, *STRICT, *sketch, *core, "-Wl,--gc-sections", "-o", name, folder=folder)
    build("gcc", "-O1", "-I/usr/include/simavr", HERE / "board.c", "-lsimavr", "-o", "board", folder=folder)
    return folder


@pytest.fixture
def board(avr_build, request):
    """Runs the pan/tilt sketch, unless the test names other firmware."""
    command = [avr_build / "board", avr_build / getattr(request, "param", "pan_tilt")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Board(process)


@pytest.fixture(scope="session")
def understood(tmp_path_factory):
    """The lines that the header makes of some bytes, compiled as C99 with memory checks."""
    folder = tmp_path_factory.mktemp("host")
    checks = ["-std=c99", "-pedantic", "-Wconversion", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    build("gcc", *checks, *STRICT, HERE / "repeater.c", "-o", "repeater", folder=folder)

    def run(data):
        return subprocess.run([folder / "repeater"], input=data, capture_output=True, check=True).stdout.splitlines()

    return run
