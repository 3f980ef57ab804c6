"""A window's samples: every nth pixel of the frame, with n chosen so that their number is bounded."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.reference.bins import feature_bins
from edge_tracker.reference.target import Floats, Indices, Place


class Lattice(NamedTuple):
    feature: int
    stride: Indices


class Window(NamedTuple):
    """The offsets are from the centre, in half-widths and half-heights; they broadcast against the bins."""

    bins: Indices
    right: Floats
    down: Floats

    @property
    def distance_squared(self) -> Floats:
        return self.right**2 + self.down**2

    def moment(self, weights: Floats) -> Floats:
        return np.array([(weights * self.right).sum(), (weights * self.down).sum()])


def choose_lattice(feature: int, place: Place, samples: int) -> Lattice:
    """At most this many samples span the place."""
    return Lattice(feature, np.ceil(place.size / samples).astype(int))


def cover(lattice: Lattice, frame: Frame, place: Place, reach: float) -> Window:
    """All samples of the frame within `reach` half-sizes of the place's centre."""
    columns, right = _cover_axis(lattice.stride[0], place.centre[0], place.size[0], reach, frame.width)
    rows, down = _cover_axis(lattice.stride[1], place.centre[1], place.size[1], reach, frame.height)
    return Window(feature_bins(frame, lattice.feature, columns, rows), right[None, :], down[:, None])


def _cover_axis(stride: int, centre: float, size: float, reach: float, length: int) -> tuple[Indices, Floats]:
    pixels = np.arange(stride // 2, length, stride)
    offsets = (pixels + 0.5 - centre) / (size / 2)
    within = (-reach <= offsets) & (offsets < reach)
    return pixels[within], offsets[within]
