"""Cut oversized packets short as they arrive, because paho would gather a message of up to 256 MB in memory.

The beginning of a message holds its topic and its id, which is enough to acknowledge it and to refuse it.
"""

import socket
from collections.abc import Callable

KEPT_BYTES = 16383
_KEPT_LENGTH = b"\xff\x7f"
"""`KEPT_BYTES` as MQTT writes a length: seven bits in each byte, with the top bit set in all but the last."""
_LONGEST_HEADER = 5


class PacketLimit:
    def __init__(self, receive: Callable[[int], bytes]) -> None:
        self._receive = receive
        self._partial_header = self._header = b""
        self._to_pass = self._to_skip = 0

    def recv(self, size: int) -> bytes:
        """Behave as a non-blocking socket does."""
        while not (self._header or self._to_pass):
            if not (data := self._receive(min(self._to_skip, KEPT_BYTES) or 1)):
                return b""
            if self._to_skip:
                self._to_skip -= len(data)
                raise BlockingIOError  # The caller holds a lock, so a long packet is skipped in many short calls.
            self._extend_header(data)
        if self._header:
            data, self._header = self._header[:size], self._header[size:]
        else:
            data = self._receive(min(size, self._to_pass))
            self._to_pass -= len(data)
        return data

    def _extend_header(self, byte: bytes) -> None:
        header = self._partial_header = self._partial_header + byte
        if len(header) > 1 and (header[-1] < 128 or len(header) == _LONGEST_HEADER):
            length = sum((digit & 127) << 7 * place for place, digit in enumerate(header[1:]))
            self._to_pass, self._to_skip = min(length, KEPT_BYTES), max(0, length - KEPT_BYTES)
            self._header, self._partial_header = header[:1] + _KEPT_LENGTH if self._to_skip else header, b""


def limit_packets(connection: socket.socket) -> None:
    """Call this before anything is read. A socket takes no new attributes, so it is given a subclass instead."""
    kind = type(connection)
    limit = PacketLimit(connection.recv)
    connection.__class__ = type(kind.__name__, (kind,), {"__slots__": (), "recv": limit.recv})
