"""A frame kept for the page, with the records that belong to it."""

import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from edge_tracker.frame import SMALLEST_SIDE, Frame, Pixels
from edge_tracker.links.link import Step
from edge_tracker.track import Record

JPEG_QUALITY = 75


@dataclass
class Picture:
    frame: Frame
    """A copy, so that a target can be learnt from its raw pixels later."""
    longest_side: int
    records: Sequence[Record]
    verdicts: dict[int, str]
    weights: dict[int, Pixels]
    # Random, so that a page left open across a restart cannot name another frame by it.
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    taken: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, step: Step, weights_for: Collection[int], longest_side: int) -> Self:
        """The loop's share of the work. Encoding waits for the server's thread."""
        assert step.frame is not None
        trackers = step.trackers.items()
        verdicts = {target: str(tracker.verdict) for target, tracker in trackers}
        weights = {target: tracker.weight_image(step.frame) for target, tracker in trackers if target in weights_for}
        return cls(step.frame.copy(), longest_side, tuple(step.records), verdicts, weights)

    @property
    def size_bytes(self) -> int:
        return self.frame.planes.pixels.nbytes

    @cached_property
    def jpeg(self) -> bytes:
        image = _shrunk(self.frame, self.longest_side)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    def describe(self, weights_for: int | None) -> dict[str, Any]:
        weights = self.weights.get(weights_for or 0)
        return {
            "key": self.key,
            "frame": self.frame.index,
            "width": self.frame.width,
            "height": self.frame.height,
            "targets": [
                {**record._asdict(), "verdict": self.verdicts.get(record.id)} for record in self.records if record.id
            ],
            "jpeg": self.jpeg,
            "weights": None if weights is None else _coloured_jpeg(weights),
        }


def _coloured_jpeg(weights: Pixels) -> bytes:
    return cv2.imencode(".jpg", cv2.applyColorMap(weights, cv2.COLORMAP_INFERNO))[1].tobytes()


def _shrunk(frame: Frame, longest_side: int) -> np.ndarray:
    """Shrinks plane by plane, so that a large frame never exists in BGR."""
    scale = longest_side / max(frame.width, frame.height)
    if scale >= 1:
        return frame.to_bgr() if frame.has_colour else frame.y
    width, height = (max(SMALLEST_SIDE, 2 * round(side * scale / 2)) for side in (frame.width, frame.height))
    luma = cv2.resize(frame.y, (width, height))
    if not frame.has_colour:
        return luma
    chroma = [cv2.resize(plane, (width // 2, height // 2)) for plane in (frame.u, frame.v)]
    packed = np.concatenate([luma, *chroma], axis=None, dtype=np.uint8)
    return Frame.from_i420(packed.reshape(-1, width), width, height).to_bgr()
