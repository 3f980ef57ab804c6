"""One image that is read in place: YUV 4:2:0 planes, a grey plane, or packed colours such as BGR."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from edge_tracker.errors import FrameError

Pixels = NDArray[np.uint8]
AnyArray = NDArray[Any]
"""What callers pass. OpenCV's type hints do not say that an image is of uint8, so that is checked when it runs."""

SMALLEST_SIDE = 8
LARGEST_SIDE = 8192
NEUTRAL_CHROMA = 128

# picamera2 names the channels from the last byte of a pixel to the first.
_PICAMERA2_BGR, _PICAMERA2_RGB, _PICAMERA2_PLANAR = ("RGB888", "XRGB8888"), ("BGR888", "XBGR8888"), ("YUV420", "YVU420")


class Planes(NamedTuple):
    """Where the planes lie in one flat, read-only buffer. Luma starts at 0; a grey image has no chroma rows.

    If `pixel_bytes` is over 1, the buffer holds packed colours, which `core/pixels.py` converts as they are read.
    """

    pixels: Pixels
    width: int
    height: int
    stride: int
    u_start: int = 0
    v_start: int = 0
    chroma_width: int = 0
    chroma_height: int = 0
    chroma_stride: int = 0
    pixel_bytes: int = 1
    is_red_first: bool = False


