"""Keep two ids off one object, for the methods that know a target by its looks.

Where two boxes claim one object, the weaker goes on as coasting. A target that is not being tracked is shown the frame
with the tracked ones painted out, so that it finds its own object or nothing.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from edge_tracker.core.target import COASTING, TRACKING
from edge_tracker.frame import Frame
from edge_tracker.geometry.boxes import grown, holds_centre
from edge_tracker.track import Box, State, Track
from edge_tracker.tracker import Tracker

LIKE_AREAS = 4  # Boxes whose areas differ by more than this factor are on a part and its whole, such as a face.
PAINT_MARGIN = 0.1  # This share of a box's shorter side is painted out round it too.


def update_rivals(trackers: Mapping[int, Tracker], known: Mapping[int, Track], frame: Frame) -> dict[int, Track]:
    """Update every tracker whose track in this frame is not `known` yet. Those that are known have first claim."""
    waiting = [key for key in trackers if key not in known]
    tracks = {key: trackers[key].update(frame) for key in waiting if _target(trackers[key])["state"] == TRACKING}
    claimed: list[Box] = []

    def settle(key: int, track: Track) -> None:
        if track.state is State.TRACKING:
            if any(_is_same_object(track.box, box) for box in claimed):
                _target(trackers[key])["state"] = COASTING
                track = track._replace(state=State.COASTING)
            else:
                claimed.append(track.box)
        tracks[key] = track

    for key, track in [*known.items(), *sorted(tracks.items(), key=lambda item: -item[1].confidence)]:
        settle(key, track)
    painted: dict[tuple[Box, ...], Frame] = {(): frame}
    for key in waiting:
        if key not in tracks:
            own = trackers[key].engine.box
            hidden = tuple(box for box in claimed if _are_alike(own, box))
            if hidden not in painted:
                painted[hidden] = painted_out(frame, hidden)
            settle(key, trackers[key].update(painted[hidden]))
    return {key: tracks[key] for key in trackers}


def painted_out(frame: Frame, boxes: Sequence[Box]) -> Frame:
    """A copy in which each box has the mean colour of its rim."""
    pixels = frame.planes.pixels.copy()
    copy = Frame(frame.planes._replace(pixels=pixels), frame.index, frame.time_ns)
    for plane, shrink in [(copy.y, 1), (copy.u, 2), (copy.v, 2)][: 3 if frame.has_colour else 1]:
        for box in boxes:
            x, y, w, h = (value / shrink for value in grown(box, PAINT_MARGIN * min(box.w, box.h)))
            patch = plane[max(int(y), 0) : int(y + h) + 1, max(int(x), 0) : int(x + w) + 1]
            if patch.size:
                rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
                patch[:] = int(rim.sum()) // len(rim)
    pixels.setflags(write=False)
    return copy


def _target(tracker: Tracker) -> np.record:
    return tracker.engine.state["target"]


def _is_same_object(first: Box, second: Box) -> bool:
    return holds_centre(first, second) and holds_centre(second, first) and _are_alike(first, second)


def _are_alike(first: Box, second: Box) -> bool:
    smaller, larger = sorted((first.w * first.h, second.w * second.h))
    return larger <= LIKE_AREAS * smaller
