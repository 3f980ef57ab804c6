"""The network's weights file: 16-bit weights, 32-bit biases and a number of fraction bits for each layer."""

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_tracker.errors import WeightsError
from edge_tracker.parameters.architecture import LARGEST_ACTIVATION, LAYERS, architecture_hash

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
FORMAT_VERSION = 1
ACTIVATION_BITS = 8
MOST_FRACTION_BITS = 14


class LayerWeights(NamedTuple):
    weights: NDArray[np.int16]
    biases: NDArray[np.int32]  # These have the fraction bits of a weight times an activation.
    fraction_bits: int

    def has_headroom(self) -> bool:
        """Whether every output's sum fits 32 bits, with its rounding, whatever the activations are."""
        sizes = np.abs(self.weights.astype(np.int64)).sum(axis=(1, 2, 3))
        largest = sizes * (LARGEST_ACTIVATION << ACTIVATION_BITS) + np.abs(self.biases.astype(np.int64))
        return 1 <= self.fraction_bits <= MOST_FRACTION_BITS and largest.max() + (1 << self.fraction_bits) < 2**31


Weights = Mapping[str, LayerWeights]


@functools.cache
def shipped_weights() -> Weights:
    """These are read once, and all trackers share them."""
    return read_weights(WEIGHTS_FILE)


@functools.cache
def weights_digest() -> str:
    digest = hashlib.sha256(architecture_hash().encode())
    for layer in shipped_weights().values():
        digest.update(layer.weights.tobytes() + layer.biases.tobytes() + bytes([layer.fraction_bits]))
    return digest.hexdigest()[:16]


def read_weights(path: Path) -> Weights:
    advice = "reinstall edge-tracker, or train the weights again with this version"
    try:
        with path.open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
        made_for = int(arrays["version"]), str(arrays["architecture"])
    except Exception as error:  # A damaged archive can raise almost anything.
        raise WeightsError(f"cannot read the network's weights in {path} ({error}): {advice}") from None
    if made_for != (FORMAT_VERSION, architecture_hash()):
        raise WeightsError(f"the weights in {path} were made for another network: {advice}")
    try:
        return {name: _checked_layer(name, arrays) for name in LAYERS}
    except ValueError as error:
        raise WeightsError(f"the weights in {path} are damaged ({error}): {advice}") from None


def write_weights(path: Path, weights: Weights) -> None:
    arrays: dict[str, Any] = {"version": FORMAT_VERSION, "architecture": architecture_hash()}
    for name, layer in weights.items():
        arrays |= {f"{name}.{part}": value for part, value in layer._asdict().items()}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _checked_layer(name: str, arrays: Mapping[str, NDArray[Any]]) -> LayerWeights:
    inputs, outputs, size, _, _ = LAYERS[name]
    expected = (np.int16, (outputs, size, size, inputs)), (np.int32, (outputs,)), (np.int64, ())
    parts = []
    for part, form in zip(LayerWeights._fields, expected, strict=True):
        array = arrays.get(f"{name}.{part}")
        if array is None or (array.dtype, array.shape) != form:
            raise ValueError(f"{name}.{part} is missing, or has the wrong type or size")
        parts.append(array)
    layer = LayerWeights(parts[0], parts[1], int(parts[2]))
    if not layer.has_headroom():
        raise ValueError(f"the sums of {name} could overflow")
    return layer
