"""The describer's pass over a box, and the distance between the descriptors that it gives."""

import numpy as np

from edge_tracker.core.arithmetic import inverse_root_q40, root_q8, shift_round, times
from edge_tracker.core.fused.network import LENGTH_FLOOR_Q16, run_layers
from edge_tracker.core.fused.network_input import fill_inputs, sample_window
from edge_tracker.core.fused.network_layout import DESCRIBING_MAPS, FIRST_DESCRIBING, STEPS, VECTOR_BITS
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import LANES, add_products, load, no_sums, total
from edge_tracker.core.records import Array, Field, Place, Scratch, Struct, Tables, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters.architecture import BOX, DESCRIBED_BOX, DESCRIPTOR

ZOOM_Q16 = fixed(BOX / DESCRIBED_BOX, 16)
STEP_COUNT = len(STEPS)
OUTPUTS = DESCRIBING_MAPS[-1]
FIRST_OUTPUT, LAST_OUTPUT, OUTPUT_CELLS = OUTPUTS.first, OUTPUTS.end, OUTPUTS.side**2


def descriptors(count: int) -> Field:
    """Room in the state for this many. A row of zeros is far from every descriptor, and so stands for none."""
    return Field(np.int16, -1 << VECTOR_BITS, 1 << VECTOR_BITS, (count, DESCRIPTOR))


@inlined
def describe(work: Scratch, network: Struct, tables: Tables, planes: Planes, place: Place) -> None:
    """Leave the place's descriptor in the working space."""
    sample_window(work.input, planes, (place[0], place[1], times(place[2], ZOOM_Q16), times(place[3], ZOOM_Q16)), 0)
    fill_inputs(work.input, network.no_colours_q12, work.maps)
    run_layers(work, network, FIRST_DESCRIBING, STEP_COUNT)
    pool(work, tables)


@kernel
def pool(work: Scratch, tables: Tables) -> None:
    """The mean of the last layer's cells, as a unit vector. Its squared length in Q16 fits 32 bits."""
    descriptor, squares_q16 = work.descriptor_q12, LENGTH_FLOOR_Q16
    for element in range(DESCRIPTOR):
        sum_q8 = OUTPUT_CELLS // 2
        for at in range(FIRST_OUTPUT + element, LAST_OUTPUT, DESCRIPTOR):
            sum_q8 += work.maps[at]
        descriptor[element] = sum_q8 // OUTPUT_CELLS
        squares_q16 += descriptor[element] ** 2
    per_length_q40 = inverse_root_q40(squares_q16, tables.inverse_root_q29)
    for element in range(DESCRIPTOR):
        descriptor[element] = shift_round(descriptor[element] * per_length_q40, 40 - VECTOR_BITS)


@kernel
def cosine_q24(first_q12: Array, second_q12: Array) -> int:
    sums_q24 = no_sums()
    for i in range(0, DESCRIPTOR, LANES):
        sums_q24 = add_products(sums_q24, load(first_q12, i), load(second_q12, i))
    return total(sums_q24)


@kernel
def distance_q16(tables: Tables, alike_q24: int) -> int:
    """The distance between two unit vectors with this cosine, which is not negative."""
    return shift_round(root_q8(max((2 << 24) - 2 * alike_q24, 0), tables.inverse_root_q29), 4)
