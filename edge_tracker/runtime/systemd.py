"""Tell systemd that the service is ready, alive or stopping, by the protocol of sd_notify(3)."""

import os
import socket
import time
from contextlib import suppress

COMPILE_ALLOWANCE_S = 900


class Notifier:
    """It does nothing unless systemd has named a socket."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        watchdog_us = os.environ.get("WATCHDOG_USEC", "")
        self._interval_s = min(1.0, int(watchdog_us) / 4e6) if watchdog_us.isdecimal() else 1.0
        self._due = 0.0

    def starting(self) -> None:
        self._send(f"EXTEND_TIMEOUT_USEC={COMPILE_ALLOWANCE_S * 1_000_000}")

    def ready(self) -> None:
        self._send("READY=1")

    def alive(self) -> None:
        """The loop itself calls this, so that the notices stop when the loop hangs."""
        if self._address and (now := time.monotonic()) >= self._due:
            self._due = now + self._interval_s
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, notice: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
                connection.setblocking(False)
                connection.sendto(notice.encode(), self._address)
