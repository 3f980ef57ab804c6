"""Who is watching, and which pictures they may still point at.

A viewer holds two pictures: the one on its screen and the one on its way there. A picture that a user freezes is
therefore kept already, with no message that could come too late. A viewer that stalls costs two frames at most.
"""

from dataclasses import dataclass

from edge_tracker.links.web.pictures import Picture

MOST_VIEWERS = 8
POOL_BYTES = 64 * 2**20
STALLED_AFTER_S = 3.0
GONE_AFTER_S = 60.0


@dataclass(slots=True)
class Viewer:
    heard: float
    shown: str | None = None
    sent: str | None = None
    frozen: bool = False
    weights_for: int | None = None
    told_of_end: bool = False


class Viewers:
    """Only the server's thread uses this."""

    def __init__(self, pool_bytes: int = POOL_BYTES) -> None:
        self.newest: Picture | None = None
        self._pool_bytes = pool_bytes
        self._pool: dict[str, Picture] = {}  # The oldest picture comes first.
        self._viewers: dict[str, Viewer] = {}

    def admit(self, name: str, now: float) -> Viewer | None:
        """Give the viewer a place, or None if all are taken. A stalled viewer gives up its place to a new one."""
        if name not in self._viewers and len(self._viewers) >= MOST_VIEWERS:
            if len(self.watching(now)) >= MOST_VIEWERS:
                return None
            del self._viewers[min(self._viewers, key=lambda other: self._viewers[other].heard)]
        viewer = self._viewers.setdefault(name, Viewer(now))
        viewer.heard = now
        return viewer

    def watching(self, now: float) -> list[Viewer]:
        return [viewer for viewer in self._viewers.values() if now - viewer.heard < STALLED_AFTER_S]

    def add(self, picture: Picture) -> None:
        self.newest = self._pool[picture.key] = picture
        self._trim()

    def find(self, key: str) -> Picture | None:
        return self._pool.get(key)

    def forget_the_gone(self, now: float) -> None:
        self._viewers = {name: viewer for name, viewer in self._viewers.items() if now - viewer.heard < GONE_AFTER_S}
        self._trim()

    @property
    def kept_bytes(self) -> int:
        return sum(picture.size_bytes for picture in self._pool.values())

    def _trim(self) -> None:
        """Drop the pictures that nobody holds. Past the limit, drop the oldest too, with the frozen ones last."""
        viewers = self._viewers.values()
        held = {key for viewer in viewers for key in (viewer.shown, viewer.sent)}
        frozen = {viewer.shown for viewer in viewers if viewer.frozen}
        for key in sorted(self._pool, key=lambda key: (key in held, key in frozen)):
            if self._pool[key] is not self.newest and (key not in held or self.kept_bytes > self._pool_bytes):
                del self._pool[key]
