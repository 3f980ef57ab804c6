"""Decodes image files and TIFF stacks, at their own depth."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from edge_tracker.errors import SourceError
from edge_tracker.sources.imagej import RawStack, raw_stack
from edge_tracker.sources.limits import SIZE_RULE, check_size
from edge_tracker.sources.opencv import silence_opencv

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# On a cut file, libpng prints a complaint of its own, and an older OpenCV gives half a JPEG in silence.
_END_MARKS = {b"\x89PNG": b"IEND", b"\xff\xd8": b"\xff\xd9"}
# OpenCV walks a stack from its start at each call, so pages are read in batches of about this size.
_BATCH_BYTES = 16 << 20


def check_header(path: Path) -> None:
    with _opened(path) as file:
        _check_header(path, file)


def is_animation(path: Path) -> bool:
    """An animated PNG has times of its own, so it is read as a video."""
    with _opened(path) as file:
        header = _check_header(path, file)
    kind = header.format if header and getattr(header, "is_animated", False) else None
    if kind == "WEBP":
        raise SourceError(f"{path} is an animated WebP, which cannot be read: save it as a GIF or a video")
    return kind == "PNG"


def page_count(path: Path) -> int:
    import cv2

    if path.suffix.lower() not in (".tif", ".tiff"):
        return 1
    with _opened(path) as file, contextlib.suppress(cv2.error):
        if stack := _raw_stack(path, _check_header(path, file)):
            return stack.pages
        file.seek(0)
        return max(cv2.imcount(_plain_name(file), cv2.IMREAD_UNCHANGED), 1)
    return 1


def pages(path: Path, count: int, start: int = 0) -> Iterator[NDArray]:
    """Grey or BGR images, from page `start` of a file that has `count`."""
    import cv2

    flags, batch = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH, 1
    with _opened(path) as file:
        if stack := _raw_stack(path, _check_header(path, file)):
            yield from (stack.page(path, file, number) for number in range(start, count))
            return
        while start < count:
            try:
                if count == 1:
                    images = [cv2.imdecode(_whole(path, file), flags)]
                else:
                    file.seek(0)
                    images = list(cv2.imreadmulti(_plain_name(file), start, min(batch, count - start), flags=flags)[1])
            except cv2.error:
                images = []
            if not images or images[0] is None:
                raise SourceError(
                    f"cannot decode {path}: it is not an image of a known kind, or is damaged or cut short"
                )
            start, batch = start + len(images), max(_BATCH_BYTES // images[0].nbytes, 1)
            yield from (np.asarray(image) for image in images)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    silence_opencv()
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None


def _plain_name(file: BinaryIO) -> str:
    """OpenCV crashes on a name that is not UTF-8."""
    return f"/dev/fd/{file.fileno()}"


def _check_header(path: Path, file: BinaryIO) -> "ImageFile | None":
    """OpenCV cannot tell an image's size without decoding it. It has the last word on files that Pillow cannot read."""
    from PIL import Image

    with warnings.catch_warnings(action="ignore"), contextlib.suppress(OSError, ValueError):
        try:
            header = Image.open(file)
            check_size(path, *header.size)
            return header
        except Image.DecompressionBombError:
            raise SourceError(f"{path}: {SIZE_RULE}, and this one is far larger") from None
    return None


def _raw_stack(path: Path, header: "ImageFile | None") -> RawStack | None:
    from PIL.TiffImagePlugin import TiffImageFile

    return raw_stack(path, header) if isinstance(header, TiffImageFile) else None


def _whole(path: Path, file: BinaryIO) -> NDArray[np.uint8]:
    file.seek(0)
    data = file.read()
    if not data:
        raise SourceError(f"{path} is empty")
    if any(data.startswith(start) and data.rfind(end) < 0 for start, end in _END_MARKS.items()):
        raise SourceError(f"cannot decode {path}: it is cut short")
    return np.frombuffer(data, np.uint8)
