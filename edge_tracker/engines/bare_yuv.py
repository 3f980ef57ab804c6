"""Telling a bare YUV420 array from a grey picture, although both are two-dimensional.

In YUV420, the bottom third of the array holds chroma rows of half the width, two in each row. So its right half repeats
its left half, and a seam parts it from the luma above. An array must show both signs to be refused.
"""

import numpy as np

from edge_tracker.errors import FrameError
from edge_tracker.frame import Frame, Pixels

CLEAR_RATIO = 2  # One mean difference must be this many times another to count as larger.
LEAST_DIFFERENCE = 0.5  # A mean difference of fewer grey levels shows no pattern.


def refuse_bare_yuv420(frame: Frame) -> None:
    if not frame.has_colour and is_yuv420(frame.y):
        raise FrameError(
            f"this array looks like YUV420 of {frame.height * 2 // 3} rows, not a grey picture of {frame.height}: pass "
            "Frame.from_picamera2(array, camera.camera_configuration()) or Frame.from_i420(array, width, height). "
            "If it is grey after all, pass Frame.from_image(array)"
        )


def is_yuv420(array: Pixels) -> bool:
    """A scene with hardly any colour is missed, and is then read as a grey picture that is half as tall again."""
    rows, columns = array.shape
    if rows % 3 or columns % 2:
        return False
    height, half, quarter = rows * 2 // 3, columns // 2, columns // 4
    luma, chroma = array[:height], array[height:]
    repeat = _difference(chroma[:, :half], chroma[:, half:])
    return (
        _is_larger(_difference(chroma[:, :half], chroma[:, quarter : quarter + half]), repeat)
        and _is_larger(_difference(luma[:, :half], luma[:, half:]), repeat)
        and _is_larger(_difference(luma[-1], chroma[0]), _difference(luma[-1], luma[-2]))
    )


def _difference(first: Pixels, second: Pixels) -> float:
    return float((np.maximum(first, second) - np.minimum(first, second)).mean())


def _is_larger(difference: float, other: float) -> bool:
    return difference > max(CLEAR_RATIO * other, LEAST_DIFFERENCE)
