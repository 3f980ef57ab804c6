"""Where the networks' weights and activations lie in memory, worked out once so that one kernel runs every layer."""

import functools
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_tracker.core.bins import BINS
from edge_tracker.core.fused.network_input import INPUT_LENGTH, INPUT_ROW
from edge_tracker.core.lanes import LANES, TERMS, weight_index
from edge_tracker.core.records import Struct, new_record, record_type
from edge_tracker.parameters.architecture import (
    CELLS,
    DESCRIBED_BLOCKS,
    DESCRIBING_LAYERS,
    INPUTS,
    KEY_CELLS,
    LAYERS,
    PLACES,
    RESIDUAL_LAYERS,
    SKIPPED_LAYERS,
    TEMPLATES,
    VECTOR,
    Layer,
)
from edge_tracker.parameters.weights import ACTIVATION_BITS, LayerWeights, shipped_weights

AT_ONCE = 4  # The kernel works on this many positions at a time, and so loads each weight a quarter as often.
TAP = 2 * TERMS  # The kernel takes this many neighbouring inputs for each offset that it looks up.
VECTOR_BITS = 12
ALL_KEYS = TEMPLATES * len(KEY_CELLS)


class Map(NamedTuple):
    """A square of activations in the one buffer that holds them all, by row, column and channel."""

    first: int
    side: int
    channels: int
    border: int = 0  # This many cells round the square stay zero, as padding.

    @property
    def row(self) -> int:
        return (self.side + 2 * self.border) * self.channels

    @property
    def end(self) -> int:
        return self.first + (self.side + 2 * self.border) * self.row

    def cells(self, side: int, stride: int = 1, padding: int = 0) -> NDArray[np.int64]:
        """Where each cell begins, row by row."""
        along = np.arange(side) * stride + self.border - padding
        return (self.first + along[:, None] * self.row + along * self.channels).ravel()


# A cell's features are the stem's outputs, then the context's, then its similarity to each key.
CONTEXT_CHANNEL = LAYERS["stem"].outputs
SIMILARITY_CHANNEL = CONTEXT_CHANNEL + LAYERS["context"].outputs
WIDTH = LAYERS["reduce"].outputs
INPUT_MAP = Map(0, INPUT_ROW, INPUTS)
FEATURES = Map(INPUT_LENGTH, CELLS, SIMILARITY_CHANNEL + ALL_KEYS, 1)
VECTORS = Map(FEATURES.end, CELLS, VECTOR)
MIXED = Map(VECTORS.end, CELLS, WIDTH)
_EVEN = Map(MIXED.end, PLACES, WIDTH, 1)
_HIDDEN = _EVEN, _EVEN._replace(first=_EVEN.end)
ANSWERS = Map(_HIDDEN[1].end, PLACES, LAYERS["answer"].outputs)


