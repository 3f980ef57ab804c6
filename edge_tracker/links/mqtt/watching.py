"""Whether the unit can tell if a target is there. It cannot without frames, nor until it has searched after a gap."""

from edge_tracker.track import Record, State

SEARCH_S = 3.0  # This is long enough for a camera's exposure to settle.
SEARCH_FRAMES = 15  # A search advances frame by frame, so a slow camera needs longer.


class Watching:
    def __init__(self) -> None:
        self.can_tell = False
        self._search_began_s = 0.0
        self._frames_searched = 0

    def note(self, best: Record, after_gap: bool) -> None:
        """`best` is the record that stands for the whole unit."""
        if after_gap or best.state is State.NO_SIGNAL:
            self.can_tell, self._frames_searched = False, 0
        if self.can_tell or best.state is State.NO_SIGNAL:
            return
        if not self._frames_searched:
            self._search_began_s = best.time
        self._frames_searched += 1
        searched = self._frames_searched >= SEARCH_FRAMES and best.time - self._search_began_s >= SEARCH_S
        self.can_tell = searched or best.state is not State.LOST
