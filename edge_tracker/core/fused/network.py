"""The layers of both networks, and the forward pass of the locator.

Activations are Q8 and at most 32 in size. A weights file is refused unless every sum then fits 31 bits. Unit vectors
and keys are Q12, and 16 of their products fit 29 bits.
"""

import numpy as np

from edge_tracker.core.arithmetic import clamp, inverse_root_q40, shift_round, shift_round_up
from edge_tracker.core.fused.network_input import INPUT_WORK, fill_inputs, sample_window
from edge_tracker.core.fused.network_layout import (
    AT_ONCE,
    COMPARE,
    DESCRIBING_MAPS,
    FEATURES,
    FIRST_DESCRIBING,
    SIMILARITY_CHANNEL,
    TAP,
    VECTOR_BITS,
    VECTORS,
)
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import (
    LANES,
    TERMS,
    Lanes,
    add_products,
    add_weighted,
    convert,
    largest,
    load,
    no_sums,
    store,
    total,
    weight_index,
)
from edge_tracker.core.records import Array, Field, Place, Scratch, Struct, Tables, fixed, record_type
from edge_tracker.frame import Planes
from edge_tracker.parameters.architecture import (
    CELLS,
    DESCRIPTOR,
    KEY_CELLS,
    LARGEST_ACTIVATION,
    LENGTH_FLOOR,
    MAXIMA,
    PLACES,
    SIDES,
    SKIP_SHIFT,
    TARGET_KEYS,
    TEMPLATES,
    VECTOR,
)

LARGEST_Q8 = LARGEST_ACTIVATION << 8
LENGTH_FLOOR_Q16 = fixed(LENGTH_FLOOR, 16)
KEY_LENGTH = len(KEY_CELLS) * VECTOR
KEY_VECTORS = VECTORS.cells(CELLS)[[row * CELLS + column for row, column in KEY_CELLS]]
SIMILARITIES = FEATURES.cells(CELLS) + SIMILARITY_CHANNEL
# The similarities to both templates' target keys come first, since the next layer takes each of those.
AROUND = TEMPLATES * TARGET_KEYS
FIRST_VECTOR, LAST_VECTOR = VECTORS.first, VECTORS.end

KEYS = Field(np.int16, -1 << VECTOR_BITS, 1 << VECTOR_BITS, (SIDES, KEY_LENGTH))
NETWORK_WORK = record_type(
    input=INPUT_WORK,
    maps=(np.int16, DESCRIBING_MAPS[-1].end),
    keys_q12=(np.int16, KEY_LENGTH),
    key_weights_q12=(np.int16, TEMPLATES * KEY_LENGTH),  # These are the keys in the order of a layer's weights.
    descriptor_q12=(np.int16, DESCRIPTOR),
    scores_q24=(np.int64, PLACES * PLACES),
)


@kernel
def embed(
    work: Scratch, network: Struct, tables: Tables, planes: Planes, place: Place, side: int, colours_q12: Array
) -> None:
    """Give each cell of the window round a place its features and its unit vector."""
    sample_window(work.input, planes, place, side)
    fill_inputs(work.input, colours_q12, work.maps)
    run_layers(work, network, 0, COMPARE)
    normalise(work.maps, tables)


@kernel
def take_keys(work: Scratch) -> None:
    """Take the keys of whatever lies in the middle of the last window."""
    for key, at in enumerate(KEY_VECTORS):
        store(work.keys_q12, key * VECTOR, load(work.maps, at))


@kernel
def answer(work: Scratch, network: Struct, first_q12: Array, recent_q12: Array) -> None:
    """Look for the target in the last window, by its first keys and its recent ones."""
    _arrange_keys(work.key_weights_q12, first_q12, 0)
    _arrange_keys(work.key_weights_q12, recent_q12, 1)
    compare(work, network)
    run_layers(work, network, COMPARE + 1, FIRST_DESCRIBING)


