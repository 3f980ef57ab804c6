"""`--acquire motion`: a thing that travels for a few frames under a fixed camera becomes a target."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from edge_tracker.acquisition.movers import Mover, Shape, follow_shapes, shapes_of
from edge_tracker.acquisition.targets import Targets
from edge_tracker.acquisition.unattended import Unattended
from edge_tracker.config import Settings
from edge_tracker.frame import Frame
from edge_tracker.geometry.boxes import grown, holds_centre, overlap, shared_area
from edge_tracker.parameters.background import SETTLING_FRAMES
from edge_tracker.storage.change import Change, Correct
from edge_tracker.track import Box, State, Track

if TYPE_CHECKING:
    from edge_tracker.engines.priming import Priming

OWN_MARGIN = 0.25  # A shape within this share of a target's size is a part of it, such as a tail.
COMPANION_MASSES = 4
POOR_OVERLAP = 0.4  # A box that overlaps its moving shape by less has slipped, and is put back on it.


class Motion(Unattended):
    finds_targets = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._movers: list[Mover] = []
        self._bounds: list[Box] = []
        self._by_looks = settings.tracker.method != "background"
        self._under_fixed_camera: set[int] = set()
        """The targets that this started, unless the camera has moved since."""

    def changes(self, frame: Frame | None, targets: Targets) -> Iterator[Change]:
        yield from super().changes(frame, targets)
        background = targets.background
        if frame is None or background is None:
            return
        priming, background.priming = background.priming, None
        if background.moved:
            self._under_fixed_camera.clear()
        if not len(background.blobs) or not (self._by_looks or self.has_room(targets)):
            self._movers, self._bounds = [], []
            return
        shapes = shapes_of(background.blobs, background.cell, self.settings.smallest_px**2)
        self._movers, self._bounds = follow_shapes(self._movers, shapes), [shape.bounds for shape in shapes]
        if background.frames < SETTLING_FRAMES:
            return
        for mover in self._movers:
            shape = mover.shapes[-1]
            if not self.settings.smallest_px**2 <= shape.area <= self.settings.largest_px**2:
                continue
            owners = [key for key, track in self.tracks.items() if key in targets.trackers and _owns(track, shape)]
            if not owners and not any(_is_companion(shape, other) for other in shapes):
                is_new = priming is not None and _is_newcomer(shape, priming, background.cell)
                if is_new or (self.has_room(targets) and mover.is_visitor(frame.width, frame.height)):
                    self._under_fixed_camera.add(targets.next_id)
                    yield from self.start(shape.box, targets)
            elif len(owners) == 1 and self._has_slipped(owners[0], mover, frame):
                yield Correct(owners[0], shape.box)
                self.tracks = {**self.tracks, owners[0]: Track(shape.box, State.TRACKING, 1.0, (0.0, 0.0))}
        self._under_fixed_camera &= targets.trackers.keys()

    def is_absent(self, key: int, track: Track) -> bool:
        """A tracker that goes by looks can stay behind on the ground when its target has left."""
        if self._by_looks and key in self._under_fixed_camera:
            return track.state is State.LOST or not any(shared_area(track.box, bounds) for bounds in self._bounds)
        return track.state is State.LOST

    def _has_slipped(self, key: int, mover: Mover, frame: Frame) -> bool:
        """The target's box is lost, or is on a mere part of the heaviest shape that it touches."""
        track, shape = self.tracks[key], mover.shapes[-1]
        if not self._by_looks or key not in self._under_fixed_camera:
            return False
        if track.state is State.TRACKING and overlap(track.box, shape.box) >= POOR_OVERLAP:
            return False
        heaviest = next(other for other in self._movers if _owns(track, other.shapes[-1]))
        return mover is heaviest and mover.is_visitor(frame.width, frame.height)


def _owns(track: Track, shape: Shape) -> bool:
    """A lost target owns only what lies on its last place."""
    if track.state is State.LOST:
        return holds_centre(shape.bounds, track.box)
    return shared_area(grown(track.box, OWN_MARGIN * min(track.box.w, track.box.h)), shape.bounds) > 0


def _is_companion(shape: Shape, other: Shape) -> bool:
    """A faint shape beside a far heavier one is its reflection, its shadow or its tail."""
    if other.mass < COMPANION_MASSES * shape.mass:
        return False
    return shared_area(grown(other.box, max(other.box.w, other.box.h)), shape.bounds) > 0


def _is_newcomer(shape: Shape, priming: "Priming", cell: int) -> bool:
    """A thing in a file's first frame need not be seen to travel, if the rest of the file shows that it will."""
    left, top, width, height = (round(value / cell) for value in shape.bounds)
    return shape.is_thing and priming.is_usually_empty(left, top, left + width, top + height)
