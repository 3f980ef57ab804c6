"""The worker that the log, video, serial and MQTT links share. It owns the thread, the queue and the count of drops."""

import select
import socket
import threading
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress

from edge_tracker.errors import LinkError
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service
from edge_tracker.links.queues import Backlog, Outbox

CLOSING_MARGIN_S = 0.075
HURRIED_CLOSING_S = 0.5


class Worker(Link):
    """A link subclasses `WriterLink`, whose queue is bounded, or `DuplexLink`, which keeps only the newest records."""

    def __init__(self, queue: Backlog | Outbox) -> None:
        self._queue = queue
        self._lock = threading.Lock()
        self._progress = threading.Condition(self._lock)
        self._progress_at = 0.0
        self._problem: str | None = None
        self._closing = threading.Event()
        self._stop_at = float("inf")
        """While the link closes, its thread stops sending at this time."""
        self._gave_up = False
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)

    @abstractmethod
    def _work(self) -> None:
        """Empty the queue on the link's thread, until the link has closed."""

    @abstractmethod
    def _time_to_stop(self, deadline: float) -> float:
        """Say when sending must end, so that the output can still be closed properly by the deadline."""

    @abstractmethod
    def _loss(self) -> str | None:
        """Say what has not been delivered, once the link has closed. It runs under the lock."""

    def _trouble(self) -> str | None:
        return self._problem

    def _is_worth_waiting_for(self) -> bool:
        return True

    def start(self, service: Service) -> None:
        self._service, self._live = service, service.source.live
        self._alarm, self._alarm_button = socket.socketpair()
        self._alarm_button.setblocking(False)
        self._thread.start()

    def health(self) -> Health:
        problem = self._trouble()
        return Health(problem is None, self._queue.dropped, problem)

    def close(self, deadline: float) -> None:
        if self._thread.ident is None or self._closing.is_set():
            return
        if self._gave_up:
            deadline = min(deadline, time.monotonic() + HURRIED_CLOSING_S)
        self._stop_at = self._time_to_stop(deadline)
        self._closing.set()
        self._wake()
        if self._is_worth_waiting_for():
            self._thread.join(max(0.0, deadline - time.monotonic() - CLOSING_MARGIN_S))
        with self._lock:
            loss = self._loss()
            self._queue.drop_all()
        if loss and not self._gave_up:
            raise LinkError(loss)

    def _wait_while(self, is_blocked: Callable[[], object]) -> None:
        """Hold up an unpaced source for as long as the output makes progress. The caller holds the lock."""
        began = time.monotonic()
        while is_blocked() and not self._service.stopping:
            if time.monotonic() - max(began, self._progress_at) > PATIENCE_S:
                self._gave_up = True
                raise LinkError(f"{self.name}: gave up after {PATIENCE_S:g} s: {self._cause()}")
            self._progress.wait(0.1)

    def _cause(self) -> str:
        return self._trouble() or "the other end is too slow"

    def _wake(self) -> None:
        with suppress(OSError):
            self._alarm_button.send(b"!")

    def _sleep(self, seconds: float, *descriptors: int) -> bool:
        """Wait for `_wake`, or for data on a descriptor, and say whether there is data."""
        readable = select.select([self._alarm.fileno(), *descriptors], [], [], seconds)[0]
        if self._alarm.fileno() in readable:
            self._alarm.recv(4096)
        return any(descriptor in readable for descriptor in descriptors)

    def _run(self) -> None:
        with self._alarm, self._alarm_button:
            self._work()
