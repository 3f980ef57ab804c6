"""A series of image files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge_tracker.config.source import DEFAULT_FRAME_RATE
from edge_tracker.errors import FrameError, SourceError
from edge_tracker.frame import Frame, Pixels
from edge_tracker.sources.opencv import silence_opencv
from edge_tracker.sources.source import EndOfSource, Source

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}

# On a cut file, libpng prints a complaint of its own, and an older OpenCV gives half a JPEG in silence.
_END_MARKS = {b"\x89PNG": b"IEND", b"\xff\xd8": b"\xff\xd9"}


class ImageSource(Source):
    def __init__(self, paths: Sequence[Path], frame_rate: float | None = None) -> None:
        silence_opencv()
        self.name = str(paths[0].parent)
        self.frame_rate = frame_rate or DEFAULT_FRAME_RATE
        self.frame_count = len(paths)
        self._paths = paths
        self._index = 0
        self._size: str | None = None

    def read(self, timeout_s: float) -> Frame:
        if self._index == len(self._paths):
            raise EndOfSource
        path = self._paths[self._index]
        try:
            frame = Frame.from_image(_decode(path), self._index, round(self._index * 1e9 / self.frame_rate))
        except FrameError as error:
            raise SourceError(f"{path}: {error}") from None
        size = f"{frame.width}x{frame.height}"
        if self._size not in (None, size):
            raise SourceError(f"the frame size changes: {path} is {size}, and the images before it are {self._size}")
        self._size = size
        self._index += 1
        return frame

    def close(self) -> None:
        """No file stays open between frames."""


def _decode(path: Path) -> Pixels:
    import cv2

    try:
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    if not data:
        raise SourceError(f"{path} is empty")
    if any(data.startswith(start) and data.rfind(end) < 0 for start, end in _END_MARKS.items()):
        raise SourceError(f"cannot decode {path}: it is cut short")
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:
        image = None
    if image is None:
        raise SourceError(f"cannot decode {path}: it is not an image, or it is damaged or cut short")
    return np.asarray(image, np.uint8)
