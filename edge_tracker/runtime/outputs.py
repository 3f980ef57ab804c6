"""All the links of a run, so that the fault of one stops neither the others nor a live source."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from functools import partial

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.errors import LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.links.log import ReaderLeft
from edge_tracker.storage.background import in_background

CLOSING_GRACE_S = 0.15

logger = logging.getLogger(__name__)


class Outputs:
    def __init__(self, links: Sequence[Link], live: bool) -> None:
        self._links = links
        self._live = live
        self._started: list[Link] = []
        self._faults: dict[str, Health] = {}
        self._failing: set[str] = set()

    def start(self, service: Service) -> None:
        for link in self._links:
            link.start(service)
            self._started.append(link)

    def publish(self, step: Step) -> None:
        for link in self._started:
            try:
                link.publish(step)
                if self._failing:
                    self._failing.discard(link.name)
            except ReaderLeft:
                raise
            except Exception as error:
                if not self._live:
                    raise
                self._note_fault(link, error)

    def preview(self, frame: Frame) -> None:
        for link in self._started:
            link.preview(frame)

    def health(self) -> dict[str, Health]:
        return {
            link.name: self._faults[link.name] if link.name in self._failing else link.health()
            for link in self._started
        }

    def close(self, timeout_s: float, acquirers: Sequence[Acquirer], close_source: Callable[[], None]) -> list[str]:
        """Close everything at once, because any part may hang as it closes, and say what went wrong."""
        deadline = time.monotonic() + timeout_s
        parts: list[Link | Acquirer] = [*self._started, *acquirers]
        closing = {in_background(partial(part.close, deadline)): part.name for part in parts}
        wait([*closing, in_background(close_source)], timeout_s + CLOSING_GRACE_S)
        late = [f"the {name} output did not close in time" for future, name in closing.items() if not future.done()]
        return late + [str(error) for future in closing if future.done() and (error := future.exception())]

    def _note_fault(self, link: Link, error: Exception) -> None:
        if link.name not in self._faults:
            unforeseen = not isinstance(error, LinkError)
            logger.error("the %s output failed, and tracking goes on: %s", link.name, error, exc_info=unforeseen)
        self._faults[link.name] = Health(False, self._faults.get(link.name, Health()).dropped + 1, str(error))
        self._failing.add(link.name)
