"""The far end of a serial cable: a pty behind a fixed path, with its own reading of the wire format."""

import os
import re
import select
import threading
import time
import tty
from typing import NamedTuple

from tools.rigs.system import wait_until

STATES = ["idle", "tracking", "coasting", "lost", "no_signal"]


def crc16(body):
    """Bit by bit, so that it shares nothing with the product's."""
    crc = 0xFFFF
    for byte in body:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x1021 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


def framed(text):
    return b"$%b*%04X\n" % (text.encode(), crc16(text.encode()))


def body_of(line):
    parts = re.fullmatch(rb"\$([^$*]*)\*([0-9A-F]{4})\r\n", line)
    assert parts and len(line) < 64 and int(parts[2], 16) == crc16(parts[1]), line
    return parts[1].decode("ascii")


class SerialTrack(NamedTuple):
    frame: int
    age_ms: int
    id: int
    state: str
    x: int | None
    y: int | None
    w: int | None
    h: int | None
    confidence: int
    arrived_ns: int


class SerialReply(NamedTuple):
    ok: bool
    id: int
    command: str
    text: str


class SerialPeer:
    """`with SerialPeer(tmp_path) as peer`, then `--serial peer.path`. It reads all the while, unless told to stop."""

    def __init__(self, folder):
        self.path = str(folder / "ttyTEST")
        self.lines = []
        """Each raw line, with the time at which it was read."""
        self.reading = True
        self._thread = None

    def plug(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.symlink(os.ttyname(self._slave), self.path)  # noqa: PTH211
        self._plugged = True
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def unplug(self):
        if self._thread:
            os.unlink(self.path)  # noqa: PTH108
            self._plugged = False
            self._thread.join()
            self._thread = None
            os.close(self._master)
            os.close(self._slave)

    def write(self, data):
        while data:
            data = data[os.write(self._master, data) :]

    def bodies(self):
        """Every line so far, each checked for its form, length and CRC."""
        return [body_of(line) for line, _ in self.lines]

    def fields(self, kind):
        return [body.split(",")[1:] for body in self.bodies() if body.startswith(kind + ",")]

    def tracks(self):
        tracks = []
        for line, arrived_ns in self.lines:
            if line.startswith(b"$T,"):
                frame, age, target, state, *rest = (int(n) if n else None for n in body_of(line).split(",")[1:])
                tracks.append(SerialTrack(frame, age, target, STATES[state], *rest, arrived_ns))
        return tracks

    def replies(self):
        """The replies whose text has all arrived."""
        bodies = [body_of(line) for line, _ in self.lines if line[1:2] in b"RM"]
        replies = []
        for position, body in enumerate(bodies):
            if body.startswith("R,"):
                _, ok, target, count, command = body.split(",")
                pieces = bodies[position + 1 : position + 1 + int(count)]
                if len(pieces) == int(count):
                    replies.append(SerialReply(ok == "1", int(target), command, "".join(p[2:] for p in pieces)))
        return replies

    def ask(self, command):
        """Send a command, as text that gets its checksum or as raw bytes, and give its reply."""
        before = len(self.replies())
        self.write(framed(command) if isinstance(command, str) else command)
        return wait_until(lambda: self.replies()[before:])[0]

    def _read(self):
        unfinished = b""
        while self._plugged:
            if not self.reading:
                time.sleep(0.01)
            elif select.select([self._master], [], [], 0.05)[0]:
                *whole, unfinished = (unfinished + os.read(self._master, 65536)).split(b"\n")
                arrived_ns = time.monotonic_ns()
                self.lines.extend([(line + b"\n", arrived_ns) for line in whole])

    def __enter__(self):
        self.plug()
        return self

    def __exit__(self, *_):
        self.unplug()
