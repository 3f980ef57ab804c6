"""The log: every record, as CSV or JSON lines, written by a thread of its own."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from edge_tracker.config.log import STANDARD_OUTPUT, LogSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service, Step
from edge_tracker.links.log_files import LogFiles, LogStream, is_disk_full
from edge_tracker.links.log_format import CsvLines, JsonLines, LineFormat, log_columns
from edge_tracker.sources.source import Source

CAMERA_ROTATE_MB = 100
LIVE_BACKLOG_BYTES = 2 << 20
UNPACED_BACKLOG_BYTES = 64 << 10
RETRY_S = 0.5

logger = logging.getLogger(__name__)


class ReaderLeft(Exception):
    """The program that read standard output has closed it, so the run is over."""


class LogLink(Link):
    name = "log"

    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._changed = threading.Condition()
        self._format: LineFormat | None = None
        self._backlog = bytearray()
        self._dropped = 0
        self._problem: str | None = None
        self._reader_left = False
        self._closing = False
        self._abandoned = False
        self._thread = threading.Thread(target=self._write_backlog, name="log", daemon=True)

    def start(self, service: Service) -> None:
        source = service.source
        self._source = source
        self._live = source.live
        self._limit = LIVE_BACKLOG_BYTES if source.live else UNPACED_BACKLOG_BYTES
        try:
            self._output = self._choose_output(source)
            self._output.open()
        except OSError as error:
            if not (source.live and is_disk_full(error)):
                raise LinkError(f"cannot write the log {self._settings.path}: {error.strerror}") from None
        self._thread.start()

    def publish(self, step: Step) -> None:
        if self._reader_left:
            raise ReaderLeft
        if self._format is None:  # not sooner: a source knows its field of view once it has given a frame
            is_csv = str(self._settings.path).lower().endswith(".csv")
            self._format = (CsvLines if is_csv else JsonLines)(log_columns(self._source))
            self._output.header = self._format.header
        lines = b"".join([self._format.line(record) for record in step.records])
        with self._changed:
            if not self._has_room():
                if self._live:
                    self._dropped += len(step.records)
                    return
                if not self._changed.wait_for(self._has_room, PATIENCE_S):
                    self._abandoned = True
                    raise LinkError(f"{self._trouble()}; gave up after {PATIENCE_S:g} s")
            self._backlog += lines
            if len(self._backlog) == len(lines) or self._has_chunk():
                self._changed.notify_all()

    def health(self) -> Health:
        problem = self._problem or (None if self._has_room() or not self._live else self._trouble())
        return Health(problem is None, self._dropped, problem)

    def close(self, deadline: float) -> None:
        if self._abandoned:
            return
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join(max(0.0, deadline - time.monotonic()))
        self._abandoned = True
        if unwritten := self._backlog.count(b"\n"):
            self._dropped += unwritten
            raise LinkError(f"the last {unwritten} records did not reach {self._output.name}")

    def _choose_output(self, source: Source) -> LogFiles | LogStream:
        if self._settings.path == STANDARD_OUTPUT:
            return LogStream(None)
        path = Path(str(self._settings.path)).expanduser()
        if path.is_fifo() or path.is_char_device():
            return LogStream(path)
        keep_mb = self._settings.keep_mb
        rotate_mb = self._settings.rotate_mb or (CAMERA_ROTATE_MB if source.endless else None)
        if keep_mb:
            rotate_mb = min(rotate_mb or keep_mb, keep_mb / 4)
        rotate_bytes, keep_bytes = (None if size is None else int(size * 1e6) for size in (rotate_mb, keep_mb))
        return LogFiles(path, rotate_bytes, keep_bytes)

    def _has_room(self) -> bool:
        return len(self._backlog) < self._limit or self._reader_left

    def _has_chunk(self) -> bool:
        return len(self._backlog) >= self._output.chunk_bytes

    def _trouble(self) -> str:
        return self._problem or f"{self._output.name} is not taking records"

    def _write_backlog(self) -> None:
        while not self._abandoned and not self._reader_left:
            with self._changed:
                self._changed.wait_for(lambda: self._backlog or self._closing)
                self._changed.wait_for(lambda: self._has_chunk() or self._closing, self._output.gather_s)
                if not self._backlog:
                    break
            if not self._write_chunk():
                if self._live and self._closing:
                    break
                time.sleep(RETRY_S)
        with suppress(OSError):
            self._output.close()

    def _write_chunk(self) -> bool:
        with self._changed:
            end = self._backlog.rfind(b"\n", 0, self._output.chunk_bytes) + 1 or self._backlog.find(b"\n") + 1
            chunk = bytes(self._backlog[:end])
        try:
            self._output.write(chunk)
        except OSError as error:
            if not (isinstance(error, BrokenPipeError) and self._settings.path == STANDARD_OUTPUT):
                self._report(error)
                return False
            self._reader_left = True
        if self._problem:
            self._problem = None
            logger.info(
                "the log %s is being written again; %d records dropped so far", self._output.name, self._dropped
            )
        with self._changed:
            del self._backlog[: None if self._reader_left else end]
            self._changed.notify_all()
        return True

    def _report(self, error: OSError) -> None:
        if self._problem is None:
            self._problem = f"cannot write the log {self._output.name}: {error.strerror}"
            logger.error("%s; it will be tried again", self._problem)
