"""`Tracker` behind the interface of OpenCV's trackers, for scripts that were written for `cv2.TrackerCSRT`."""

from collections.abc import Sequence
from typing import Self

from edge_tracker.errors import SettingError
from edge_tracker.frame import AnyArray, Frame
from edge_tracker.track import State, Track
from edge_tracker.tracker import Tracker

Rectangle = tuple[int, int, int, int]

NO_BOX = 0, 0, 0, 0


class OpenCVTracker:
    """Pass a `Tracker` to choose its method or options."""

    def __init__(self, tracker: Tracker | None = None) -> None:
        if not isinstance(tracker, Tracker | None):
            raise SettingError(
                f'OpenCVTracker takes a Tracker, as in OpenCVTracker(Tracker("histogram")), not {tracker!r:.80}'
            )
        self.tracker = tracker or Tracker()
        self.track: Track | None = None
        """The last result in full, with its state, confidence and velocity."""

    @classmethod
    def create(cls, tracker: Tracker | None = None) -> Self:
        return cls(tracker)

    def init(self, image: Frame | AnyArray, boundingBox: Sequence[float] | AnyArray) -> bool:
        """Learn the target. It returns True, as `cv2.legacy`'s trackers do; a bad box raises `BoxError`."""
        self.track = self.tracker.init(image, boundingBox)
        return True

    def update(self, image: Frame | AnyArray) -> tuple[bool, Rectangle]:
        """Say whether the target is seen, and give its box within the image. An unseen target's box is all zeros."""
        frame = Frame.of(image)
        self.track = track = self.tracker.update(frame)
        if track.state is not State.TRACKING:
            return False, NO_BOX
        x, y, w, h = track.box
        (x, w), (y, h) = _whole_pixels(x, w, frame.width), _whole_pixels(y, h, frame.height)
        return True, (x, y, w, h)


def _whole_pixels(start: float, length: float, pixels: int) -> tuple[int, int]:
    """Round a span and cut it to the image, so that slicing the image by it always gives some pixels."""
    first = min(max(round(start), 0), pixels - 1)
    return first, max(min(round(start) + round(length), pixels) - first, 1)
