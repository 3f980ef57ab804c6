"""Takes a decoder's planes as the tracker's: upright 8-bit YUV 4:2:0, in BT.601's matrix and limited range."""

import functools

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from edge_tracker.frame import NEUTRAL_CHROMA, Frame, Pixels, Planes
from edge_tracker.sources.levels import Levels, to_8_bits

# The weights of red and blue in luma, by FFmpeg's number for the matrix. All others are taken as BT.601.
_BT601 = (0.299, 0.114)
_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BLACK, _LUMA_STEPS, _CHROMA_STEPS = 16, 219, 224


def is_deep_grey(picture: av.VideoFrame) -> bool:
    """Such video is from a thermal or scientific camera, and seldom fills its range."""
    return picture.format.name.startswith("gray") and picture.format.components[0].bits > 8


class PlaneReader:
    def __init__(self, levels: Levels | None = None) -> None:
        """`levels` is for deep grey. Without it, the format's whole range is taken."""
        self._reformatter = VideoReformatter()
        self._levels = levels
        self._quarter_turns: int | None = None

    def planes(self, picture: av.VideoFrame) -> Planes:
        if self._quarter_turns is None:
            self._quarter_turns = round(picture.rotation / 90) % 4
        if self._levels and is_deep_grey(picture):
            picture = av.VideoFrame.from_ndarray(to_8_bits(picture.to_ndarray(), self._levels), "gray")
        if picture.format.name not in ("yuv420p", "yuvj420p"):
            matrix = Colorspace.ITU601 if picture.format.is_rgb or picture.format.has_palette else None
            picture = self._reformatter.reformat(
                picture, format="yuv420p", dst_colorspace=matrix, dst_color_range=ColorRange.MPEG, threads=1
            )
        padded = [np.ndarray((plane.height, plane.line_size), np.uint8, memoryview(plane)) for plane in picture.planes]
        y, u, v = (rows[:, : plane.width] for rows, plane in zip(padded, picture.planes, strict=True))
        if self._quarter_turns:
            y, u, v = padded = [np.ascontiguousarray(np.rot90(plane, self._quarter_turns)) for plane in (y, u, v)]
        rows, columns = u.shape
        pixels = np.empty(y.size + 2 * u.size, np.uint8)
        luma, chroma = pixels[: y.size].reshape(y.shape), pixels[y.size :].reshape(2, rows, columns)
        is_full_range = picture.color_range == ColorRange.JPEG
        if is_full_range or picture.colorspace in _WEIGHTS:
            _convert(padded, _WEIGHTS.get(picture.colorspace, _BT601), is_full_range, luma, chroma)
        else:
            luma[:], chroma[0], chroma[1] = y, u, v
        pixels.setflags(write=False)
        height, width = y.shape
        Frame.from_image(luma)  # This refuses a size that is out of range.
        return Planes(pixels, width, height, width, y.size, y.size + u.size, columns, rows, columns)


def _from_rgb(weights: tuple[float, float], is_full_range: bool) -> NDArray[np.float64]:
    """The affine map from R, G and B, each from 0 to 1, to 8-bit Y, U and V."""
    red, blue = weights
    luma = np.array([red, 1 - red - blue, blue])
    black, luma_steps, chroma_steps = (0, 255, 255) if is_full_range else (_BLACK, _LUMA_STEPS, _CHROMA_STEPS)
    u = (np.array([0, 0, 1]) - luma) * chroma_steps / (2 - 2 * blue)
    v = (np.array([1, 0, 0]) - luma) * chroma_steps / (2 - 2 * red)
    return np.array([[*luma * luma_steps, black], [*u, NEUTRAL_CHROMA], [*v, NEUTRAL_CHROMA], [0, 0, 0, 1]])


@functools.cache
def _change_to_bt601(weights: tuple[float, float], is_full_range: bool, bits: int) -> NDArray[np.int16]:
    """As `recolour` takes it."""
    change = (_from_rgb(_BT601, False) @ np.linalg.inv(_from_rgb(weights, is_full_range)) - np.eye(4))[:3]
    change[:, 3] += NEUTRAL_CHROMA * change[:, :3].sum(axis=1) + 0.5
    return (change * 2**bits).round().astype(np.int16)


def _convert(
    padded: list[Pixels], weights: tuple[float, float], is_full_range: bool, luma: Pixels, chroma: Pixels
) -> None:
    """FFmpeg would go through RGB."""
    from edge_tracker.core.recolouring import CHANGE_BITS, recolour

    (y, u, v), change = padded, _change_to_bt601(weights, is_full_range, CHANGE_BITS)
    recolour(y, u, v, change, luma, chroma, np.empty(chroma.shape[2], np.uint32))
