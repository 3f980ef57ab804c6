"""The three ways in which VISCA messages travel: a serial line, plain UDP, and UDP with Sony's header."""

import os
import socket
import struct
import termios
from contextlib import suppress

import serial

from edge_tracker.config.serial import SerialSettings
from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.serial.port import explain_fault, open_port

END = b"\xff"
LONGEST_MESSAGE = 16
SONY_HEADER = struct.Struct(">HHI")  # It holds the kind, the message's length and a sequence number.
COMMAND, INQUIRY, REPLY, CONTROL = 0x0100, 0x0110, 0x0111, 0x0200


class Wire:
    """It never blocks once it is open."""

    def __init__(self, settings: SteerSettings) -> None:
        self._is_sony = settings.kind == "visca-sony"
        self._port = _open_serial(settings) if settings.device else _open_socket(*settings.address, self._is_sony)
        self.descriptor = self._port.fileno()
        self._sequence = 0
        self._unfinished = b""

    def reset(self) -> None:
        if self._is_sony:
            os.write(self.descriptor, SONY_HEADER.pack(CONTROL, 1, 0) + b"\x01")
            self._sequence = 0

    def packed(self, message: bytes, messages_later: int = 0) -> bytes:
        """As it would be sent next, or after that many others."""
        if not self._is_sony:
            return message
        kind = INQUIRY if message[1] == 0x09 else COMMAND
        return SONY_HEADER.pack(kind, len(message), (self._sequence + 1 + messages_later) % 2**32) + message

    def send(self, message: bytes) -> None:
        os.write(self.descriptor, self.packed(message))
        self._sequence += 1

    def receive(self) -> list[bytes]:
        """The messages that have come, without their last byte."""
        with suppress(BlockingIOError):
            for _ in range(64):
                if not (data := os.read(self.descriptor, 256)):
                    break
                if self._is_sony:
                    data = data[SONY_HEADER.size :] if int.from_bytes(data[:2]) == REPLY else b""
                self._unfinished += data
        *messages, rest = self._unfinished.split(END)
        self._unfinished = rest[-LONGEST_MESSAGE:]
        return messages

    def close(self) -> None:
        self._port.close()


def _open_serial(settings: SteerSettings) -> serial.Serial:
    line = SerialSettings(settings.device, settings.baud)
    try:
        return open_port(line)
    except (OSError, ValueError, termios.error) as fault:
        raise LinkError(explain_fault(line, fault)) from None


def _open_socket(host: str, port: int, is_sony: bool) -> socket.socket:
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
    except (socket.gaierror, UnicodeError):
        raise LinkError(f"the camera's name, {host}, is not known on this network") from None
    with socket.socket(family, kind) as probe:
        probe.connect(address)
        own_host = probe.getsockname()[0]
    with socket.socket(family, kind) as connection:
        # Some Sony cameras answer to their own port's number, whichever port the message came from.
        if is_sony and own_host != address[0]:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            connection.bind((own_host, port))
        connection.connect(address)
        connection.setblocking(False)
        return connection.dup()
