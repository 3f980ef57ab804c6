"""A topic prefix and a client id that no other unit has, and that stay the same across restarts."""

import contextlib
import fcntl
import hashlib
import itertools
import socket
from pathlib import Path
from typing import IO

from edge_tracker.config.folders import state_folder

# Cloned SD cards share a machine id, but not the board's serial number.
MACHINE_FILES = (Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id"))


class Identity:
    """A unit is a machine and a state folder. Processes that share both, and a prefix, are numbered."""

    def __init__(self, named_prefix: str | None) -> None:
        unit = digest(f"{_machine()} {state_folder().resolve()}")[:8]
        self._claim: IO[bytes] | None = None
        number = self._claim_number(digest(named_prefix or "")[:8])
        self.prefix = named_prefix or f"edge-tracker/{unit}" + (f"-{number}" if number > 1 else "")
        # Every broker must accept 23 letters and digits.
        self.client_id = "edgetracker" + digest(f"{unit} {number} {self.prefix}")[:12]

    def release(self) -> None:
        if self._claim:
            self._claim.close()

    def _claim_number(self, key: str) -> int:
        with contextlib.suppress(OSError):  # With no folder to write to, assume that this process is alone.
            state_folder().mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                self._claim = (state_folder() / f"mqtt-{key}-{number}.lock").open("ab")
                try:
                    fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    self._claim.close()
                else:
                    return number
        return 1


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _machine() -> str:
    facts = b""
    for path in MACHINE_FILES:
        with contextlib.suppress(OSError):
            facts += path.read_bytes().strip()
    return facts.hex() or socket.gethostname()
