"""The log: the records, as CSV or JSON lines. The loop only queues them; a thread formats and writes them."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edge_tracker.config.log import STANDARD_OUTPUT, LogSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service, Step
from edge_tracker.links.log_files import FEWEST_FILES, LogFiles, LogStream
from edge_tracker.links.log_format import CsvLines, JsonLines, LineFormat
from edge_tracker.storage.files import is_disk_full
from edge_tracker.track import Record

CAMERA_ROTATE_MB = 100
LIVE_BACKLOG = 4000
UNPACED_BACKLOG = 500
WRITE_EVERY_S = 0.4

logger = logging.getLogger(__name__)


class ReaderLeft(Exception):
    """The program that read standard output has closed it, so the run is over."""


class LogLink(Link):
    name = "log"

    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._backlog: deque[Record] = deque()
        """A record stays here until it is written."""
        self._format: LineFormat | None = None
        self._wake, self._wrote = threading.Event(), threading.Event()
        self._dropped = 0
        self._last_quiet_step: object = None
        self._problem: str | None = None
        self._reader_left = self._closing = self._abandoned = False
        self._thread = threading.Thread(target=self._keep_writing, name="log", daemon=True)

    def start(self, service: Service) -> None:
        self._source = source = service.source
        self._stages = service.stages
        self._limit = LIVE_BACKLOG if source.live else UNPACED_BACKLOG
        try:
            self._output = self._choose_output()
            self._output.open()
        except OSError as error:
            if not (source.live and is_disk_full(error)):
                raise LinkError(f"cannot write the log {self._settings.path}: {error.strerror}") from None
        # A program at the other end of a pipe may act on each record; a file is spared small writes.
        self._at_once = isinstance(self._output, LogStream)
        self._skips_repeats = source.endless and not self._at_once
        self._thread.start()

    def publish(self, step: Step) -> None:
        if self._reader_left:
            raise ReaderLeft
        if self._skips_repeats and self._is_repeat(step.records):
            return
        if len(self._backlog) >= self._limit:
            if self._source.live:
                self._dropped += len(step.records)
                return
            self._wait_for_room()
        self._backlog.extend(step.records)
        if self._at_once:
            self._wake.set()

    def health(self) -> Health:
        problem = self._trouble() if self._source.live and len(self._backlog) >= self._limit else self._problem
        return Health(problem is None, self._dropped, problem)

    def close(self, deadline: float) -> None:
        if self._abandoned:
            return
        self._closing = True
        self._wake.set()
        self._thread.join(max(0.0, deadline - time.monotonic()))
        self._abandoned = True
        if self._backlog and not self._reader_left:
            self._dropped += len(self._backlog)
            raise LinkError(f"the last {len(self._backlog)} records did not reach {self._output.name}")

    def _is_repeat(self, records: Sequence[Record]) -> bool:
        """No target has a position, and the log has these states for this second. Such rows would crowd out tracks."""
        before, self._last_quiet_step = self._last_quiet_step, None
        if any(record.x is not None for record in records):
            return False
        self._last_quiet_step = int(records[0].time), [(record.id, record.state) for record in records]
        return self._last_quiet_step == before

    def _choose_output(self) -> LogFiles | LogStream:
        if self._settings.path == STANDARD_OUTPUT:
            return LogStream(None)
        path = Path(str(self._settings.path)).expanduser()
        if path.is_fifo() or path.is_char_device():
            return LogStream(path)
        keep_mb = self._settings.keep_mb
        rotate_mb = self._settings.rotate_mb or (CAMERA_ROTATE_MB if self._source.endless else None)
        if keep_mb:
            rotate_mb = min(rotate_mb or keep_mb, keep_mb / FEWEST_FILES)
        rotate_bytes, keep_bytes = (None if size is None else int(size * 1e6) for size in (rotate_mb, keep_mb))
        return LogFiles(path, rotate_bytes, keep_bytes)

    def _wait_for_room(self) -> None:
        self._wrote.clear()
        self._wake.set()
        if len(self._backlog) >= self._limit and not self._reader_left and not self._wrote.wait(PATIENCE_S):
            self._abandoned = True
            raise LinkError(f"{self._trouble()}; gave up after {PATIENCE_S:g} s")

    def _trouble(self) -> str:
        return self._problem or f"{self._output.name} is not taking records"

    def _keep_writing(self) -> None:
        while not self._abandoned and not self._reader_left:
            self._wake.wait(WRITE_EVERY_S)
            self._wake.clear()
            closing = self._closing
            while self._backlog and self._write_chunk():
                pass
            if closing and (self._source.live or not self._backlog):
                break
            if self._problem:
                time.sleep(WRITE_EVERY_S)
        with suppress(OSError):
            self._output.close()

    def _write_chunk(self) -> bool:
        chunk, count = self._oldest_lines()
        try:
            self._output.write(chunk)
        except OSError as error:
            if isinstance(error, BrokenPipeError) and self._settings.path == STANDARD_OUTPUT:
                self._reader_left = True
                self._wrote.set()
            elif self._problem is None:
                self._problem = f"cannot write the log {self._output.name}: {error.strerror}"
                logger.error("%s; it will be tried again", self._problem)
            return False
        for _ in range(count):
            self._backlog.popleft()
        self._wrote.set()
        if self._problem:
            self._problem = None
            logger.info("the log %s is being written again; %d records are missing", self._output.name, self._dropped)
        return True

    def _oldest_lines(self) -> tuple[bytes, int]:
        if self._format is None:  # not sooner: a source knows its field of view once it has given a frame
            is_csv = str(self._settings.path).lower().endswith(".csv")
            self._format = (CsvLines if is_csv else JsonLines)(self._stages.columns())
            self._output.header = self._format.header
        lines: list[bytes] = []
        size = 0
        for place in range(len(self._backlog)):
            line = self._format.line(self._backlog[place])
            size += len(line)
            if lines and size > self._output.chunk_bytes:
                break
            lines.append(line)
        return b"".join(lines), len(lines)
