"""What the acquirers that need no person have in common: the limit, the zones, and dropping what stays lost."""

from collections.abc import Iterator, Mapping

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.targets import Targets
from edge_tracker.config import Settings
from edge_tracker.errors import BoxError, EdgeTrackerError
from edge_tracker.frame import Frame
from edge_tracker.geometry.zone import Zone
from edge_tracker.storage.change import Add, Change, Remove
from edge_tracker.track import Box, State, Track


class Unattended(Acquirer):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings.acquire
        self.tracks: Mapping[int, Track] = {}
        """Those of the last frame."""
        self._zones = [Zone(name, settings.zones[name]) for name in self.settings.zones]
        self._absent_since_ns: dict[int, int] = {}

    def changes(self, frame: Frame | None, targets: Targets) -> Iterator[Change]:
        if frame:
            for key, since_ns in self._absent_since_ns.items():
                if key in targets.trackers and frame.time_ns - since_ns > self.settings.forget_after_s * 1e9:
                    yield Remove(key)

    def refused(self, change: Change, error: EdgeTrackerError) -> None:
        """A box at the frame's edge may be too small to learn. The thing is offered again as it comes into view."""
        if not isinstance(error, BoxError):
            raise error

    def observe(self, frame: Frame | None, tracks: Mapping[int, Track], targets: Targets) -> None:
        self.tracks, since_ns = tracks, self._absent_since_ns
        absent = [key for key, track in tracks.items() if self.is_absent(key, track)]
        self._absent_since_ns = {key: since_ns.get(key, frame.time_ns) for key in absent} if frame else {}

    def is_absent(self, key: int, track: Track) -> bool:
        """Whether this frame counts towards dropping the target."""
        return track.state is State.LOST

    def has_room(self, targets: Targets) -> bool:
        return len(targets.trackers) < self.settings.most or any(map(targets.trackers.get, self._absent_since_ns))

    def start(self, box: Box, targets: Targets, marker: int | None = None) -> Iterator[Change]:
        """Start a target if the zones and the limit allow. The one that has been absent longest makes room for it."""
        if self.has_room(targets) and (not self._zones or any(zone.contains(*box.centre) for zone in self._zones)):
            if len(targets.trackers) >= self.settings.most:
                absent = self._absent_since_ns.keys() & targets.trackers.keys()
                yield Remove(min(absent, key=lambda key: (self._absent_since_ns[key], key)))
            yield Add(targets.next_id, box, marker=marker)
