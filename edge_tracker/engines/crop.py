"""A small picture of a target and its surroundings, from which any core can learn the target afresh."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16
from edge_tracker.core.records import fixed
from edge_tracker.engines.snapshots import Snapshot
from edge_tracker.errors import StorageError
from edge_tracker.frame import LARGEST_SIDE, SMALLEST_SIDE, Frame, Pixels
from edge_tracker.track import Box

MARGIN_EIGHTHS = 7  # Each margin is this many eighths of the box, so that the crop is 2.75 boxes wide and high.
LEAST_MARGIN = 24  # A margin has at least this many pixels, since methods look farther round a small box.
LONGEST_SIDE = 160  # A crop is shrunk to at most this many pixels a side.
CROP_PARTS = "crop_luma", "crop_chroma", "crop_steps", "crop_box"


class Crop(NamedTuple):
    luma: Pixels
    """Its width and height are even."""
    chroma: Pixels | None
    """U and V at half the size, or None for a grey frame."""
    steps: np.ndarray
    """How many source pixels across and down make one stored pixel."""
    box: np.ndarray
    """x, y, w and h in source pixels with 16 fraction bits, from the crop's corner."""

    @classmethod
    def take(cls, frame: Frame, box: Box) -> Self:
        x_q16, y_q16, width_q16, height_q16 = (fixed(value, 16) for value in box)
        left, step_x, columns = _span(x_q16, width_q16, frame.width)
        top, step_y, rows = _span(y_q16, height_q16, frame.height)
        luma, chroma = _shrunk(frame.y[top:, left:], rows, columns, step_y, step_x), None
        if frame.has_colour:
            planes = (plane[top // 2 :, left // 2 :] for plane in (frame.u, frame.v))
            chroma = np.stack([_shrunk(plane, rows // 2, columns // 2, step_y, step_x) for plane in planes])
        box_q16 = x_q16 - (left << 16), y_q16 - (top << 16), width_q16, height_q16
        return cls(luma, chroma, np.array([step_x, step_y], np.int64), np.array(box_q16, np.int64))

    @classmethod
    def from_parts(cls, parts: Mapping[str, np.ndarray]) -> Self | None:
        """A checked copy of a snapshot's crop, if it has one."""
        if not any(name in parts for name in CROP_PARTS):
            return None
        luma, chroma, steps, box = (np.array(parts.get(name)) for name in CROP_PARTS)
        has_colour = "crop_chroma" in parts
        is_sound = (
            (luma.dtype, luma.ndim) == (np.uint8, 2)
            and all(SMALLEST_SIDE <= side <= LONGEST_SIDE and side % 2 == 0 for side in luma.shape)
            and (not has_colour or (chroma.dtype, chroma.shape) == (np.uint8, (2, *(n // 2 for n in luma.shape))))
            and (steps.dtype, steps.shape, box.dtype, box.shape) == (np.int64, (2,), np.int64, (4,))
            and 1 <= steps.min() <= steps.max() <= -(-LARGEST_SIDE // LONGEST_SIDE)
        )
        if not is_sound:
            raise StorageError("the snapshot's crop of the target is damaged")
        return cls(luma, chroma if has_colour else None, steps, box)

    def parts(self) -> Snapshot:
        return {name: values.copy() for name, values in zip(CROP_PARTS, self, strict=True) if values is not None}

    def enlarged(self) -> tuple[Frame, Box]:
        """At the source's scale, so that a method learns the target's true size and shape."""
        import cv2

        def enlarge(plane: Pixels, largest: int) -> np.ndarray:
            size = (self.steps * plane.shape[::-1]).tolist()
            # This interpolation works in integers, and so gives the same bits on every machine.
            return cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR_EXACT)[:largest, :largest]

        luma, box = enlarge(self.luma, LARGEST_SIDE), Box(*(self.box / ONE_Q16).tolist())
        if self.chroma is None:
            return Frame.from_image(luma), box
        height, width = luma.shape
        planes = [luma, *(enlarge(plane, LARGEST_SIDE // 2) for plane in self.chroma)]
        buffer = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, width)
        return Frame.from_i420(buffer, width, height), box


def _span(start_q16: int, length_q16: int, pixels: int) -> tuple[int, int, int]:
    """Along one axis: the first source pixel, which is even, the step, and the number of stored pixels."""
    margin_q16 = max(length_q16 * MARGIN_EIGHTHS >> 3, LEAST_MARGIN << 16)
    first = max(start_q16 - margin_q16, 0) >> 17 << 1
    length = min((start_q16 + length_q16 + margin_q16 >> 16) + 1, pixels) - first
    step = -(-length // LONGEST_SIDE)
    return first, step, 2 * -(-length // (2 * step))


def _shrunk(plane: Pixels, rows: int, columns: int, step_y: int, step_x: int) -> Pixels:
    """The means of the plane's first blocks. Its edge is repeated where they overhang."""
    height, width, area = rows * step_y, columns * step_x, step_y * step_x
    region = plane[:height, :width]
    if region.shape != (height, width):
        region = np.pad(region, [(0, height - region.shape[0]), (0, width - region.shape[1])], mode="edge")
    row_sums = region.reshape(rows, step_y, width).sum(axis=1, dtype=np.uint32)
    sums = sum((row_sums[:, column::step_x] for column in range(1, step_x)), row_sums[:, ::step_x])
    return ((sums + area // 2) // area).astype(np.uint8)
