"""The describer's pass over a box, and the distance between the descriptors that it gives."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.architecture import (
    BOX,
    DESCRIBED_BLOCKS,
    DESCRIBED_BOX,
    DESCRIBING_LAYERS,
    LENGTH_FLOOR,
)
from edge_tracker.reference.fused.network import NO_COLOURS, inputs_of, run_layer, sample_window
from edge_tracker.reference.target import Floats, Place


def describe(frame: Frame, place: Place) -> Floats:
    window = Place(place.centre, place.size * BOX / DESCRIBED_BOX)
    return descriptor_of(inputs_of(*sample_window(frame, window, 0), NO_COLOURS))


def descriptor_of(inputs: Floats) -> Floats:
    """The mean of the last layer's cells, as a unit vector. Only the middle of the inputs is seen."""
    first = (len(inputs) - DESCRIBED_BLOCKS) // 2
    maps = inputs[first : first + DESCRIBED_BLOCKS, first : first + DESCRIBED_BLOCKS]
    for name in DESCRIBING_LAYERS:
        maps = run_layer(name, maps)
    mean = maps.mean(axis=(0, 1))
    return mean / np.sqrt(mean @ mean + LENGTH_FLOOR)


def nearest_distance(descriptors: Floats, descriptor: Floats) -> float:
    """It is taken from the cosines, and is at most √2."""
    return float(np.sqrt(max(2 - 2 * (descriptors @ descriptor).max(initial=0), 0)))
