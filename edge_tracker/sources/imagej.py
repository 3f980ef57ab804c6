"""What a TIFF file's description adds to its pages, in ImageJ's format."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_tracker.errors import SourceError

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

_BITS, _COMPRESSION, _DESCRIPTION, _STRIP_OFFSETS, _SAMPLES, _SAMPLE_FORMAT = 258, 259, 270, 273, 277, 339


class RawStack(NamedTuple):
    """A stack of over 4 GB lists only its first page. The others follow that one's pixels."""

    pages: int
    offset: int
    shape: tuple[int, int, int]
    dtype: np.dtype

    def page(self, path: Path, file: BinaryIO, number: int) -> NDArray:
        size = math.prod(self.shape) * self.dtype.itemsize
        file.seek(self.offset + number * size)
        if len(pixels := file.read(size)) < size:
            raise SourceError(f"{path} is cut short after {number} of its {self.pages} pages")
        bgr = np.frombuffer(pixels, self.dtype).reshape(self.shape)[:, :, 2::-1]
        return bgr.astype(self.dtype.newbyteorder("=")).squeeze()


def raw_stack(path: Path, tiff: "TiffImageFile") -> RawStack | None:
    """This also refuses a hyperstack, whose pages are not one series."""
    tags = tiff.tag_v2
    if not (description := str(tags.get(_DESCRIPTION))).startswith("ImageJ="):
        return None
    counts = {name: int(count) for name, count in re.findall(r"^(\w+)=(\d{1,9})$", description, re.MULTILINE)}
    if len(axes := [name for name in ("channels", "slices", "frames") if counts.get(name, 1) > 1]) > 1:
        mixed = " and ".join(f"{counts[name]} {name}" for name in axes)
        raise SourceError(f"{path} mixes {mixed} in its pages: save one series of them as a stack of its own")
    if tiff.is_animated or counts.get("images", 1) < 2 or tags.get(_COMPRESSION, 1) != 1:
        return None
    kind = {2: "i", 3: "f"}.get(tags.get(_SAMPLE_FORMAT, (1,))[0], "u")
    dtype = np.dtype(f"{'<' if tags.prefix == b'II' else '>'}{kind}{max(tags.get(_BITS, (8,))[0] // 8, 1)}")
    return RawStack(counts["images"], tags[_STRIP_OFFSETS][0], (tiff.height, tiff.width, tags.get(_SAMPLES, 1)), dtype)
