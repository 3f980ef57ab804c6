"""The targets being tracked. What happens here depends on frames and changes alone, so it can be replayed."""

import logging

from edge_tracker.acquisition.tap import extent_at
from edge_tracker.commands import MOST_TARGETS
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Add, Change, Remove, Restore, Tap
from edge_tracker.track import Box, Track
from edge_tracker.tracker import Tracker

logger = logging.getLogger(__name__)


class Targets:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self.trackers: dict[int, Tracker] = {}
        self.next_id = 1
        self.revision = 0
        """The number of changes so far."""
        self.announce = False
        """Each new box and its verdict become a message."""
        self._changes: list[Change] = []
        self._first_tracks: dict[int, Track] = {}
        """The tracks of the targets that were learnt from the present frame, and so need no update on it."""

    def apply(self, change: Change, frame: Frame | None) -> Box | None:
        """Carry out a change before `frame`, and give the box that was learnt. One that fails changes nothing."""
        box = None
        match change:
            case Add() | Tap():
                box = self._learn(change, require_frame(change.seen_in or frame))
            case Restore():
                self._admit(change, change.target.thaw(self.settings)).resume()
            case Remove(id=None):
                self.trackers.clear()
            case Remove():
                del self.trackers[self.find(change.id)]
        self._changes.append(change)
        self.revision += 1
        return box

    def take_changes(self) -> list[Change]:
        """Give the changes that were applied since the last call."""
        changes, self._changes = self._changes, []
        return changes

    def update(self, frame: Frame) -> dict[int, Track]:
        tracks = {}
        for key, tracker in self.trackers.items():
            tracks[key] = self._first_tracks[key] if key in self._first_tracks else tracker.update(frame)
        self._first_tracks.clear()
        return tracks

    def resume(self) -> None:
        for tracker in self.trackers.values():
            tracker.resume()

    def find(self, target_id: int | None) -> int:
        """Check that the id exists, and return it. None stands for the newest target."""
        if not self.trackers:
            raise CommandError("there is no target")
        if target_id is not None and target_id not in self.trackers:
            raise CommandError(f"there is no target {target_id}; the ids are {', '.join(map(str, self.trackers))}")
        return target_id or max(self.trackers)

    def _learn(self, change: Add | Tap, frame: Frame) -> Box:
        tracker = Tracker.from_settings(self.settings)
        track = tracker.init(frame, change.box if isinstance(change, Add) else extent_at(frame, change.at))
        self._admit(change, tracker)
        if change.seen_in:
            tracker.resume()
        else:
            self._first_tracks[change.id] = track
        if self.announce:
            sides = ",".join(f"{side:g}" for side in track.box)
            logger.info("target %d at %s is %s", change.id, sides, tracker.verdict)
        return track.box

    def _admit(self, change: Add | Tap | Restore, tracker: Tracker) -> Tracker:
        if change.replaces_all:
            self.trackers.clear()
        elif len(self.trackers.keys() - {change.id}) >= MOST_TARGETS:
            raise CommandError(f"the limit is {MOST_TARGETS} targets: forget one first")
        self.trackers[change.id] = tracker
        self.next_id = max(self.next_id, change.id + 1)
        return tracker


def require_frame(frame: Frame | None) -> Frame:
    if frame is None:
        raise CommandError("there is no signal, and so no frame to learn from")
    return frame
