"""A frame kept for the page, with the records that belong to it."""

import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.frame import SMALLEST_SIDE, Frame
from edge_tracker.links.link import Step
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Record

JPEG_QUALITY = 75


@dataclass
class Picture:
    frame: Frame
    """The frame is a copy, so that a target can be learnt from its raw pixels later."""
    longest_side: int
    records: Sequence[Record]
    verdicts: dict[int, str]
    models: dict[int, tuple[FrozenTarget, TrackerSettings]]
    """These are the models of the targets whose weight images somebody is looking at."""
    _weights: dict[int, bytes] = field(default_factory=dict)
    # The key is random, so that a page left open across a restart cannot name another frame with it.
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    taken: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, step: Step, weights_for: Collection[int], longest_side: int) -> Self:
        """Copy what is needed, on the loop's thread. The server's thread makes the weight images and encodes."""
        assert step.frame is not None
        trackers = step.trackers.items()
        verdicts = {target: str(tracker.verdict) for target, tracker in trackers}
        models = {target: (FrozenTarget.of(one), one.settings) for target, one in trackers if target in weights_for}
        return cls(step.frame.copy(), longest_side, tuple(step.records), verdicts, models)

    @property
    def size_bytes(self) -> int:
        return self.frame.planes.pixels.nbytes

    @cached_property
    def jpeg(self) -> bytes:
        image = _shrunk(self.frame, self.longest_side)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    def describe(self, weights_for: int | None) -> dict[str, Any]:
        return {
            "key": self.key,
            "frame": self.frame.index,
            "width": self.frame.width,
            "height": self.frame.height,
            "targets": describe_targets(self.records, self.verdicts),
            "jpeg": self.jpeg,
            "weights": self._weights_jpeg(weights_for) if weights_for in self.models else None,
        }

    def _weights_jpeg(self, target: int) -> bytes:
        if target not in self._weights:
            model, settings = self.models[target]
            coloured = cv2.applyColorMap(model.thaw(settings).weight_image(self.frame), cv2.COLORMAP_INFERNO)
            self._weights[target] = cv2.imencode(".jpg", coloured)[1].tobytes()
        return self._weights[target]


def describe_targets(records: Sequence[Record], verdicts: dict[int, str]) -> list[dict[str, Any]]:
    return [{**record._asdict(), "verdict": verdicts.get(record.id)} for record in records if record.id]


def _shrunk(frame: Frame, longest_side: int) -> np.ndarray:
    """Shrink each plane separately, so that a large frame never exists in BGR."""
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
