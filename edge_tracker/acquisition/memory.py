"""Keep the present targets on disk, so that they are looked for again after a restart."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.targets import Targets
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import EdgeTrackerError, LinkError, StorageError
from edge_tracker.frame import Frame
from edge_tracker.storage.background import in_background
from edge_tracker.storage.change import Change, Restore
from edge_tracker.storage.frozen_target import FrozenTarget, freeze_all
from edge_tracker.storage.saved_targets import read_targets, write_targets
from edge_tracker.track import Box, State, Track
from edge_tracker.tracker import Tracker

AFTER_CHANGE_S = 0.5
REFRESH_S = 600.0
RETRY_S = 10.0

logger = logging.getLogger(__name__)


class TargetMemory(Acquirer):
    """The file is written when the targets change, at exit, and seldom in between, which spares an SD card."""

    name = "targets"

    def __init__(self, path: Path, first_boxes: Sequence[Box], settings: TrackerSettings, recall: bool) -> None:
        self._path = path
        self._settings = settings
        self._owns_file = False
        self._first_boxes = tuple(first_boxes)
        self._trackers: Mapping[int, Tracker] = {}
        self._changed = False
        self._learnt_more = False
        self._written_at = time.monotonic() - AFTER_CHANGE_S
        self._writing: Future[None] | None = None
        self._to_recall = self._read() if recall else {}
        self._revision = 0

    def changes(self, frame: Frame | None, targets: Targets) -> Iterator[Change]:
        if self._to_recall:
            for target_id, target in self._to_recall.items():
                yield Restore(target_id, target)
                if target_id in targets.trackers:
                    logger.info("looking for target %d of the last run", target_id)
            # These targets are on the disk already, so their changes call for no write.
            self._to_recall, self._revision = {}, targets.revision

    def refused(self, change: Change, error: EdgeTrackerError) -> None:
        logger.warning("target %d of the last run is not looked for: %s", change.id, error)

    def observe(self, frame: Frame | None, tracks: Mapping[int, Track], targets: Targets) -> None:
        self._trackers = targets.trackers
        if targets.revision != self._revision:
            self._changed, self._revision = True, targets.revision
        self._learnt_more = self._learnt_more or any(track.state is State.TRACKING for track in tracks.values())
        if self._changed or self._learnt_more:
            pause_s = AFTER_CHANGE_S if self._changed else REFRESH_S
            if time.monotonic() - self._written_at >= pause_s and (self._writing is None or self._writing.done()):
                self._start_writing()

    def close(self, deadline: float) -> None:
        self._wait(deadline)
        if self._changed or self._learnt_more:
            self._start_writing()
            self._wait(deadline)

    def _read(self) -> dict[int, FrozenTarget]:
        """Give the last run's targets, unless the settings have been given other boxes since."""
        try:
            if not self._path.exists():
                return {}
            remembered = read_targets(self._path)
        except (StorageError, OSError) as error:
            logger.warning("the last targets are not looked for: %s", error)
            return {}
        return remembered.targets if self._first_boxes in ((), remembered.first_boxes) else {}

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
            self._owns_file, self.problem = True, None
        except StorageError as error:
            if self.problem is None:
                logger.error("the targets will not survive a restart: %s", error)
            self.problem = str(error)
            self._written_at = time.monotonic() + RETRY_S
            self._changed = True
