"""The network's inputs and its forward pass. Maps are by row, column and channel."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_tracker.frame import NEUTRAL_CHROMA, Frame
from edge_tracker.parameters.architecture import (
    BLOCKS,
    BOX,
    CENTRE,
    CONTRAST_FLOOR,
    KEY_CELLS,
    KEY_GROUP,
    LARGEST_ACTIVATION,
    LARGEST_INPUT,
    LAYERS,
    LENGTH_FLOOR,
    RESIDUAL_LAYERS,
    SKIP_SHIFT,
    SKIPPED_LAYERS,
    TARGET_KEYS,
    VECTOR,
    WINDOW,
)
from edge_tracker.parameters.weights import ACTIVATION_BITS, shipped_weights
from edge_tracker.reference.bins import BINS, bins_of
from edge_tracker.reference.fused.grid import middle
from edge_tracker.reference.fused.resampling import resample
from edge_tracker.reference.target import Floats, Place

CHROMA_UNIT = 16  # levels
NO_COLOURS = np.full(BINS, 0.5)  # These colour weights say nothing either way.


def sample_window(frame: Frame, place: Place, side: int) -> tuple[Floats, Floats, Floats]:
    pitch = place.size / BOX * (1 - 2 * side, 1)
    centre = place.centre + (WINDOW / 2 - CENTRE) * pitch
    luma = resample(frame.y, centre, pitch, np.full(2, WINDOW))
    if not frame.has_colour:
        neutral = np.full((BLOCKS, BLOCKS), float(NEUTRAL_CHROMA))
        return luma, neutral, neutral
    u, v = (resample(plane, centre / 2, pitch, np.full(2, BLOCKS)) for plane in (frame.u, frame.v))
    return luma, u, v


def inputs_of(luma: Floats, u: Floats, v: Floats, colour_weights: Floats) -> Floats:
    a, b, c, d = corners = np.array([luma[row::2, column::2] for row in range(2) for column in range(2)])
    blocks = corners.mean(axis=0)
    inner = middle(blocks, np.full(2, BLOCKS // 2))
    contrast = abs(inner - inner.mean()).mean() + CONTRAST_FLOOR
    weights = colour_weights[bins_of(*(np.array([blocks, u, v]) + 0.5).astype(int))]
    chroma = (np.array([u, v]) - NEUTRAL_CHROMA) / CHROMA_UNIT
    planes = *(corners - inner.mean()) / contrast, *chroma, 2 * weights - 1, (abs(a - d) + abs(b - c)) / contrast
    return np.dstack(planes).clip(-LARGEST_INPUT, LARGEST_INPUT)


def embed(inputs: Floats) -> tuple[Floats, Floats]:
    """Each cell's features, and its unit vector."""
    stem = convolve("stem", inputs, 1, 0)
    features = np.dstack([stem, convolve("context", stem, 1, 1)])
    vectors = convolve("embed", features)
    return features, vectors / np.sqrt((vectors**2).sum(axis=2, keepdims=True) + LENGTH_FLOOR)


def keys_of(vectors: Floats) -> Floats:
    """The keys of whatever lies in the middle of a window."""
    return vectors[tuple(np.transpose(KEY_CELLS))].ravel()


def answer(features: Floats, vectors: Floats, first_keys: Floats, recent_keys: Floats) -> Floats:
    """The outputs at each place."""
    similarities = [vectors @ keys.reshape(-1, VECTOR).T for keys in (first_keys, recent_keys)]
    evidence = [features, *(each[..., :TARGET_KEYS] for each in similarities)]
    for each in similarities:
        best = each.reshape(*vectors.shape[:2], -1, KEY_GROUP).max(axis=3)
        evidence += best, best[..., :2].max(axis=2)
    hidden = convolve("reduce", convolve("mix", np.dstack(evidence)))
    for name in RESIDUAL_LAYERS:
        hidden = run_layer(name, hidden)
    return convolve("answer", hidden)


def run_layer(name: str, maps: Floats) -> Floats:
    if name in SKIPPED_LAYERS:
        return np.minimum(maps / 2**SKIP_SHIFT + convolve(name, maps, 1, 1), LARGEST_ACTIVATION)
    return convolve(name, maps)


def convolve(name: str, maps: Floats, before: int = 0, after: int = 0) -> Floats:
    """One layer, with this many rows and columns of zeros before and after its input."""
    layer, (weights, biases) = LAYERS[name], _exact_weights(name)
    padded = np.zeros((len(maps) + before + after, len(maps) + before + after, layer.inputs))
    padded[before : before + len(maps), before : before + len(maps)] = maps
    patches = sliding_window_view(padded, (layer.size, layer.size, layer.inputs))[:: layer.stride, :: layer.stride]
    sums = (patches.reshape(-1, len(weights)) @ weights + biases).reshape(len(patches), len(patches), -1)
    return sums.clip(0 if layer.rectified else -LARGEST_ACTIVATION, LARGEST_ACTIVATION)


@functools.cache
def _exact_weights(name: str) -> tuple[Floats, Floats]:
    weights, biases, bits = shipped_weights()[name]
    return weights.reshape(len(weights), -1).T / 2**bits, biases / 2 ** (bits + ACTIVATION_BITS)
