"""A PTZ camera that speaks VISCA. It takes speeds, and most can say where they point."""

import select
import time

from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import LinkError
from edge_tracker.steering.calibration import Pair
from edge_tracker.steering.drivers.dead_man import DeadMan
from edge_tracker.steering.drivers.driver import Driver
from edge_tracker.steering.drivers.visca_wire import Wire

ASK_SPEEDS, ASK_POSITION = bytes.fromhex("81 09 06 11 FF"), bytes.fromhex("81 09 06 12 FF")
ANSWER, ACCEPTED, DONE = b"\x90\x50", 0x40, 0x50
USUAL_SPEED_STEPS = 0x18, 0x14
ASK_EVERY_S = 0.1
SILENCE_S = 0.6
STOPS_TO_CONFIRM = 3
"""A reply does not say which command it answers, so one is not enough to show that a stop arrived."""
INQUIRIES_IN_A_SECOND = 10


def drive_message(pan: int, tilt: int) -> bytes:
    """Positive steps turn right and up. Even an axis that stops needs a valid speed."""
    ways = 2 if pan > 0 else 1 if pan else 3, 1 if tilt > 0 else 2 if tilt else 3
    return bytes([0x81, 0x01, 0x06, 0x01, abs(pan) or 1, abs(tilt) or 1, *ways, 0xFF])


STOP = drive_message(0, 0)


class ViscaDriver(Driver):
    speed_steps = USUAL_SPEED_STEPS

    def __init__(self, settings: SteerSettings) -> None:
        self._settings = settings
        self._wire: Wire | None = None
        self._dead_man: DeadMan | None = None
        self._position: Pair | None = None
        self._heard_at = self._asked_at = self._waiting_since = 0.0
        self._stops_owed = 0
        self._stopping = True

    def open(self) -> Pair | None:
        self._wire, self._position, self._heard_at = Wire(self._settings), None, 0.0
        try:
            self._wire.reset()
            # The camera may still be turning from before a fault.
            for message in STOP, ASK_SPEEDS, ASK_POSITION:
                self._ask(self._wire, message)
        except OSError:
            raise self._silent() from None
        if not self._heard_at:
            raise self._silent()
        self._dead_man = DeadMan(self._wire.descriptor)
        return self._position

    def move(self, order: Pair) -> None:
        assert self._wire and self._dead_man
        self._dead_man.arm(self._wire.packed(STOP, INQUIRIES_IN_A_SECOND))
        self._stops_owed, self._stopping = STOPS_TO_CONFIRM, False
        self._wire.send(drive_message(int(order[0]), int(order[1])))

    def stop(self) -> None:
        """Once the camera has stopped it gets no more commands, so its remote control works."""
        if self._wire and self._stops_owed:
            self._stopping = True
            self._wire.send(STOP)

    def poll(self) -> Pair | None:
        assert self._wire and self._dead_man
        try:
            if self._listen(self._wire) and self._stopping and self._stops_owed:
                self._stops_owed -= 1
                self._dead_man.arm(b"")
            now = time.monotonic()
            # Silence counts from the first question with no answer, so that a stall on this side is no fault.
            silent_s = now - self._waiting_since if self._heard_at < self._waiting_since else 0
            if now - self._asked_at >= ASK_EVERY_S:
                self._waiting_since = self._waiting_since if silent_s else now
                self._asked_at = now
                self._wire.send(ASK_POSITION if self._position else ASK_SPEEDS)
                if silent_s > SILENCE_S / 2:  # A camera may ignore inquiries, and yet answer commands.
                    self._wire.send(STOP)
        except OSError:
            raise self._silent() from None
        if silent_s > SILENCE_S:
            raise self._silent()
        return self._position

    def close(self) -> None:
        """If the camera has not confirmed its stop, the dead man's switch repeats it."""
        for part in self._dead_man, self._wire:
            if part:
                part.close()
        self._dead_man = self._wire = None

    def _ask(self, wire: Wire, message: bytes) -> None:
        """Send it, and take replies until they pause."""
        wire.send(message)
        wait_s, deadline = SILENCE_S / 2, time.monotonic() + SILENCE_S
        while select.select([wire.descriptor], [], [], wait_s)[0] and time.monotonic() < deadline:
            heard_at = self._heard_at
            self._listen(wire)
            wait_s = wait_s if heard_at == self._heard_at else 0.03

    def _listen(self, wire: Wire) -> bool:
        """Whether a command was accepted."""
        accepted = False
        for reply in wire.receive():
            if len(reply) < 2 or reply[0] != ANSWER[0]:
                continue
            self._heard_at, content = time.monotonic(), reply[2:]
            if not content:
                accepted |= reply[1] & 0xF0 in (ACCEPTED, DONE)
            elif reply.startswith(ANSWER) and len(content) == 2 and all(0 < step < 0x80 for step in content):
                self.speed_steps = content[0], content[1]
            elif reply.startswith(ANSWER) and len(content) in (8, 9) and max(content) < 0x10:
                counts = self._settings.counts_per_degree
                self._position = _signed(content[:-4]) / counts, _signed(content[-4:]) / counts
        return accepted

    def _silent(self) -> LinkError:
        return LinkError("the camera does not answer; check its power, its address and that VISCA is turned on in it")


def _signed(nibbles: bytes) -> int:
    """Each byte holds four bits of a two's complement number, the highest first."""
    value = int(nibbles.hex()[1::2], 16)
    return value - (1 << 4 * len(nibbles)) if nibbles[0] >= 8 else value