def _describing_maps() -> list[Map]:
    """The middle of the inputs, and then each describing layer's outputs. A skipped layer lies between padded maps."""
    maps, first = [INPUT_MAP._replace(side=DESCRIBED_BLOCKS, border=(INPUT_ROW - DESCRIBED_BLOCKS) // 2)], ANSWERS.end
    for name, next_name in pairwise([*DESCRIBING_LAYERS, ""]):
        layer = DESCRIBING_LAYERS[name]
        side = maps[-1].side if name in SKIPPED_LAYERS else (maps[-1].side - layer.size) // layer.stride + 1
        maps.append(Map(first, side, layer.outputs, border=int(name in SKIPPED_LAYERS or next_name in SKIPPED_LAYERS)))
        first = maps[-1].end
    return maps


DESCRIBING_MAPS = _describing_maps()

# Comparing cells with the keys is a layer too. Its weights are the keys, and it leaves Q8 similarities.
_COMPARE = Layer(VECTOR, ALL_KEYS, rectified=False)
_ROUTES: dict[str, tuple[Map, Map, int]] = {
    "stem": (INPUT_MAP, FEATURES, 0),
    "context": (FEATURES, FEATURES, CONTEXT_CHANNEL),
    "embed": (FEATURES, VECTORS, 0),
    "compare": (VECTORS, FEATURES, SIMILARITY_CHANNEL),
    "mix": (FEATURES, MIXED, 0),
    "reduce": (MIXED, _HIDDEN[0], 0),
    **{name: (_HIDDEN[turn % 2], _HIDDEN[1 - turn % 2], 0) for turn, name in enumerate(RESIDUAL_LAYERS)},
    "answer": (_HIDDEN[len(RESIDUAL_LAYERS) % 2], ANSWERS, 0),
    **{name: (DESCRIBING_MAPS[turn], DESCRIBING_MAPS[turn + 1], 0) for turn, name in enumerate(DESCRIBING_LAYERS)},
}
STEPS = tuple(_ROUTES)
COMPARE, FIRST_DESCRIBING = STEPS.index("compare"), len(STEPS) - len(DESCRIBING_LAYERS)

_ALL_LAYERS = [*LAYERS.values(), _COMPARE]
STEP = record_type(
    first_weight=np.int64,
    outputs=np.int64,
    fraction_bits=np.int64,
    rectified=np.int64,
    residual=np.int64,  # If this is not 0, the activation that lies this far from each output is halved and added.
    tap_count=np.int64,
    position_count=np.int64,
    biases=(np.int32, max(layer.outputs for layer in _ALL_LAYERS)),
    # These are counted from a position's first input.
    taps=(np.int32, max(layer.size**2 * layer.inputs for layer in _ALL_LAYERS) // TAP),
    sources=(np.int32, CELLS * CELLS),
    targets=(np.int32, CELLS * CELLS),
)
NETWORK = record_type(
    steps=(STEP, len(STEPS)),
    no_colours_q12=(np.int16, BINS),  # These colour weights say nothing either way.
    weights=(np.int16, sum(layer.outputs * layer.size**2 * layer.inputs for layer in LAYERS.values())),
)


@functools.cache
def shared_network() -> Struct:
    """All trackers read this one record."""
    network, first_weight = new_record(NETWORK, no_colours_q12=1 << 11), 0
    no_weights = np.zeros((0, 1, 1, VECTOR), np.int16)
    compare = LayerWeights(no_weights, np.zeros(ALL_KEYS, np.int32), 2 * VECTOR_BITS - ACTIVATION_BITS)
    for step, (name, (source, target, channel)) in zip(network["steps"], _ROUTES.items(), strict=True):
        layer, (weights, biases, bits) = LAYERS.get(name, _COMPARE), shipped_weights().get(name, compare)
        offsets = np.arange(layer.size)
        taps = (
            offsets[:, None, None] * source.row + offsets[:, None] * source.channels + np.arange(0, layer.inputs, TAP)
        )
        # The last position is repeated to fill the last group.
        positions = np.minimum(np.arange(-(-(target.side**2) // AT_ONCE) * AT_ONCE), target.side**2 - 1)
        sources = source.cells(target.side, layer.stride, layer.size // 2 if source.side == target.side else 0)
        step["first_weight"], step["outputs"], step["fraction_bits"] = first_weight, layer.outputs, bits
        step["rectified"], step["residual"] = (
            layer.rectified,
            source.first - target.first if name in SKIPPED_LAYERS else 0,
        )
        step["tap_count"], step["position_count"] = taps.size, len(positions)
        step["biases"][: layer.outputs], step["taps"][: taps.size] = biases, taps.ravel()
        step["sources"][: len(positions)] = sources[positions]
        step["targets"][: len(positions)] = target.cells(target.side)[positions] + channel
        output, term = np.indices((len(weights), taps.size * TAP)).reshape(2, -1)
        order = output // LANES * LANES * taps.size * TAP + weight_index(term, output % LANES)
        network["weights"][first_weight + order] = weights.ravel()
        first_weight += weights.size
    return network
