"""OpenCV's trackers with their default settings, behind the same two calls as ours."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge_tracker.frame import Pixels
from edge_tracker.track import Box, State, Track

# The contrib build has names that the plain build's type stubs lack.
contrib: Any = cv2

HUES = 180
VIVID = np.array([0, 60, 32]), np.array([HUES, 255, 255])
CONVERGENCE = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 10, 1


class Peer:
    """A tracker that reports a failure keeps its last box."""

    def init(self, image: Pixels, box: Box) -> Track:
        height, width = image.shape[:2]
        left, top = min(max(round(box.x), 0), width - 1), min(max(round(box.y), 0), height - 1)
        right, bottom = min(round(box.x + box.w), width), min(round(box.y + box.h), height)
        self._box = box
        self._start(image, (left, top, max(right - left, 1), max(bottom - top, 1)))
        return self._track(True)

    def update(self, image: Pixels) -> Track:
        try:
            found, box = self._step(image)
        except cv2.error:  # Some trackers raise when their box leaves the frame.
            found = False
        if found:
            self._box = Box(*box)
        return self._track(found)

    def _track(self, found: bool) -> Track:
        return Track(self._box, State.TRACKING if found else State.LOST, float(found), (0, 0))

    def _start(self, image: Pixels, window: tuple[int, int, int, int]) -> None:
        raise NotImplementedError

    def _step(self, image: Pixels) -> tuple[bool, Any]:
        raise NotImplementedError


class OpenCvTracker(Peer):
    def __init__(self, create: Callable[[], Any]) -> None:
        self._tracker = create()

    def _start(self, image: Pixels, window: tuple[int, int, int, int]) -> None:
        self._tracker.init(image, window)

    def _step(self, image: Pixels) -> tuple[bool, Any]:
        return self._tracker.update(image)


class HueShift(Peer):
    """meanShift or CamShift on the back-projection of the target's hues."""

    def __init__(self, climb: Callable[..., Any]) -> None:
        self._climb = climb

    def _start(self, image: Pixels, window: tuple[int, int, int, int]) -> None:
        x, y, w, h = self._window = window
        target = cv2.cvtColor(image[y : y + h, x : x + w], cv2.COLOR_BGR2HSV)
        self._hues = cv2.calcHist([target], [0], cv2.inRange(target, *VIVID), [HUES], [0, HUES])
        cv2.normalize(self._hues, self._hues, 0, 255, cv2.NORM_MINMAX)

    def _step(self, image: Pixels) -> tuple[bool, Any]:
        weights = cv2.calcBackProject([cv2.cvtColor(image, cv2.COLOR_BGR2HSV)], [0], self._hues, [0, HUES], 1)
        _, window = self._climb(weights, self._window, CONVERGENCE)
        found = min(window[2:]) > 0
        if found:
            self._window = window
        return found, window


def nanotrack(backbone: Path, head: Path) -> Peer:
    models = contrib.TrackerNano_Params()
    models.backbone, models.neckhead = str(backbone), str(head)
    return OpenCvTracker(partial(contrib.TrackerNano_create, models))


PEERS: dict[str, Callable[[], Peer]] = {
    "CSRT": lambda: OpenCvTracker(contrib.TrackerCSRT_create),
    "KCF": lambda: OpenCvTracker(contrib.TrackerKCF_create),
    "MOSSE": lambda: OpenCvTracker(contrib.legacy.TrackerMOSSE_create),
    "MedianFlow": lambda: OpenCvTracker(contrib.legacy.TrackerMedianFlow_create),
    "meanShift": partial(HueShift, cv2.meanShift),
    "CamShift": partial(HueShift, cv2.CamShift),
}
