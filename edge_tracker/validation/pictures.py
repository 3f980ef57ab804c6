"""The few small pictures that the report shows."""

from base64 import b64encode
from typing import NamedTuple

import cv2
import numpy as np

from edge_tracker.frame import Frame, Pixels
from edge_tracker.track import Box
from edge_tracker.validation.trace import Trace

PICTURE_SIDE = 360
WORST_FRAMES = 6
MARGIN = 0.6
VIEW_SHAPE = np.array([4, 3])


class Picture(NamedTuple):
    address: str
    """A data URL."""
    view: Box
    """The part of the frame that it shows."""


class WorstFrame(NamedTuple):
    error: float
    source: str
    trace: Trace
    """Of this one frame."""
    picture: Picture


class WorstFrames:
    """The frames with the largest one-step position error so far."""

    def __init__(self) -> None:
        self.kept: list[WorstFrame] = []

    def offer(self, source: str, frame: Frame, trace: Trace) -> None:
        error = float(trace.position_errors[0])
        if trace.following[0] and (len(self.kept) < WORST_FRAMES or error > self.kept[-1].error):
            view = _view_round(np.concatenate([trace.integer["box"], trace.stepped["box"]]), frame)
            self.kept.append(WorstFrame(error, source, trace, picture_of(frame, view)))
            self.kept = sorted(self.kept, key=lambda worst: -worst.error)[:WORST_FRAMES]


def picture_of(frame: Frame, view: Box | None = None) -> Picture:
    x, y, w, h = map(int, view or (0, 0, frame.width, frame.height))
    image, scale = frame.to_bgr()[y : y + h, x : x + w], min(PICTURE_SIDE / max(w, h), 1)
    size = max(round(w * scale), 1), max(round(h * scale), 1)
    return Picture(
        data_url(np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)), Box(x, y, w, h)
    )


def data_url(image: Pixels) -> str:
    encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 82])[1]
    return f"data:image/jpeg;base64,{b64encode(encoded.tobytes()).decode()}"


def _view_round(boxes: np.ndarray, frame: Frame) -> Box:
    """A view with room round all the boxes, as far as the frame allows."""
    near, far = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    limits = np.array([frame.width, frame.height])
    sides = np.minimum(max(((far - near) / VIEW_SHAPE).max() * (1 + 2 * MARGIN), 4) * VIEW_SHAPE, limits)
    return Box(*np.clip((near + far - sides) / 2, 0, limits - sides), *sides)
