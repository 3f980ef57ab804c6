"""The targets being tracked. What happens here depends on frames and changes alone, so it can be replayed."""

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING

from edge_tracker.acquisition.rivals import update_rivals
from edge_tracker.acquisition.tap import extent_at
from edge_tracker.acquisition.taps import LastTap
from edge_tracker.commands import MOST_TARGETS
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.engines.choosing import visible_box
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Add, Change, Correct, Remove, Restore, Tap
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Box, State, Track
from edge_tracker.tracker import Tracker

if TYPE_CHECKING:
    from edge_tracker.engines.background import Background

logger = logging.getLogger(__name__)


class Targets:
    def __init__(self, settings: TrackerSettings, watches_motion: bool = False) -> None:
        self.settings = settings
        self.background = _background_for(settings, watches_motion)
        self.shared_background = self.background if settings.method == "background" else None
        """The same model, if the trackers use it too."""
        self.markers: dict[int, int] = {}
        """The marker's number, for each target that began on one."""
        self.trackers: dict[int, Tracker] = {}
        self.next_id = 1
        self.last_tap: LastTap | None = None
        self.revision = 0
        """The number of changes so far."""
        self.announce = False
        """Each new box and its verdict become a message."""
        self._changes: list[Change] = []
        self._first_tracks: dict[int, Track] = {}
        """The tracks of the targets that were learnt from the present frame, and so need no update on it."""
        self._tracks: dict[int, Track] = {}
        self._seen: Frame | None = None
        self._seated_revision = 0
        self._may_skip = False

    def see(self, frame: Frame) -> None:
        """Show a frame to the background model, once, before anything else looks at it."""
        if self.background and frame is not self._seen:
            self._seen = frame
            if self.shared_background:
                self._seat(frame)
            elif self._may_skip:
                self._may_skip = False
                return
            else:
                self.background.hold([track.box for track in self._tracks.values() if track.state is not State.LOST])
            self.background.observe(frame)
            # While nothing stirs, every second frame is enough to wait for motion.
            self._may_skip = not self.trackers and self.background.is_quiet

    def apply(self, change: Change, frame: Frame | None) -> Box | None:
        """Carry out a change before `frame`, and give the box that was learnt. One that fails changes nothing."""
        box = None
        match change:
            case Add() | Tap():
                box = self._learn(change, require_frame(change.seen_in or frame))
            case Correct():
                box = self._correct(change, require_frame(frame))
            case Restore():
                tracker = self._admit(change, self.thawed(change.target))
                if not change.goes_on:
                    tracker.resume()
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
        self.see(frame)
        known = {key: track for key, track in self._first_tracks.items() if key in self.trackers}
        if self.shared_background and self._seated_revision != self.revision:
            self._seat(frame)
        if len(self.trackers) > 1 and not self.shared_background:
            self._tracks = update_rivals(self.trackers, known, frame)
        else:
            self._tracks = {key: known.get(key) or tracker.update(frame) for key, tracker in self.trackers.items()}
        self._first_tracks.clear()
        self._seen = None
        return self._tracks

    def thawed(self, target: FrozenTarget) -> Tracker:
        tracker = self._new_tracker()
        tracker.restore(target.to_arrays())
        return tracker

    def adopted(self, tracker: Tracker) -> Tracker:
        """The tracker or, if it has a background model of its own, a copy that shares this run's."""
        return self.thawed(FrozenTarget.of(tracker)) if self.shared_background else tracker

    def resume(self) -> None:
        for tracker in self.trackers.values():
            tracker.resume()

    def shift(self, right: int, down: int) -> None:
        for tracker in self.trackers.values():
            tracker.shift(right, down)

    def box_of(self, target_id: int) -> Box | None:
        """Where a target was last seen, unless it is lost or gone."""
        track = self._first_tracks.get(target_id) or self._tracks.get(target_id)
        return track.box if track and target_id in self.trackers and track.state is not State.LOST else None

    def find(self, target_id: int | None) -> int:
        """Check that the id exists, and return it. None stands for the newest target."""
        if not self.trackers:
            raise CommandError("there is no target")
        if target_id is not None and target_id not in self.trackers:
            raise CommandError(f"there is no target {target_id}; the ids are {', '.join(map(str, self.trackers))}")
        return target_id or max(self.trackers)

    def _learn(self, change: Add | Tap, frame: Frame) -> Box:
        if self.shared_background and not change.seen_in:
            self.see(frame)
            self._seat(frame, without=self.trackers.keys() if change.replaces_all else {change.id})
        # The run's background model knows only the present frame.
        tracker = Tracker.from_settings(self.settings) if change.seen_in else self._new_tracker()
        track = tracker.init(frame, change.box if isinstance(change, Add) else extent_at(frame, change.at))
        tracker = self._admit(change, self.adopted(tracker) if change.seen_in else tracker)
        if isinstance(change, Add) and change.marker is not None:
            self.markers = {key: number for key, number in self.markers.items() if key in self.trackers}
            self.markers[change.id] = change.marker
        if change.seen_in:
            tracker.resume()
        else:
            self._first_tracks[change.id] = track
        if self.announce:
            sides = ",".join(f"{side:g}" for side in track.box)
            logger.info("target %d at %s is %s", change.id, sides, tracker.verdict)
        return track.box

    def _correct(self, change: Correct, frame: Frame) -> Box:
        tracker, box = self.trackers[self.find(change.id)], visible_box(change.box, frame)
        self.see(frame)
        if change.id not in self._first_tracks:
            self._seat(frame)
            tracker.update(frame)  # This keeps the velocity fresh, even if every frame brings a correction.
        self._seat(frame, without={change.id})
        tracker.is_guess = False
        self._first_tracks[change.id] = tracker.correct(frame, box)
        return box

    def _new_tracker(self) -> Tracker:
        tracker = Tracker.from_settings(self.settings)
        if self.shared_background:
            tracker.engine = self.shared_background.new_engine(self.settings)
        return tracker

    def _seat(self, frame: Frame, without: Collection[int] = ()) -> None:
        if self.shared_background:
            engines = [tracker.engine for key, tracker in self.trackers.items() if key not in without]
            self.shared_background.seat(engines, frame)
            self._seated_revision = -1 if without else self.revision

    def _admit(self, change: Add | Tap | Restore, tracker: Tracker) -> Tracker:
        if change.replaces_all:
            self.trackers.clear()
        elif len(self.trackers.keys() - {change.id}) >= MOST_TARGETS:
            raise CommandError(f"the limit is {MOST_TARGETS} targets: forget one first")
        self.trackers[change.id] = tracker
        if self.last_tap and self.last_tap.target_id == change.id and change.id == self.next_id:
            tracker.is_guess = self.last_tap.extent.is_guess
        self._first_tracks.pop(change.id, None)
        self.next_id = max(self.next_id, change.id + 1)
        return tracker


def _background_for(settings: TrackerSettings, watches_motion: bool) -> "Background | None":
    if settings.method != "background" and not watches_motion:
        return None
    from edge_tracker.engines.background import FloatBackground, IntegerBackground

    is_twin = settings.method == "background" and settings.arithmetic == "float"
    return FloatBackground() if is_twin else IntegerBackground()


def require_frame(frame: Frame | None) -> Frame:
    if frame is None:
        raise CommandError("there is no signal, and so no frame to learn from")
    return frame