@dataclass(slots=True)
class Frame:
    """An image with its number and capture time. Build one with a method whose name begins with `from_`."""

    planes: Planes
    index: int = 0
    time_ns: int = 0

    @classmethod
    def from_i420(cls, buffer: AnyArray, width: int, height: int, index: int = 0, time_ns: int = 0) -> Self:
        """Wrap a `(height * 3 // 2, stride)` buffer without copying it. Chroma rows are `stride // 2` long."""
        _check_array(buffer)
        width, height = _checked_size(width, height)
        rows, stride = buffer.shape if buffer.ndim == 2 else (0, 0)
        chroma_height, chroma_stride = rows - height, stride // 2
        if stride < width or not height // 2 <= chroma_height <= (height + 1) // 2:
            raise FrameError(
                f"an I420 buffer for {width}x{height} needs the shape ({height * 3 // 2}, {width} or more), "
                f"not {buffer.shape}"
            )
        u_start = height * stride
        v_start = u_start + chroma_height * chroma_stride
        chroma = min((width + 1) // 2, chroma_stride), chroma_height, chroma_stride
        return cls(Planes(_flat(buffer), width, height, stride, u_start, v_start, *chroma), index, time_ns)

    @classmethod
    def from_bgr(cls, image: AnyArray, index: int = 0, time_ns: int = 0) -> Self:
        """Wrap a BGR or grey image without copying or converting it. A fourth channel is ignored."""
        _check_array(image)
        if image.ndim not in (2, 3) or image.shape[2:] not in ((), (1,), (3,), (4,)):
            raise FrameError(f"an image must be grey (height, width) or BGR (height, width, 3 or 4), not {image.shape}")
        return cls(_in_place(image, False), index, time_ns)

    @classmethod
    def from_image(cls, image: AnyArray, index: int = 0, time_ns: int = 0) -> Self:
        """As `from_bgr`, but a BGR image is converted whole, so that it may be drawn on while the frame is in use."""
        return cls.from_bgr(image, index, time_ns).planar()

    @classmethod
    def from_picamera2(
        cls, array: AnyArray, configuration: Mapping[str, Any], stream: str = "main", index: int = 0, time_ns: int = 0
    ) -> Self:
        """Wrap an array from picamera2, given `camera_configuration()` or one stream's part of it."""
        _check_array(array)
        try:
            described = configuration.get(stream, configuration)
            pixel_format, (width, height) = described["format"], described["size"]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise FrameError(
                f"the configuration has no {stream} stream: pass camera_configuration() of a configured Picamera2"
            ) from None
        if pixel_format in _PICAMERA2_PLANAR:
            frame = cls.from_i420(array, width, height, index, time_ns)
            if pixel_format == "YVU420":
                frame.planes = frame.planes._replace(u_start=frame.planes.v_start, v_start=frame.planes.u_start)
            return frame
        if pixel_format not in _PICAMERA2_BGR + _PICAMERA2_RGB:
            known = ", ".join(_PICAMERA2_PLANAR + _PICAMERA2_BGR + _PICAMERA2_RGB)
            raise FrameError(f"the {stream} stream's format is {pixel_format}: configure one of {known}")
        shape = height, width, 4 if pixel_format.startswith("X") else 3
        if array.shape != shape:
            raise FrameError(f"the {stream} stream's {pixel_format} arrays have the shape {shape}, not {array.shape}")
        return cls(_in_place(array, pixel_format in _PICAMERA2_RGB), index, time_ns)

    @staticmethod
    def of(image: "Frame | AnyArray") -> "Frame":
        """Give a frame as it is, and an image as a frame with no capture time."""
        return image if isinstance(image, Frame) else Frame.from_bgr(image)

    @property
    def width(self) -> int:
        return self.planes.width

    @property
    def height(self) -> int:
        return self.planes.height

    @property
    def has_colour(self) -> bool:
        return self.planes.chroma_height > 0

    @property
    def y(self) -> Pixels:
        """A view of the luma plane, without its padding. Packed colours are converted first, as by `planar`."""
        planes = self.planar().planes
        return _view(planes, 0, planes.height, planes.width, planes.stride)

    @property
    def u(self) -> Pixels:
        """A view of the blue-difference plane; empty for a grey frame."""
        planes = self.planar().planes
        return _view(planes, planes.u_start, planes.chroma_height, planes.chroma_width, planes.chroma_stride)

    @property
    def v(self) -> Pixels:
        """A view of the red-difference plane; empty for a grey frame."""
        planes = self.planar().planes
        return _view(planes, planes.v_start, planes.chroma_height, planes.chroma_width, planes.chroma_stride)

    def planar(self) -> Self:
        """This frame if it holds planes, or else its packed colours converted whole to I420."""
        return self if self.planes.pixel_bytes == 1 else type(self)(_converted(self.planes), self.index, self.time_ns)

    def copy(self) -> Self:
        """A frame that owns its pixels, and so outlives the source's buffer."""
        return type(self)(self.planes._replace(pixels=_flat(self.planes.pixels.copy())), self.index, self.time_ns)

    def to_bgr(self) -> Pixels:
        """A new BGR image, for people to look at."""
        import cv2

        if not self.has_colour:
            return np.repeat(self.y[:, :, None], 3, axis=2)
        rows, columns = (self.height + 1) // 2, (self.width + 1) // 2
        flat = self.planar()
        planes = _padded(flat.y, 2 * rows, 2 * columns), _padded(flat.u, rows, columns), _padded(flat.v, rows, columns)
        packed = np.concatenate([plane.ravel() for plane in planes]).reshape(3 * rows, 2 * columns)
        bgr = cv2.cvtColor(packed, cv2.COLOR_YUV2BGR_I420)
        return np.ascontiguousarray(bgr[: self.height, : self.width], np.uint8)


def _view(planes: Planes, start: int, rows: int, columns: int, stride: int) -> Pixels:
    return np.ndarray((rows, columns), np.uint8, planes.pixels.data, start, (stride, 1))


def _check_array(image: object) -> None:
    if not isinstance(image, np.ndarray):
        raise FrameError(f"an image must be a NumPy array of uint8, not {type(image).__name__}")
    if image.dtype != np.uint8:
        raise FrameError(f"an image must be a NumPy array of uint8, not of {image.dtype}{_conversion_hint(image)}")


def _conversion_hint(image: AnyArray) -> str:
    """Suggest a fixed scale, since scaling each frame by its own range would make the picture flicker."""
    if image.dtype.kind not in "biuf":
        return ""
    peak = float(image[np.isfinite(image)].max(initial=0))
    if peak <= 1 and image.dtype.kind in "bf":
        scaled = "image * 255"
    else:
        scaled = "image" if peak < 256 else f"image / {2 ** (int(peak).bit_length() - 8)}"
    return (
        f". This one's values reach {peak:g}, so pass np.clip({scaled}, 0, 255).astype(np.uint8), "
        "with the same scale for every frame"
    )


def _checked_size(width: int, height: int) -> tuple[int, int]:
    try:
        width, height = operator.index(width), operator.index(height)
    except TypeError:
        raise FrameError(f"a frame's width and height must be whole numbers, not {width!r} and {height!r}") from None
    if not (SMALLEST_SIDE <= width <= LARGEST_SIDE and SMALLEST_SIDE <= height <= LARGEST_SIDE):
        raise FrameError(f"a frame must be {SMALLEST_SIDE} to {LARGEST_SIDE} pixels a side, not {width}x{height}")
    return width, height


def _flat(array: NDArray) -> Pixels:
    """Always read-only and contiguous, so that each kernel is compiled for one array type."""
    flat = np.asarray(array).ravel()
    flat.setflags(write=False)
    return flat


def _padded(image: Pixels, rows: int, columns: int) -> Pixels:
    if image.shape[:2] == (rows, columns):
        return image
    margins = [(0, rows - image.shape[0]), (0, columns - image.shape[1]), (0, 0)]
    return np.pad(image, margins[: image.ndim], mode="edge")


def _in_place(image: Pixels, is_red_first: bool) -> Planes:
    """Describe a grey or packed image. It is copied only if the bytes of a row do not follow each other."""
    width, height = _checked_size(image.shape[1], image.shape[0])
    stride, length = image.strides[0], image.size // height
    if stride > length and image[0].flags.c_contiguous:
        pixels = as_strided(image, ((height - 1) * stride + length,), (1,), writeable=False)
    else:
        pixels, stride = _flat(image), length
    columns, rows = ((width + 1) // 2, (height + 1) // 2) if length > width else (0, 0)
    return Planes(pixels, width, height, stride, 0, 0, columns, rows, 0, length // width, is_red_first)


def _converted(packed: Planes) -> Planes:
    import cv2

    width, height, columns, rows = packed.width, packed.height, packed.chroma_width, packed.chroma_height
    shape, strides = (height, width, packed.pixel_bytes), (packed.stride, packed.pixel_bytes, 1)
    image = _padded(np.ndarray(shape, np.uint8, packed.pixels.data, 0, strides), 2 * rows, 2 * columns)
    pixels = _flat(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420 if packed.is_red_first else cv2.COLOR_BGR2YUV_I420))
    return Planes(pixels, width, height, 2 * columns, 4 * rows * columns, 5 * rows * columns, columns, rows, columns)
