"""Rings of luma samples round the target's centre. A turn only shifts them, so they recognise a target at any angle."""

import numpy as np

from edge_tracker.core.arithmetic import blend, divide_round, root_q8, shift_round, shift_round_up
from edge_tracker.core.fused.resampling import locate_sample
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, add_products, load, no_sums, total
from edge_tracker.core.pixels import luma_at
from edge_tracker.core.records import Array, Field, Place, Tables, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters.tuning import RING_NOISE, RING_REACH, RING_SAMPLES, RINGS

RING_REACH_Q15 = fixed(RING_REACH, 15)
LARGEST_Q3 = 255 << 3
NOISE_FLOOR_Q6 = RINGS * RING_SAMPLES * RING_NOISE**2 << 6
RING_FIELD = Field(np.int16, -LARGEST_Q3, LARGEST_Q3, (RINGS, RING_SAMPLES))
RING_WORK = np.int16, (RINGS, 2 * RING_SAMPLES)  # Each ring is there twice over, so that any shift of it is one run.


@kernel
def sample_rings(rings_q3: Array, tables: Tables, planes: Planes, place: Place) -> None:
    """The samples have their mean taken off."""
    width_q16 = blend(min(place[2], place[3]), max(place[2], place[3]), RING_REACH_Q15)
    pitch_q16, sum_q3 = divide_round(width_q16, 2 * (RINGS + 1)), 0
    for ring in range(RINGS):
        for i in range(RING_SAMPLES):
            cosine_q14, sine_q14 = tables.cosine_q14[i], tables.cosine_q14[(i - RING_SAMPLES // 4) % RING_SAMPLES]
            x_q24 = (place[0] << 8) + shift_round((ring + 1) * pitch_q16 * cosine_q14, 6)
            y_q24 = (place[1] << 8) + shift_round((ring + 1) * pitch_q16 * sine_q14, 6)
            left, right_q8 = locate_sample((planes.width, x_q24, 0, 1), 0)
            top, down_q8 = locate_sample((planes.height, y_q24, 0, 1), 0)
            upper_q8 = luma_at(planes, left, top) * (256 - right_q8) + luma_at(planes, left + 1, top) * right_q8
            lower_q8 = luma_at(planes, left, top + 1) * (256 - right_q8) + luma_at(planes, left + 1, top + 1) * right_q8
            rings_q3[ring, i] = shift_round_up(upper_q8 * (256 - down_q8) + lower_q8 * down_q8, 13)
            sum_q3 += rings_q3[ring, i]
    mean_q3 = divide_round(sum_q3, RINGS * RING_SAMPLES)
    for ring in range(RINGS):
        for i in range(RING_SAMPLES):
            rings_q3[ring, i] -= mean_q3


@kernel
def contrast_q16(rings_q3: Array) -> int:
    """The samples' mean distance from their mean, in grey levels."""
    sum_q3 = 0
    for ring in range(RINGS):
        for i in range(RING_SAMPLES):
            sum_q3 += abs(rings_q3[ring, i])
    return divide_round(sum_q3 << 13, RINGS * RING_SAMPLES)


@kernel
def turned_likeness_q16(work_q3: Array, rings_q3: Array, tables: Tables, planes: Planes, place: Place) -> int:
    """The correlation of the rings with those at a place, at the best turn. A sum of products fits 30 bits."""
    sample_rings(work_q3, tables, planes, place)
    first_q6 = second_q6 = NOISE_FLOOR_Q6
    for ring in range(RINGS):
        for i in range(RING_SAMPLES):
            work_q3[ring, RING_SAMPLES + i] = work_q3[ring, i]
            first_q6, second_q6 = first_q6 + rings_q3[ring, i] ** 2, second_q6 + work_q3[ring, i] ** 2
    best_q6 = 0
    for turn in range(RING_SAMPLES):
        sums_q6 = no_sums()
        for ring in range(RINGS):
            for i in range(0, RING_SAMPLES, LANES):
                sums_q6 = add_products(sums_q6, load(rings_q3[ring], i), load(work_q3[ring], turn + i))
        best_q6 = max(best_q6, total(sums_q6))
    return divide_round(
        best_q6 << 32, root_q8(first_q6, tables.inverse_root_q29) * root_q8(second_q6, tables.inverse_root_q29)
    )
