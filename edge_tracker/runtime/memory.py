"""Keep the present targets on disk, so that they are looked for again after a restart."""

import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path

from edge_tracker.commands import Load
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import LinkError, StorageError
from edge_tracker.links.background import in_background
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.storage.frozen_target import FrozenTarget, freeze_all
from edge_tracker.storage.saved_targets import read_targets, write_targets
from edge_tracker.track import Box, State
from edge_tracker.tracker import Tracker

AFTER_CHANGE_S = 0.5
REFRESH_S = 600.0
RETRY_S = 10.0
RECALL = Load("", add=True)
"""How a recalled target appears among the changes; no saved target has an empty name."""

logger = logging.getLogger(__name__)


class TargetMemory(Link):
    """It writes when the targets change, at exit, and seldom in between, which spares an SD card."""

    name = "targets"

    def __init__(self, path: Path, first_boxes: Sequence[Box], settings: TrackerSettings) -> None:
        self._path = path
        self._settings = settings
        self._owns_file = False
        self._first_boxes = tuple(first_boxes)
        self._trackers: Mapping[int, Tracker] = {}
        self._changed = False
        self._learnt_more = False
        self._written_at = time.monotonic() - AFTER_CHANGE_S
        self._writing: Future[None] | None = None
        self._problem: str | None = None

    def recall(self) -> dict[int, FrozenTarget]:
        """The last run's targets, unless the settings have been given other boxes since."""
        try:
            if not self._path.exists():
                return {}
            remembered = read_targets(self._path)
        except (StorageError, OSError) as error:
            logger.warning("the last targets are not looked for: %s", error)
            return {}
        return remembered.targets if self._first_boxes in ((), remembered.first_boxes) else {}

    def start(self, service: Service) -> None:
        pass

    def publish(self, step: Step) -> None:
        self._trackers = step.trackers
        # Targets that were only recalled are on the disk already.
        self._changed = self._changed or any(change.command != RECALL for change in step.changes)
        self._learnt_more = self._learnt_more or any(record.state is State.TRACKING for record in step.records)
        if self._changed or self._learnt_more:
            pause_s = AFTER_CHANGE_S if self._changed else REFRESH_S
            if time.monotonic() - self._written_at >= pause_s and (self._writing is None or self._writing.done()):
                self._start_writing()

    def health(self) -> Health:
        return Health(self._problem is None, 0, self._problem)

    def close(self, deadline: float) -> None:
        self._wait(deadline)
        if self._changed or self._learnt_more:
            self._start_writing()
            self._wait(deadline)

    def _wait(self, deadline: float) -> None:
        if self._writing and not wait([self._writing], max(0.0, deadline - time.monotonic())).done:
            raise LinkError(f"the targets could not be written to {self._path} in time")

    def _start_writing(self) -> None:
        targets = freeze_all(self._trackers)
        self._changed = self._learnt_more = False
        self._written_at = time.monotonic()
        self._writing = in_background(lambda: self._write(targets))

    def _open_all(self, path: Path) -> None:
        for target in read_targets(path).targets.values():
            target.thaw(self._settings)

    def _write(self, targets: dict[int, FrozenTarget]) -> None:
        try:
            write_targets(self._path, targets, self._first_boxes, None if self._owns_file else self._open_all)
            self._owns_file, self._problem = True, None
        except StorageError as error:
            if self._problem is None:
                logger.error("the targets will not survive a restart: %s", error)
            self._problem = str(error)
            self._written_at = time.monotonic() + RETRY_S
            self._changed = True