@inlined
def run_layers(work: Scratch, network: Struct, first: int, stop: int) -> None:
    for number in range(first, stop):
        step = network.steps[number]
        convolve(step, network.weights[step.first_weight :], work.maps)


@kernel
def compare(work: Scratch, network: Struct) -> None:
    """Give each cell its similarity to each of the target's keys, and then its best in each group of keys."""
    maps = work.maps
    convolve(network.steps[COMPARE], work.key_weights_q12, maps)
    for at in SIMILARITIES:
        for template in range(TEMPLATES):
            own = at + template * TARGET_KEYS
            inner, outer = largest(load(maps, own)), largest(load(maps, own + LANES))
            around = largest(load(maps, at + AROUND + template * LANES))
            best = maps[at + AROUND + template * MAXIMA :]
            best[0], best[1], best[2], best[3] = inner, outer, around, max(inner, outer)


@kernel
def convolve(step: Struct, weights: Array, maps: Array) -> None:
    """One layer, in blocks of 4 positions and 16 outputs whose sums stay in registers."""
    taps = step.taps[: step.tap_count]
    # These are read once, since the compiler cannot tell that storing an output leaves them alone.
    activation = step.fraction_bits, 0 if step.rectified else -LARGEST_Q8, step.residual
    for output in range(0, step.outputs, LANES):
        biases = load(step.biases, output) + (1 << (step.fraction_bits - 1))
        for position in range(0, step.position_count, AT_ONCE):
            sources, targets = step.sources[position:], step.targets[position:]
            first, second, third, fourth = sources[0], sources[1], sources[2], sources[3]
            a = b = c = d = biases
            at = output * len(taps) * TAP
            for tap in taps:
                for term in range(0, TAP, TERMS):
                    a = add_weighted(a, weights, at, maps, first + tap + term)
                    b = add_weighted(b, weights, at, maps, second + tap + term)
                    c = add_weighted(c, weights, at, maps, third + tap + term)
                    d = add_weighted(d, weights, at, maps, fourth + tap + term)
                    at += TERMS * LANES
            _activate(activation, maps, targets[0] + output, a)
            _activate(activation, maps, targets[1] + output, b)
            _activate(activation, maps, targets[2] + output, c)
            _activate(activation, maps, targets[3] + output, d)


@kernel
def normalise(maps: Array, tables: Tables) -> None:
    """A Q8 vector's squared length fits 31 bits, and an element times one over the length fits 29."""
    for at in range(FIRST_VECTOR, LAST_VECTOR, VECTOR):
        vector_q8 = load(maps, at)
        squares_q16 = total(add_products(no_sums(), vector_q8, vector_q8)) + LENGTH_FLOOR_Q16
        per_length_q28 = shift_round_up(inverse_root_q40(squares_q16, tables.inverse_root_q29), 12)
        store(maps, at, shift_round(convert(vector_q8, np.int32) * per_length_q28, 28 - VECTOR_BITS))


@kernel
def _arrange_keys(weights_q12: Array, keys_q12: Array, template: int) -> None:
    for key in range(KEY_LENGTH // VECTOR):
        output = template * TARGET_KEYS + key if key < TARGET_KEYS else AROUND + template * LANES + key - TARGET_KEYS
        group = weights_q12[output // LANES * LANES * VECTOR :]
        for term in range(VECTOR):
            group[weight_index(term, output % LANES)] = keys_q12[key * VECTOR + term]


@kernel
def _activate(activation: tuple[int, int, int], maps: Array, at: int, sums: Lanes) -> None:
    """The sums already hold the half that makes the shift round to the nearest."""
    fraction_bits, least_q8, residual = activation
    outputs_q8 = convert(clamp(sums >> fraction_bits, least_q8, LARGEST_Q8), np.int16)
    if residual:
        outputs_q8 = min(outputs_q8 + shift_round_up(load(maps, at + residual), SKIP_SHIFT), LARGEST_Q8)
    store(maps, at, outputs_q8)
