"""What the serial and MQTT links share: a connection that comes and goes, with records out and commands in.

The loop's own thread writes each record, without blocking, so a healthy link needs no thread switch for a frame.
The link's thread connects, reads commands, and sends what had to wait.
"""

import logging
import threading
import time
from abc import abstractmethod
from collections.abc import Iterable

from edge_tracker.commands import Command, Reply
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Service, Step
from edge_tracker.links.queues import Outbox
from edge_tracker.links.worker import CLOSING_MARGIN_S, HURRIED_CLOSING_S, Worker
from edge_tracker.track import Record, State

log = logging.getLogger(__name__)

RETRY_S = 0.5
LONGEST_SLEEP_S = 0.5
FIRST_ATTEMPT_S = 0.5
STALL_REPORTED_AFTER_S = 1.0

_BEST_FIRST = (State.TRACKING, State.COASTING, State.LOST, State.NO_SIGNAL, State.IDLE)


def best_record(records: Iterable[Record]) -> Record:
    """Choose the record that stands for the whole unit, which is that of the oldest target in the best state."""
    return min(records, key=lambda record: _BEST_FIRST.index(record.state))


class DuplexLink(Worker):
    """A subclass supplies the connection. Its hooks run under the lock and never block, unless they say otherwise."""

    def __init__(self) -> None:
        self._outbox = Outbox()
        super().__init__(self._outbox)
        self._first_outcome = threading.Event()
        self._connected = False
        self._write_fault: Exception | None = None
        self._stalled_since: float | None = None
        self._wake_at = 0.0

    @abstractmethod
    def _connect(self) -> int:
        """Open the connection and give its file descriptor. It may block, and runs without the lock."""

    @abstractmethod
    def _disconnect(self) -> None:
        """Close the connection. It may block, and runs without the lock."""

    @abstractmethod
    def _explain(self, fault: Exception) -> str:
        """Tell the user the cause of a fault, and its fix."""

    @abstractmethod
    def _accept(self, step: Step, now: float) -> None:
        """Put a step's records in the outbox."""

    @abstractmethod
    def _send(self, now: float) -> float | None:
        """Send what there is room for. Give the seconds until it is worth trying again, or None if all was sent."""

    @abstractmethod
    def _receive(self, readable: bool) -> list[Command | CommandError]:
        """Read the commands that have arrived. This is called each time that the link's thread wakes."""

    @abstractmethod
    def _finish(self, now: float, out_of_time: bool) -> bool:
        """Say whether all has been delivered. While the link closes, this is called until it has, or time is up."""

    def _undelivered(self) -> int:
        return len(self._outbox.records)

    def start(self, service: Service) -> None:
        super().start(service)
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
                self._wait_while(lambda: self._outbox.records or self._outbox.events)

    def preview(self, frame: Frame) -> None:
        with self._lock:
            idle = Step(frame, [Record(frame.index, 0.0, None, State.IDLE)], captured_ns=time.monotonic_ns())
            self._accept(idle, time.monotonic())
            self._outbox.records.clear()
            self._send_or_delegate(time.monotonic())

    def _trouble(self) -> str | None:
        problem, stalled_since = self._problem, self._stalled_since
        if not problem and stalled_since and time.monotonic() - stalled_since > STALL_REPORTED_AFTER_S:
            problem = "the other end has stopped taking data"
        if not problem and not self._first_outcome.is_set():
            problem = "no answer from the other end yet"
        return problem

    def _time_to_stop(self, deadline: float) -> float:
        latest = deadline - 2 * CLOSING_MARGIN_S
        return min(latest, time.monotonic() + HURRIED_CLOSING_S) if self._service.stopping else latest

    def _is_worth_waiting_for(self) -> bool:
        return self._connected

    def _loss(self) -> str | None:
        if self._live or self._service.stopping or not (undelivered := self._undelivered()):
            return None
        return f"{self.name}: {undelivered} of the last messages may not have arrived: {self._cause()}"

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

    def _stalled(self, now: float) -> float:
        """Note that the other end takes nothing. The longer that lasts, the later it is worth trying again."""
        self._stalled_since = self._stalled_since or now
        return min(0.1, max(0.002, now - self._stalled_since))

    def _report(self, problem: str | None) -> None:
        """Log each change of the problem once, however often the connection is tried."""
        if problem != self._problem:
            if problem:
                log.warning("%s: %s. Trying again until it works", self.name, problem)
            else:
                log.info("%s: connected", self.name)
        self._problem = problem
        self._first_outcome.set()

    def _is_ready(self) -> bool:
        return True

    def _work(self) -> None:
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
        self._connected, reported, readable = True, False, False
        while True:
            with self._lock:
                if self._write_fault:
                    raise self._write_fault
                received = self._receive(readable)
                now = time.monotonic()
                delay = self._send(now)
                self._progress.notify_all()
                if self._closing.is_set():
                    out_of_time = now >= self._stop_at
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
            readable = self._sleep(delay, descriptor)
