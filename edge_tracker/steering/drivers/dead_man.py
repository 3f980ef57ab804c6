"""A dead man's switch: a small process that stops a rig when the tracker cannot.

A camera that takes speeds turns until it is told to stop. No thread can tell it once the tracker has been killed,
suspended or has crashed, so another process does. This file is that process's program too, and imports little.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

PATIENCE_S = 0.24
REPEATS = 3


class DeadMan:
    def __init__(self, descriptor: int) -> None:
        """It returns once the process is ready. `descriptor` leads to the rig."""
        # In a session of its own, it gets none of the terminal's signals, such as that of Ctrl-Z.
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, str(descriptor)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[descriptor],
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._pipe = self._process.stdin
        with self._process.stdout as ready:
            ready.read(1)

    def arm(self, stop: bytes) -> None:
        """`stop` goes to the rig unless this is called again in time. Empty bytes disarm it."""
        self._pipe.write(stop.hex().encode() + b"\n")

    def close(self) -> None:
        self._pipe.close()
        self._process.wait()


def _watch(descriptor: int) -> None:
    # systemd signals every process of a service at once. This one ends when its pipe does.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_IGN)
    os.write(1, b"!")
    stop, ended = b"", False
    while not ended:
        if select.select([0], [], [], PATIENCE_S if stop else None)[0]:
            if lines := os.read(0, 1 << 16).splitlines():
                stop = bytes.fromhex(lines[-1].decode())
                continue
            ended = True
        for _ in range(REPEATS if stop else 0):
            with suppress(OSError):
                os.write(descriptor, stop)
            time.sleep(0.02)
        stop = b""


if __name__ == "__main__":
    _watch(int(sys.argv[1]))
