"""Corrects for how a camera is mounted and which lens it has."""

import math

import numpy as np

from edge_tracker.config.source import Flip, SourceSettings
from edge_tracker.frame import Frame, Planes
from edge_tracker.sources.relay import Relay
from edge_tracker.sources.source import Source
from edge_tracker.track import Box


class MountedSource(Relay):
    """Flips the frames and their ground truth, and states the field of view. Both follow from the first frame."""

    def __init__(self, inner: Source, settings: SourceSettings) -> None:
        super().__init__(inner)
        self._settings = settings
        self._size: tuple[int, int] | None = None
        self._truth = inner.truth
        if settings.field_of_view_deg is not None:
            # A log chooses its columns before the first frame, which then gives the true shape.
            self.field_of_view_deg = both_angles(settings.field_of_view_deg, 1, 1)
        self._view_deg = self.field_of_view_deg

    def read(self, timeout_s: float) -> Frame | None:
        try:
            frame = self._read_inner(timeout_s)
            if frame is not None and self._size != (frame.width, frame.height):
                self._fit_to(frame.width, frame.height)
        finally:
            self.truth, self.field_of_view_deg = self._truth, self._view_deg
        self.clock_offset_ns = self._inner.clock_offset_ns
        return frame if frame is None or self._settings.flip == "none" else flipped(frame, self._settings.flip)

    def _fit_to(self, width: int, height: int) -> None:
        self._size = width, height
        if self._settings.field_of_view_deg is not None:
            self._view_deg = both_angles(self._settings.field_of_view_deg, width, height)
        if self._inner.truth is not None and self._settings.flip != "none":
            self._truth = [box and _flipped_box(box, self._settings.flip, width, height) for box in self._inner.truth]


def mirrored_axes(flip: Flip) -> tuple[bool, bool]:
    """Left to right, and top to bottom."""
    return flip in ("horizontal", "both"), flip in ("vertical", "both")


def both_angles(angles: float | tuple[float, ...], width: int, height: int) -> tuple[float, float]:
    return (angles[0], angles[1]) if isinstance(angles, tuple) else (angles, narrowed(angles, height / width))


def narrowed(angle_deg: float, share: float) -> float:
    """The angle that the middle share of a view takes up."""
    return 2 * math.degrees(math.atan(share * math.tan(math.radians(angle_deg) / 2)))


def flipped(frame: Frame, flip: Flip) -> Frame:
    import cv2

    code = {"vertical": 0, "horizontal": 1, "both": -1}[flip]
    y, u, v = frame.y, frame.u, frame.v
    pixels = np.empty(y.size + u.size + v.size, np.uint8)
    for plane, start in ((y, 0), (u, y.size), (v, y.size + u.size)):
        if plane.size:
            cv2.flip(plane, code, pixels[start : start + plane.size].reshape(plane.shape))
    pixels.setflags(write=False)
    rows, columns = u.shape
    planes = Planes(pixels, frame.width, frame.height, frame.width, y.size, y.size + u.size, columns, rows, columns)
    return Frame(planes, frame.index, frame.time_ns)


def _flipped_box(box: Box, flip: Flip, width: int, height: int) -> Box:
    across, down = mirrored_axes(flip)
    return box._replace(x=width - box.x - box.w if across else box.x, y=height - box.y - box.h if down else box.y)
