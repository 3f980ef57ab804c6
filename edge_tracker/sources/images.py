"""A series of images, in files of their own or in TIFF stacks."""

import bisect
import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_tracker.config.source import DEFAULT_FRAME_RATE
from edge_tracker.errors import FrameError, SourceError
from edge_tracker.frame import Frame, Pixels
from edge_tracker.sources.image_files import check_header, page_count, pages
from edge_tracker.sources.levels import LEVEL_SAMPLES, Levels, measure_levels, to_8_bits
from edge_tracker.sources.source import EndOfSource, Source

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}


class ImageSource(Source):
    def __init__(self, paths: Sequence[Path], frame_rate: float | None = None, levels: Levels | None = None) -> None:
        self.name = str(paths[0].parent if len(paths) > 1 else paths[0])
        self.frame_rate = frame_rate or DEFAULT_FRAME_RATE
        check_header(paths[0])
        self._files = [(path, page_count(path)) for path in paths]
        self.frame_count = sum(count for _, count in self._files)
        self._images: Iterator[tuple[Path, NDArray]] = (
            (path, image) for path, count in self._files for image in pages(path, count)
        )
        self._levels = levels
        self._index = 0
        self._size: str | None = None

    def read(self, timeout_s: float) -> Frame:
        if (found := next(self._images, None)) is None:
            raise EndOfSource
        path, image = found
        try:
            frame = Frame.from_image(self._as_bgr(image), self._index, round(self._index * 1e9 / self.frame_rate))
        except FrameError as error:
            raise SourceError(f"{path}: {error}") from None
        size = f"{frame.width}x{frame.height}"
        if self._size not in (None, size):
            raise SourceError(f"the frame size changes: {path} is {size}, and the images before it are {self._size}")
        self._size = size
        self._index += 1
        return frame

    def close(self) -> None:
        self._images = iter(())

    def _as_bgr(self, image: NDArray) -> Pixels:
        import cv2

        if image.dtype != np.uint8:
            self._levels = self._levels or measure_levels(self.name, self._samples())
            image = to_8_bits(image, self._levels)
        return np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image[:, :, :3], np.uint8)

    def _samples(self) -> Iterator[NDArray]:
        starts = [0, *itertools.accumulate(count for _, count in self._files)]
        for index in np.unique(np.linspace(0, starts[-1] - 1, LEVEL_SAMPLES, dtype=int)).tolist():
            file = bisect.bisect(starts, index) - 1
            with contextlib.suppress(SourceError):  # The run stops at this image when it gets there.
                yield next(pages(*self._files[file], index - starts[file]))
