"""A window as cells of 16 channels: 8 signed gradient directions, 4 unsigned, edge strength, Y, U and V."""

from typing import NamedTuple

import numpy as np

from edge_tracker.frame import NEUTRAL_CHROMA, Frame
from edge_tracker.parameters.tuning import CELL, CHROMA_GAIN
from edge_tracker.reference.bins import bins_of
from edge_tracker.reference.fused.gradients import BORDER, normalise, pool
from edge_tracker.reference.fused.resampling import resample
from edge_tracker.reference.target import Floats, Indices, Place

LUMA = 13  # This is its channel, and those of U and V follow.
COLOUR_GAINS = np.array([1, CHROMA_GAIN, CHROMA_GAIN])[:, None, None]
COLOUR_RANGE = 0.5


class Cells(NamedTuple):
    features: Floats  # by row, column and channel
    bins: Indices  # Each cell has 2 x 2 colour bins.


def observe(frame: Frame, place: Place, grid: Indices, margin: int) -> Cells:
    """Describe the place, divided by the grid, and this many cells beyond each of its sides."""
    return describe(*sample(frame, place, grid, margin))


def sample(frame: Frame, place: Place, grid: Indices, margin: int) -> tuple[Floats, Floats, Floats]:
    cells, pitch = grid + 2 * margin, place.size / grid / CELL
    luma = resample(frame.y, place.centre, pitch, CELL * cells + 2 * BORDER)
    if not frame.has_colour:
        neutral = np.full(2 * cells[::-1], float(NEUTRAL_CHROMA))
        return luma, neutral, neutral
    u, v = (resample(plane, place.centre / 2, pitch, 2 * cells) for plane in (frame.u, frame.v))
    return luma, u, v


def describe(luma: Floats, u: Floats, v: Floats) -> Cells:
    colours = np.array([halved(luma[BORDER:-BORDER, BORDER:-BORDER]), u, v])
    colour_channels = np.clip((halved(colours) - 128) / 256 * COLOUR_GAINS, -COLOUR_RANGE, COLOUR_RANGE)
    channels = np.concatenate([normalise(pool(luma)), colour_channels])
    return Cells(np.ascontiguousarray(channels.transpose(1, 2, 0)), bins_of(*(colours + 0.5).astype(int)))


def without_mean(features: Floats) -> Floats:
    return features - features.mean(axis=(0, 1))


def halved(samples: Floats) -> Floats:
    """The mean of each 2 x 2."""
    rows = samples[..., ::2, :] + samples[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4
