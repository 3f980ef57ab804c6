"""The serial link. It hands the kernel a line only when the wire is about to be free, so what is sent is fresh."""

import contextlib
import errno
import os
import termios
import time
from collections import deque

import serial

from edge_tracker.commands import Command
from edge_tracker.config.serial import SerialSettings
from edge_tracker.errors import CommandError, LinkError
from edge_tracker.links.duplex import DuplexLink, best_record
from edge_tracker.links.link import Service, Step
from edge_tracker.links.serial import lines
from edge_tracker.links.serial.command_reader import CommandReader
from edge_tracker.links.serial.port import explain_fault, open_port
from edge_tracker.track import Record, State

HEARTBEAT_S = 0.4
AIM_LIFE_S = 0.1
"""An aiming line that has waited longer is dropped, so that the rig does not move after it should have stopped."""
QUEUE_CHECK_S = 0.05
BITS_A_BYTE = 10.2
"""A byte takes a start bit, eight data bits and a stop bit. The extra 2% allows for a slow UART clock."""
LEAD_S = 0.005
"""How far writing may run ahead of the wire. It lets a frame's few lines go out with no timer."""


class SerialLink(DuplexLink):
    name = "serial"

    def __init__(self, settings: SerialSettings) -> None:
        super().__init__()
        self._settings = settings
        self._byte_s = BITS_A_BYTE / settings.baud
        self._most_queued_bytes = LEAD_S / self._byte_s + 2 * lines.LONGEST_LINE
        self._port: serial.Serial | None = None
        self._unwritten = b""
        self._wire_free_at = self._queue_check_due = 0.0
        self._reply_lines: deque[bytes] = deque()
        self._record_is_next = self._aimed_last = False
        self._aim: tuple[bytes, float] | None = None
        self._frame_size = 0, 0
        self._heartbeat: tuple[Record, int] | None = None
        self._heartbeat_due = 0.0
        self._announced: tuple[int, State | None] | None = None

    def start(self, service: Service) -> None:
        if not service.source.live:
            try:
                self._port = open_port(self._settings)
            except (OSError, ValueError) as fault:
                raise LinkError(f"{self.name}: {self._explain(fault)}") from None
        super().start(service)

    def aim(self, pan_us: int, tilt_us: int) -> None:
        """Send the servos' pulse widths ahead of the other lines. Any thread may call it."""
        with self._lock:
            now = time.monotonic()
            self._aim = lines.aim_line(pan_us, tilt_us), now + AIM_LIFE_S
            self._send_or_delegate(now)

    def _connect(self) -> int:
        self._port = self._port or open_port(self._settings)
        self._descriptor = self._port.fileno()
        self._reader = CommandReader()
        self._unwritten, self._heartbeat_due = b"", 0.0
        return self._descriptor

    def _disconnect(self) -> None:
        port, self._port = self._port, None
        if port:
            # The kernel would hold `close` for up to 30 s over bytes that nobody takes.
            with contextlib.suppress(OSError, termios.error):
                if port.out_waiting:
                    port.reset_output_buffer()
            with contextlib.suppress(OSError):
                port.close()

    def _explain(self, fault: Exception) -> str:
        return explain_fault(self._settings, fault)

    def _accept(self, step: Step, now: float) -> None:
        first = step.records[0]
        targets = () if first.id is None else step.records
        self._outbox.put_records(targets, step.captured_ns)
        summary = len(targets), None if targets else first.state
        if self._heartbeat or now >= self._heartbeat_due or summary != self._announced:
            if step.frame:
                self._frame_size = step.frame.width, step.frame.height
            self._heartbeat = best_record(step.records), len(targets)
            self._heartbeat_due, self._announced = now + HEARTBEAT_S, summary

    def _send(self, now: float) -> float | None:
        outbox = self._outbox
        if self._aim and now > self._aim[1]:
            self._aim = None
        while self._aim or outbox.records or self._unwritten or self._others_wait():
            if not self._unwritten:
                if self._wire_free_at - now > LEAD_S:
                    return self._wire_free_at - now - LEAD_S / 2
                if now >= self._queue_check_due and self._driver_is_behind(now):
                    return self._stalled(now)
                self._unwritten = self._next_line(max(now, self._wire_free_at))
            # pyserial's own write spins or blocks on a full buffer, and does not say how much went out.
            try:
                written = os.write(self._descriptor, self._unwritten)
            except BlockingIOError:
                return self._stalled(now)
            self._unwritten = self._unwritten[written:]
            self._wire_free_at = max(now, self._wire_free_at) + written * self._byte_s
            self._stalled_since, self._progress_at = None, now
        return None

    def _driver_is_behind(self, now: float) -> bool:
        """A USB board that stops reading leaves bytes in the driver, whatever the baud rate."""
        if self._port and self._port.out_waiting > self._most_queued_bytes:
            return True
        self._queue_check_due = now + QUEUE_CHECK_S
        return False

    def _others_wait(self) -> bool:
        return bool(self._heartbeat or self._outbox.events or self._outbox.replies or self._reply_lines)

    def _next_line(self, leaves_at: float) -> bytes:
        """Records take turns with the other lines, so that neither a long reply nor a fast camera fills the wire."""
        outbox = self._outbox
        self._aimed_last = bool(self._aim) and not (self._aimed_last and (outbox.records or self._others_wait()))
        if self._aim and self._aimed_last:
            (line, _), self._aim = self._aim, None
            return line
        age_ms = round(leaves_at * 1e3 - outbox.captured_ns / 1e6)
        if outbox.records and (self._record_is_next or not self._others_wait()):
            self._record_is_next = False
            return lines.track_line(outbox.records.popleft(), age_ms)
        self._record_is_next = True
        if self._heartbeat:
            (best, targets), self._heartbeat = self._heartbeat, None
            return lines.heartbeat_line(best, age_ms, targets, *self._frame_size)
        if outbox.events:
            return lines.event_line(outbox.events.popleft())
        if not self._reply_lines:
            self._reply_lines.extend(lines.reply_lines(outbox.replies.popleft()))
        return self._reply_lines.popleft()

    def _receive(self, readable: bool) -> list[Command | CommandError]:
        if not readable:
            return []
        try:
            data = os.read(self._descriptor, 1024)
        except BlockingIOError:
            return []
        if not data:
            raise OSError(errno.EIO, "hung up")
        return self._reader.feed(data)

    def _finish(self, now: float, out_of_time: bool) -> bool:
        assert self._port
        waiting = self._unwritten or self._outbox or self._reply_lines or self._port.out_waiting
        return not waiting and now >= self._wire_free_at

    def _undelivered(self) -> int:
        return super()._undelivered() + bool(self._unwritten)
