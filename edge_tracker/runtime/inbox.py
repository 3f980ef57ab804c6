"""The one queue of commands, with its limits."""

import threading
import time
from collections import deque

from edge_tracker.commands import MOST_COMMANDS_A_SECOND, Request

MOST_WAITING = 64
MOST_WAITING_FRAMES = 4


class Inbox:
    """Any thread may `put`; the loop's thread takes from `waiting`."""

    def __init__(self) -> None:
        self.waiting: deque[Request] = deque()
        self._lock = threading.Lock()
        self._allowance = float(MOST_COMMANDS_A_SECOND)
        self._counted_at = time.monotonic()
        self._closed = False

    def put(self, request: Request) -> None:
        with self._lock:
            refusal = self._refusal(request)
            if refusal is None:
                self._allowance -= 1
                self.waiting.append(request)
        if refusal:
            request.refuse(refusal)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        while self.waiting:
            self.waiting.popleft().refuse("the run has ended")

    def _refusal(self, request: Request) -> str | None:
        now = time.monotonic()
        earned = (now - self._counted_at) * MOST_COMMANDS_A_SECOND
        self._allowance, self._counted_at = min(MOST_COMMANDS_A_SECOND, self._allowance + earned), now
        if self._closed:
            return "the run has ended"
        if self._allowance < 1:
            return f"too many commands: the limit is {MOST_COMMANDS_A_SECOND} a second"
        frames = sum(other.seen_in is not None for other in self.waiting.copy()) if request.seen_in else 0
        if len(self.waiting) >= MOST_WAITING or frames >= MOST_WAITING_FRAMES:
            return "too many commands are waiting"
        return None
