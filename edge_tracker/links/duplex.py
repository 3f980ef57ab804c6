"""What the serial and MQTT links share: a connection that comes and goes, with records out and commands in.

The loop's own thread writes each record, without blocking, so a healthy link costs no thread switch a frame.
The link's thread connects, reads commands, and sends what had to wait.
"""

import contextlib
import logging
import select
import socket
import threading
import time
from abc import abstractmethod
from collections.abc import Iterable

from edge_tracker.commands import Command, Reply
from edge_tracker.errors import CommandError, LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service, Step
from edge_tracker.links.outbox import Outbox
from edge_tracker.track import Record, State

log = logging.getLogger(__name__)

RETRY_S = 0.5
LONGEST_SLEEP_S = 0.5
FIRST_ATTEMPT_S = 0.5
STALL_REPORTED_AFTER_S = 1.0
CLOSING_MARGIN_S = 0.15
STOPPING_S = 0.5

_BEST_FIRST = (State.TRACKING, State.COASTING, State.LOST, State.NO_SIGNAL, State.IDLE)


def best_record(records: Iterable[Record]) -> Record:
    """The record that speaks for the whole unit: that of the oldest target in the best state."""
    return min(records, key=lambda record: _BEST_FIRST.index(record.state))


class DuplexLink(Link):
    """A subclass supplies the wire. Its hooks run under the lock and never block, unless they say otherwise."""

    def __init__(self) -> None:
        self._outbox = Outbox()
        self._lock = threading.Lock()
        self._progress = threading.Condition(self._lock)
        self._thread = threading.Thread(target=self._keep_connected, name=self.name, daemon=True)
        self._first_outcome = threading.Event()
        self._closing = threading.Event()
        self._deadline = 0.0
        self._connected = False
        self._write_fault: Exception | None = None
        self._problem: str | None = None
        self._stalled_since: float | None = None
        self._progress_at = 0.0
        self._wake_at = 0.0

    @abstractmethod
    def _connect(self) -> int:
        """Open the connection and give its file descriptor. It may block, and runs without the lock."""

    @abstractmethod
    def _disconnect(self) -> None:
        """It may block, and runs without the lock."""

    @abstractmethod
    def _explain(self, fault: Exception) -> str:
        """The cause of a fault and its fix, for the user."""

    @abstractmethod
    def _accept(self, step: Step, now: float) -> None:
        """Put a step's records in the outbox."""

    @abstractmethod
    def _send(self, now: float) -> float | None:
        """Send what the wire has room for. Gives the seconds until it is worth trying again, or None when done."""

    @abstractmethod
    def _receive(self, readable: bool) -> list[Command | CommandError]:
        """Called each time that the link's thread wakes."""

    @abstractmethod
    def _finish(self, now: float, out_of_time: bool) -> bool:
        """Called again and again while closing, until it says that all has been delivered or time is up."""

    def _undelivered(self) -> int:
        return len(self._outbox.records)

    def start(self, service: Service) -> None:
        self._service = service
        self._live = service.source.live
        self._alarm, self._alarm_button = socket.socketpair()
        self._alarm_button.setblocking(False)
        self._thread.start()
        # A receiver that is there from the start should miss no record.
        self._first_outcome.wait(FIRST_ATTEMPT_S)

    def publish(self, step: Step) -> None:
        with self._lock:
            now = time.monotonic()
            self._accept(step, now)
            if step.events:
                self._outbox.put_events(step.events)
            self._send_or_delegate(now)
            if not self._live:
                self._wait_until_sent()

    def preview(self, frame: Frame) -> None:
        with self._lock:
            idle = Step(frame, [Record(frame.index, 0.0, None, State.IDLE)], captured_ns=time.monotonic_ns())
            self._accept(idle, time.monotonic())
            self._outbox.records.clear()
            self._send_or_delegate(time.monotonic())

    def health(self) -> Health:
        problem, stalled_since = self._problem, self._stalled_since
        if not problem and stalled_since and time.monotonic() - stalled_since > STALL_REPORTED_AFTER_S:
            problem = "the other end has stopped taking data"
        if not problem and not self._first_outcome.is_set():
            problem = "no answer from the other end yet"
        return Health(problem is None, self._outbox.dropped, problem)

    def close(self, deadline: float) -> None:
        if self._thread.ident is None or self._closing.is_set():
            return
        self._deadline = deadline - CLOSING_MARGIN_S
        if self._service.stopping:
            self._deadline = min(self._deadline, time.monotonic() + STOPPING_S)
        self._closing.set()
        self._wake()
        if self._connected:
            self._thread.join(max(0.0, deadline - time.monotonic() - CLOSING_MARGIN_S / 2))
        with self._lock:
            undelivered = self._undelivered()
            self._outbox.drop_all()
        if undelivered and not self._live and not self._service.stopping:
            raise LinkError(f"{self.name}: {undelivered} of the last messages may not have arrived: {self._cause()}")

    def _wait_until_sent(self) -> None:
        began = time.monotonic()
        while (self._outbox.records or self._outbox.events) and not self._service.stopping:
            if time.monotonic() - max(began, self._progress_at) > PATIENCE_S:
                raise LinkError(f"{self.name}: nothing could be sent for {PATIENCE_S:g} s: {self._cause()}")
            self._progress.wait(0.1)

    def _cause(self) -> str:
        return self.health().problem or "the other end is too slow"

    def _reply(self, reply: Reply) -> None:
        with self._lock:
            self._outbox.put_reply(reply)
            self._send_or_delegate(time.monotonic())

    def _send_or_delegate(self, now: float) -> None:
        if not self._connected:
            return
        try:
            delay = self._send(now)
        except Exception as fault:
            self._connected, self._write_fault, delay = False, fault, 0.0
        if delay is not None and now + delay < self._wake_at:
            self._wake_at = 0.0
            self._wake()

    def _wake(self) -> None:
        with contextlib.suppress(OSError):
            self._alarm_button.send(b"!")

    def _stalled(self, now: float) -> float:
        """Note that the other end takes nothing. The longer that lasts, the later it is worth trying again."""
        self._stalled_since = self._stalled_since or now
        return min(0.1, max(0.002, now - self._stalled_since))

    def _report(self, problem: str | None) -> None:
        """Each change is logged once, however often the connection is tried."""
        if problem != self._problem:
            if problem:
                log.warning("%s: %s. Trying again until it works", self.name, problem)
            else:
                log.info("%s: connected", self.name)
        self._problem = problem
        self._first_outcome.set()

    def _is_ready(self) -> bool:
        return True

    def _keep_connected(self) -> None:
        with self._alarm, self._alarm_button:
            while not self._closing.is_set():
                try:
                    self._serve(self._connect())
                except Exception as fault:  # Whatever a driver or library raises, the link must come back.
                    self._report(self._explain(self._write_fault or fault))
                with self._lock:
                    self._connected, self._write_fault, self._stalled_since = False, None, None
                self._disconnect()
                self._closing.wait(RETRY_S)

    def _serve(self, descriptor: int) -> None:
        self._connected, reported = True, False
        readable: list[int | socket.socket] = []
        while True:
            with self._lock:
                if self._write_fault:
                    raise self._write_fault
                received = self._receive(descriptor in readable)
                now = time.monotonic()
                delay = self._send(now)
                self._progress.notify_all()
                if self._closing.is_set():
                    out_of_time = now >= self._deadline
                    if self._finish(now, out_of_time) or out_of_time:
                        return
                    received, delay = [], 0.005
                delay = LONGEST_SLEEP_S if delay is None else delay
                self._wake_at = now + delay
            if not reported and self._is_ready():
                self._report(None)
                reported = True
            for command in received:
                if isinstance(command, CommandError):
                    self._reply(Reply(ok=False, error=str(command)))
                else:
                    self._service.submit(command, self._reply)
            watched: list[int | socket.socket] = [descriptor, self._alarm]
            readable = select.select(watched, [], [], delay)[0]
            if self._alarm in readable:
                self._alarm.recv(4096)
