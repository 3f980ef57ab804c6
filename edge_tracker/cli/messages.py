"""Messages on standard error. A thread writes them, so that a stalled terminal or journal stalls nothing else."""

import logging
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edge_tracker.config.secrets import hide_passwords

MOST_WAITING = 1000
FLUSH_S = 0.25
_ERASE_LINE = "\r\x1b[K"


class _BackgroundHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(MOST_WAITING)
        self._thread = threading.Thread(target=self._write_lines, name="messages", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        label = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        self._offer(f"{label}{hide_passwords(self.format(record))}\n")

    def finish(self) -> None:
        self._offer(None)
        self._thread.join(FLUSH_S)

    def _offer(self, line: str | None) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def _write_lines(self) -> None:
        # On a terminal a progress bar may hold the line; it draws itself again below the message.
        start = _ERASE_LINE if os.isatty(2) else ""
        for line in iter(self._lines.get, None):
            # This avoids sys.stderr, since Python cannot exit while a blocked thread holds that stream's lock.
            with suppress(OSError):
                os.write(2, (start + line).encode(sys.getfilesystemencoding(), "backslashreplace"))


@contextmanager
def show_messages() -> Iterator[None]:
    """Show the package's messages, and warnings from its libraries, with no password in them."""
    handler = _BackgroundHandler()
    logging.getLogger("edge_tracker").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
        handler.finish()
