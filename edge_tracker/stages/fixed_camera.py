"""What the background model adds to a run: each target's angle, and word that the camera has moved."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from edge_tracker.commands import Event
from edge_tracker.errors import StorageError
from edge_tracker.frame import Frame
from edge_tracker.parameters.background import MOVED_FRAMES, SETTLING_FRAMES
from edge_tracker.stages.stage import Stage
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Record, Track

if TYPE_CHECKING:
    from edge_tracker.engines.background import Background
    from edge_tracker.tracker import Tracker

ANGLE_STEPS = 100

logger = logging.getLogger(__name__)


class FixedCamera(Stage):
    name = "background"

    def __init__(self, background: "Background", trackers: Mapping[int, "Tracker"], is_method: bool) -> None:
        """Unless the method is `background`, the model only finds motion, and a replay has no need of it."""
        self._background = background
        self._trackers = trackers
        self._is_method = is_method
        self._is_moving = self._has_warned = False

    def columns(self) -> Sequence[str]:
        return ("angle_deg",) if self._is_method else ()

    def apply(self, frame: Frame | None, tracks: Mapping[int, Track], records: list[Record]) -> Sequence[Event]:
        if self._is_method:
            for place, record in enumerate(records):
                if (
                    record.id
                    and record.x is not None
                    and (angle_deg := self._trackers[record.id].angle_deg) is not None
                ):
                    records[place] = record._replace(angle_deg=round(angle_deg * ANGLE_STEPS) / ANGLE_STEPS)
        if self._is_moving:
            self._is_moving = self._background.frames < SETTLING_FRAMES
        elif self._background.moved == MOVED_FRAMES:
            if not self._has_warned:
                effect = "the background method loses its targets" if self._is_method else "motion starts no target"
                logger.warning("the camera moved at frame %d: %s until the view is still", records[0].frame, effect)
            self._is_moving = self._has_warned = True
            return [Event("camera_moved", records[0].frame, records[0].time)]
        return ()

    def snapshot(self) -> FrozenTarget | None:
        return FrozenTarget.of_arrays(self._background.snapshot()) if self._is_method else None

    def restore(self, snapshot: Any) -> None:
        try:
            self._background.restore(msgspec.convert(snapshot, FrozenTarget).to_arrays())
        except StorageError as error:
            logger.warning("the background is learnt afresh, since the recorded one does not fit: %s", error)
