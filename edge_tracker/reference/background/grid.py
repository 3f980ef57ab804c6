"""The model's grid of cells, and what the model makes of one frame."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from edge_tracker.frame import NEUTRAL_CHROMA, Frame
from edge_tracker.parameters.background import MOST_CELLS, ZERO_LEVELS
from edge_tracker.reference.target import Floats, Model

BRIGHTEST = 247
BLOB = np.dtype(
    [(name, int) for name in ("kind", "area", "left", "top", "right", "bottom")]
    + [(name, float) for name in ("mass", "sum_x", "sum_y", "sum_xx", "sum_yy")]
)


class Ellipse(NamedTuple):
    centre: Floats
    size: Floats  # The upright box, which spans two standard deviations each way.
    slant: float  # The correlation of x and y.


@dataclass
class View:
    cell: int = 2
    samples: Floats = field(default_factory=lambda: np.zeros((3, 0, 0)))  # Y, U and V, less `ZERO_LEVELS`.
    excess: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    gain: float = 1.0
    blobs: np.ndarray = field(default_factory=lambda: np.zeros(0, BLOB))
    bodies: dict[int, Ellipse] = field(default_factory=dict)  # The targets that are not lost, by slot.

    def span(self, centre: Floats, size: Floats) -> tuple[slice, slice]:
        """The rows and the columns that a box touches."""
        counts = self.samples.shape[:0:-1]
        left, top = np.clip((centre - size / 2) // self.cell, 0, counts).astype(int)
        right, bottom = np.clip((centre + size / 2) // self.cell + 1, 0, counts).astype(int)
        return slice(top, bottom), slice(left, right)

    def grids(self, model: Model) -> tuple[Floats, Floats, np.ndarray]:
        """The model's means, spreads and ages, as views in the grid's shape."""
        shape, cells = self.samples.shape[1:], self.samples[0].size
        mean, spread, age = (model[name][..., :cells] for name in ("mean", "spread", "age"))
        return mean.reshape(3, *shape), spread.reshape(shape), age.reshape(shape)


def corner_pixels(frame: Frame, cell: int) -> list[np.ndarray]:
    """The four luma pixels at the centre of each cell, in reading order."""
    luma = frame.y[: frame.height // cell * cell, : frame.width // cell * cell]
    return [luma[cell // 2 - up :: cell, cell // 2 - back :: cell].astype(np.int16) for up in (1, 0) for back in (1, 0)]


def sample(view: View, frame: Frame) -> None:
    """The samples are the input of both twins, and so are whole levels in both."""
    cell = next(cell for cell in count(2, 2) if (frame.width // cell) * (frame.height // cell) <= MOST_CELLS)
    view.cell, view.samples = cell, np.full((3, frame.height // cell, frame.width // cell), float(NEUTRAL_CHROMA))
    _, rows, columns = view.samples.shape
    view.samples[0] = (sum(corner_pixels(frame, cell)) + 2) // 4
    if frame.has_colour:
        for channel, plane in enumerate((frame.u, frame.v), 1):
            view.samples[channel] = plane[cell // 4 :: cell // 2, cell // 4 :: cell // 2][:rows, :columns]
    view.samples -= np.reshape(ZERO_LEVELS, (3, 1, 1))


def difference(gaps: Floats) -> Floats:
    """One distance from the gaps in Y, U and V."""
    return np.minimum(np.maximum(abs(gaps[0]), abs(gaps[1]) + abs(gaps[2])), BRIGHTEST)
