"""End within two seconds of SIGTERM, SIGHUP or Ctrl-C, whatever the loop is doing."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from edge_tracker.runtime.loop import Loop

BREAK_AFTER_S = 0.3
CLOSING_S = 1.1
EXIT_AFTER_S = 1.9


class Interrupted(BaseException):
    """A signal raises this to break the loop out of a wait for a slow output."""


class StopRequest:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self.may_interrupt = True
        self.received = False
        self.closed = False

    def on_signal(self, *_: object) -> None:
        if self.received:
            return
        self.received = self._loop.stopping = True
        signal.setitimer(signal.ITIMER_REAL, BREAK_AFTER_S)
        # This timer ends the process if a driver or a disk hangs.
        timer = threading.Timer(EXIT_AFTER_S, lambda: os._exit(0 if self.closed else 1))
        timer.daemon = True
        timer.start()

    def on_alarm(self, *_: object) -> None:
        if self.may_interrupt:
            raise Interrupted


@contextmanager
def stop_on_signals(loop: Loop) -> Iterator[StopRequest]:
    request = StopRequest(loop)
    stops = dict.fromkeys((signal.SIGTERM, signal.SIGINT), request.on_signal)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup sets it to be ignored.
        stops[signal.SIGHUP] = request.on_signal
    with _handlers({**stops, signal.SIGALRM: request.on_alarm}):
        try:
            yield request
            request.closed = True
        finally:
            if request.received:
                signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def die_on_interrupt() -> Iterator[None]:
    """Let Ctrl-C end the process at once while kernels compile. Python's own handler would wait for the compiler."""
    with _handlers({signal.SIGINT: signal.SIG_DFL}):
        yield


@contextmanager
def _handlers(handlers: dict[signal.Signals, Callable[..., None] | signal.Handlers]) -> Iterator[None]:
    before: dict[signal.Signals, Any] = {}
    if threading.current_thread() is threading.main_thread():
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
