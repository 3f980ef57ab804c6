"""The hand-over between the loop's thread and the server's."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from enum import StrEnum

from edge_tracker.config.web import WebSettings
from edge_tracker.links.link import Step
from edge_tracker.links.web.pictures import Picture
from edge_tracker.storage.change import Add, Change
from edge_tracker.track import Record


class Phase(StrEnum):
    STARTING = "starting"
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    NO_SIGNAL = "no_signal"
    ENDED = "ended"
    STOPPED = "stopped"


class Feed:
    """The feed copies one frame for each request from a viewer, and none when nobody asks."""

    def __init__(self, settings: WebSettings) -> None:
        self.phase = Phase.STARTING
        self.records: Sequence[Record] = ()
        self.deliver: Callable[[Picture], None] = lambda _: None
        self._settings = settings
        self._lock = threading.Lock()
        self._wanted = False
        self._weights_for: set[int] = set()
        self._due = -math.inf
        self._took_waiting_frame = False
        self.first_boxes: list[tuple[float, float, float, float]] = []
        """The `--box` flags that give this run's records, while there are such flags."""

    def request(self, weights_for: set[int]) -> None:
        with self._lock:
            self._wanted, self._weights_for = True, weights_for

    def offer(self, step: Step, phase: Phase) -> None:
        if step.changes:
            self.first_boxes = _as_flags(step.changes) if self.phase is Phase.WAITING else []
        self.phase, self.records = phase, step.records
        if phase is Phase.PAUSED:
            # No frame may follow for a long time, so each one is kept, asked for or not.
            self.deliver(Picture.of(step, self._weights_for, self._settings.picture_size))
            return
        if not self._wanted or step.frame is None or (phase is Phase.WAITING and self._took_waiting_frame):
            return
        if (now := time.monotonic()) < self._due:
            return
        interval = 1 / self._settings.picture_rate
        # This keeps to the picture rate on average, whatever the frame rate is.
        self._due = max(self._due + interval, now + interval / 2)
        self._took_waiting_frame = phase is Phase.WAITING
        with self._lock:
            self._wanted, weights_for = False, self._weights_for
        self.deliver(Picture.of(step, weights_for, self._settings.picture_size))


def _as_flags(changes: Sequence[Change]) -> list[tuple[float, float, float, float]]:
    """Flags add boxes with the ids 1, 2 and so on. They cannot repeat any other change."""
    boxes: list[tuple[float, float, float, float]] = []
    for number, change in enumerate(changes, 1):
        if not isinstance(change, Add) or change.id != number or change.seen_in or (change.replaces_all and boxes):
            return []
        boxes.append(change.box)
    return boxes
