"""The targets being tracked. What happens here depends on frames and changes alone, so it can be replayed."""

from edge_tracker.commands import MOST_TARGETS, Forget, Learn, Select
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.runtime.extent import extent_at
from edge_tracker.storage.change import Change
from edge_tracker.track import Box, Track
from edge_tracker.tracker import Tracker


class Targets:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self.trackers: dict[int, Tracker] = {}
        self.next_id = 1
        self._first_tracks: dict[int, Track] = {}
        """Of the targets that were learnt from the present frame, and so need no update on it."""

    def apply(self, change: Change, frame: Frame | None) -> Box | None:
        """Carry out a change before `frame`, and give the box that was learnt. One that fails changes nothing."""
        command = change.command
        if isinstance(command, Forget):
            self._forget(command.id)
            return None
        if command.add and len(self.trackers.keys() - {change.new_id}) >= MOST_TARGETS:
            raise CommandError(f"the limit is {MOST_TARGETS} targets: forget one first")
        if isinstance(command, Select | Learn):
            tracker, track = self._learn(command, change.seen_in or frame)
        else:
            assert change.loaded
            tracker, track = change.loaded.thaw(self.settings), None
        if not command.add:
            self._forget(None)
        self.trackers[change.new_id] = tracker
        self.next_id = max(self.next_id, change.new_id + 1)
        if track is None or change.seen_in:
            tracker.resume()
        else:
            self._first_tracks[change.new_id] = track
        return track and track.box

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
        """The given id if it exists, or with None the newest."""
        if not self.trackers:
            raise CommandError("there is no target")
        if target_id is not None and target_id not in self.trackers:
            raise CommandError(f"there is no target {target_id}; the ids are {', '.join(map(str, self.trackers))}")
        return target_id or max(self.trackers)

    def _learn(self, command: Select | Learn, frame: Frame | None) -> tuple[Tracker, Track]:
        if frame is None:
            raise CommandError("there is no signal, and so no frame to learn from")
        tracker = Tracker.from_settings(self.settings)
        return tracker, tracker.init(
            frame, command.box if isinstance(command, Select) else extent_at(frame, command.at)
        )

    def _forget(self, target_id: int | None) -> None:
        if target_id is None:
            self.trackers.clear()
        else:
            del self.trackers[self.find(target_id)]
