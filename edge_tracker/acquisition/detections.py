"""The `detections` command: an outside detector's boxes correct the targets that they match, and may start others."""

import math
from collections.abc import Mapping, Sequence

from edge_tracker.acquisition.catching_up import catch_up
from edge_tracker.acquisition.history import LATEST_BOX_S, History
from edge_tracker.acquisition.targets import Targets, require_frame
from edge_tracker.acquisition.unattended import Unattended
from edge_tracker.commands import Detections
from edge_tracker.config import Settings
from edge_tracker.engines.choosing import visible_box
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.geometry.boxes import holds_centre, overlap
from edge_tracker.storage.change import Add, Change, Correct, Restore
from edge_tracker.track import Box, State, Track

LEAST_OVERLAP = 0.1
GOOD_OVERLAP = 0.9  # A target that is tracked this well is left alone, and keeps all that it has learnt.
MOST_MISSES = 2  # A target that no box has matched in this many commands has strayed, and takes a spare box.


class OutsideDetector(Unattended):
    def __init__(self, settings: Settings, history: History) -> None:
        super().__init__(settings)
        self.history = history
        self._started: set[int] = set()
        self._misses: dict[int, int] = {}
        """For each target, the commands in a row that did not match it."""
        self._served_frame: int | None = None

    def is_absent(self, key: int, track: Track) -> bool:
        """A target that a person chose is kept, however long it is lost."""
        return key in self._started and track.state is State.LOST

    def carry_out(self, command: Detections, frame: Frame | None, targets: Targets) -> list[int | None]:
        """Give the id that each box went to. If one box is bad, nothing changes."""
        frame = require_frame(frame)
        boxes = [visible_box(box, frame) for box in command.boxes]
        if frame.index == self._served_frame:
            raise CommandError("too many detections: the limit is one command for each frame")
        seen_in, tracks = frame, self.tracks
        if command.frame is not None:
            self.history.keep(LATEST_BOX_S)
            if command.frame != frame.index and boxes:
                seen_in, tracks = self.history.find(command.frame, frame)
        self._served_frame = frame.index
        # A target that began after that frame is compared where it is now.
        tracks = {key: track for key in targets.trackers if (track := tracks.get(key) or self.tracks.get(key))}
        ids = self._match(boxes, tracks)
        for place, box in enumerate(boxes):
            changes: Sequence[Change] = ()
            if key := ids[place]:
                if tracks[key].state is not State.TRACKING or overlap(tracks[key].box, box) < GOOD_OVERLAP:
                    changes = [Correct(key, box)]
            elif command.start and not any(_is_on(track, box) for track in tracks.values()):
                changes = list(self.start(box, targets))
            for change in changes:
                if isinstance(change, Add):
                    ids[place], self._misses[change.id] = change.id, 0
                    self._started = {*self._started, change.id} & {*targets.trackers, change.id}
                    tracks[change.id] = Track(box, State.TRACKING, 1.0, (0.0, 0.0))
                if isinstance(change, Add | Correct) and seen_in is not frame:
                    late = catch_up(box, seen_in, self.history.after(seen_in), frame, targets)
                    change = Restore(change.id, late.target, goes_on=True)
                targets.apply(change, frame)
            if key:
                self._absent_since_ns.pop(key, None)
        return ids

    def _match(self, boxes: Sequence[Box], tracks: Mapping[int, Track]) -> list[int | None]:
        """The best overlaps pair off first. Then lost and strayed targets take the nearest boxes that are left."""
        ids: list[int | None] = [None] * len(boxes)
        pairs = [
            (place, key, overlap(box, track.box)) for place, box in enumerate(boxes) for key, track in tracks.items()
        ]
        for place, key, shared in sorted(pairs, key=lambda pair: -pair[2]):
            if shared >= LEAST_OVERLAP and ids[place] is None and key not in ids:
                ids[place] = key
        self._misses = {key: 0 if key in ids else self._misses.get(key, 0) + 1 for key in tracks}
        for place, key, _ in sorted(
            pairs, key=lambda pair: math.dist(boxes[pair[0]].centre, tracks[pair[1]].box.centre)
        ):
            is_adrift = tracks[key].state is State.LOST or self._misses[key] >= MOST_MISSES
            is_spare = ids[place] is None and not any(_is_on(tracks[other], boxes[place]) for other in ids if other)
            if is_adrift and is_spare and key not in ids:
                ids[place], self._misses[key] = key, 0
        return ids


def _is_on(track: Track, box: Box) -> bool:
    """Detectors can give two boxes for one object."""
    return track.state.has_position and holds_centre(track.box, box) and holds_centre(box, track.box)
