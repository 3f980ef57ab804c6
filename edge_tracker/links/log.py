"""The log: the records, as CSV or JSON lines. The loop only queues them; a thread formats and writes them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edge_tracker.config.log import STANDARD_OUTPUT, LogSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.link import Service, Step
from edge_tracker.links.log_files import FEWEST_FILES, LogFiles, LogStream
from edge_tracker.links.log_format import CsvLines, JsonLines, LineFormat
from edge_tracker.links.writer import WriterLink
from edge_tracker.storage.files import is_disk_full
from edge_tracker.track import Record

CAMERA_ROTATE_MB = 100
LIVE_BACKLOG = 4000
UNPACED_BACKLOG = 500


class ReaderLeft(Exception):
    """The program that read standard output has closed it, so the run is over."""


class LogLink(WriterLink[Record]):
    name = "log"
    batch = UNPACED_BACKLOG

    def __init__(self, settings: LogSettings) -> None:
        super().__init__()
        self._settings = settings
        self._format: LineFormat | None = None
        self._last_quiet_step: object = None
        self._reader_left = self._stages_edited = False
        self._columns: Sequence[str] = ()

    def start(self, service: Service) -> None:
        self._source = source = service.source
        self._backlog.limit = LIVE_BACKLOG if source.live else UNPACED_BACKLOG
        try:
            self._output = self._choose_output()
            self._output.open()
        except OSError as error:
            if not (source.live and is_disk_full(error)):
                raise LinkError(f"cannot write the log {self._settings.path}: {error.strerror}") from None
        # A program at the other end of a pipe may act on each record; a file is spared small writes.
        self.at_once = isinstance(self._output, LogStream)
        self._skips_repeats = source.endless and not self.at_once
        super().start(service)

    def publish(self, step: Step) -> None:
        if self._reader_left:
            raise ReaderLeft
        if step.edits:
            self._stages_edited = True
        if self._skips_repeats and self._is_repeat(step.records):
            return
        if self._has_room(len(step.records)):
            self._put(step.records)

    def _is_repeat(self, records: Sequence[Record]) -> bool:
        """Say whether no target has a position, and the log already has these states for this second."""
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

    def _trouble(self) -> str | None:
        is_stuck = self._backlog.is_full() and (self._live or self._gave_up)
        return self._problem or (f"{self._output.name} is not taking records" if is_stuck else None)

    def _time_to_stop(self, deadline: float) -> float:
        return deadline

    def _loss(self) -> str | None:
        return f"the last {len(self._backlog)} records did not reach {self._output.name}" if self._backlog else None

    def _finish(self) -> None:
        with suppress(OSError):
            self._output.close()

    def _write(self, items: Sequence[Record]) -> int:
        try:
            chunk, count = self._oldest_lines(items)
            self._output.write(chunk)
        except OSError as error:
            if not (isinstance(error, BrokenPipeError) and self._settings.path == STANDARD_OUTPUT):
                raise LinkError(f"cannot write the log {self._output.name}: {error.strerror}") from None
            self._reader_left = True
        return count

    def _current_format(self) -> LineFormat:
        """The columns are not known until the first frame, and the first zone or scale from the page adds some."""
        if self._format is None or self._stages_edited:
            self._stages_edited = False
            columns, has_header = self._service.stages.columns(), bool(self._format and self._format.header)
            # A pipe cannot take a second header, so its CSV keeps the columns that it began with.
            if columns != self._columns and not (has_header and isinstance(self._output, LogStream)):
                is_csv = str(self._settings.path).lower().endswith(".csv")
                self._format, self._columns = (CsvLines if is_csv else JsonLines)(columns), columns
                self._output.header = self._format.header
                if has_header and isinstance(self._output, LogFiles):
                    self._output.rotate()
        assert self._format
        return self._format

    def _oldest_lines(self, records: Sequence[Record]) -> tuple[bytes, int]:
        line_format = self._current_format()
        lines: list[bytes] = []
        size = 0
        for record in records:
            line = line_format.line(record)
            size += len(line)
            if lines and size > self._output.chunk_bytes:
                break
            lines.append(line)
        return b"".join(lines), len(lines)
