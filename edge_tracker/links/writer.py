"""A link that writes everything that it is given, in order, on its own thread."""

import logging
import time
from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import Generic

from edge_tracker.errors import LinkError
from edge_tracker.links.queues import Backlog, Item
from edge_tracker.links.worker import Worker

WRITE_EVERY_S = 0.4

logger = logging.getLogger(__name__)


class WriterLink(Worker, Generic[Item]):
    """A subclass's `publish` asks `_has_room`, and then puts its items in the queue with `_put`."""

    item_name = "records"
    at_once = True
    """Each item wakes the thread. Otherwise items are gathered, which spares a disk many small writes."""
    retries = True
    """An item that could not be written is kept and tried again. Otherwise it is dropped."""
    batch = 1
    """The most items that `_write` is offered at a time."""

    def __init__(self) -> None:
        self._backlog: Backlog[Item] = Backlog()
        super().__init__(self._backlog)

    @abstractmethod
    def _write(self, items: Sequence[Item]) -> int:
        """Write at least the first item, and say how many were written. A fault raises `LinkError`."""

    @abstractmethod
    def _finish(self) -> None:
        """Close the output, on the link's thread."""

    def _has_room(self, count: int) -> bool:
        """An unpaced source waits here for room. A live one does not, and its `count` items are counted as dropped."""
        if self._backlog.is_full():
            with self._lock:
                if self._live:
                    self._backlog.dropped += count
                    return False
                self._wake()
                self._wait_while(self._backlog.is_full)
        return True

    def _put(self, items: Sequence[Item]) -> None:
        with self._lock:
            self._backlog.extend(items)
        if self.at_once:
            self._wake()

    def _work(self) -> None:
        while time.monotonic() < self._stop_at:
            self._sleep(WRITE_EVERY_S)
            closing = self._closing.is_set()
            while self._backlog and time.monotonic() < self._stop_at and self._write_oldest():
                pass
            if closing and (self._live or not self._backlog):
                break
            if self._problem and self.retries:
                time.sleep(WRITE_EVERY_S)
        self._finish()

    def _write_oldest(self) -> bool:
        """Say whether the queue has moved on. Items stay in it, and count towards its limit, until written."""
        with self._lock:
            items = list(islice(self._backlog, self.batch))
        try:
            written, dropped = self._write(items) if items else 0, 0
            if self._problem:
                missing = f"{self._backlog.dropped} {self.item_name} are missing"
                logger.info("the %s is being written again; %s", self.name, missing)
            self._problem = None
        except LinkError as error:
            if self._problem is None and (self._live or self.retries):
                logger.error("%s; it will be tried again", error)
            self._problem = str(error)
            if self.retries:
                return False
            written, dropped = 0, 1
        with self._lock:
            self._backlog.remove_oldest(written + dropped)
            self._backlog.dropped += dropped
            self._progress_at = time.monotonic()
            self._progress.notify_all()
        return True
