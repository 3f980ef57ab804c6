"""The background model: a running mean and spread for each cell, which learns only where no target is."""

import numpy as np

from edge_tracker.core.arithmetic import divide_round, times, wide
from edge_tracker.core.background.blobs import find_blobs
from edge_tracker.core.background.grid import BRIGHTEST_Q6, cell_span, level_q6, sample
from edge_tracker.core.background.light import ONE_Q14, fit_light
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, Lanes, convert, load, store, zeros
from edge_tracker.core.records import Array, Model, Place, Scratch, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters import background as tuning
from edge_tracker.parameters.background import ABSORB_FRAMES, SETTLING_FRAMES, ZERO_LEVELS

HOLD_BOXES_Q16 = fixed(tuning.HOLD_BOXES, 16)


@kernel
def observe(model: Model, view: Scratch, planes: Planes) -> None:
    """Find the frame's foreground and its blobs, and learn from the rest. `view.bodies` says where the targets are."""
    sample(view, planes)
    cells = (view.columns * view.rows + LANES - 1) // LANES * LANES
    for first in range(0, cells, LANES):
        store(view.held, first, zeros(np.uint8))
    for body in view.bodies[: view.body_count]:
        if body[2]:
            left, right = cell_span(body[0], times(body[2], HOLD_BOXES_Q16), view.cell, view.columns)
            top, bottom = cell_span(body[1], times(body[3], HOLD_BOXES_Q16), view.cell, view.rows)
            for row in range(top, bottom):
                held = view.held[row * view.columns + left : row * view.columns + right]
                for column in range(right - left):
                    held[column] = 1

    is_new = model.size[0] != planes.width or model.size[1] != planes.height
    if not is_new and fit_light(model, view, planes):
        model.moved = 0
        subtract(model, view)
        model.frames = min(model.frames + 1, SETTLING_FRAMES)
        find_blobs(model, view)
        return
    view.gain_q14, view.blob_count = ONE_Q14, 0
    for first in range(0, cells, LANES):
        store(view.excess, first, zeros(np.uint8))
    model.moved = 0 if is_new else min(model.moved + 1, tuning.MOVED_FRAMES)
    if is_new or model.moved == tuning.MOVED_FRAMES:
        model.size[0], model.size[1], model.frames = planes.width, planes.height, 0
        for first in range(0, cells, LANES):
            for channel in range(3):
                store(model.mean_q6[channel], first, _seen_q6(view.samples[channel], first, ZERO_LEVELS[channel]))
            store(model.spread_q8, first, zeros(np.int16))
            store(model.age, first, zeros(np.uint8))


@kernel
def subtract(model: Model, view: Scratch) -> None:
    """Bring the model to the frame's exposure, fill `view.excess`, and learn. All lanes but the gain's have 16 bits."""
    is_settling = model.frames < SETTLING_FRAMES
    mean_bits = tuning.SETTLING_BITS if is_settling else tuning.MEAN_BITS
    spread_bits = tuning.SETTLING_BITS if is_settling else tuning.SPREAD_BITS
    gain_q14, u_offset_q6, v_offset_q6, noise_q6 = (
        view.gain_q14,
        view.offsets_q6[1],
        view.offsets_q6[2],
        view.noise << 7,
    )
    y_means, u_means, v_means = model.mean_q6[0], model.mean_q6[1], model.mean_q6[2]
    y_samples, u_samples, v_samples = view.samples[0], view.samples[1], view.samples[2]
    cells, zero = view.columns * view.rows, zeros(np.int16)
    for first in range(0, cells, LANES):
        y_q6 = _exposed_q6(y_means, first, gain_q14, 0)
        u_q6 = _exposed_q6(u_means, first, gain_q14, u_offset_q6)
        v_q6 = _exposed_q6(v_means, first, gain_q14, v_offset_q6)
        dy_q6 = _seen_q6(y_samples, first, ZERO_LEVELS[0]) - y_q6
        du_q6 = _seen_q6(u_samples, first, ZERO_LEVELS[1]) - u_q6
        dv_q6 = _seen_q6(v_samples, first, ZERO_LEVELS[2]) - v_q6
        colour_q6 = min(max(du_q6, zero - du_q6), BRIGHTEST_Q6) + min(max(dv_q6, zero - dv_q6), BRIGHTEST_Q6)
        difference_q6 = min(max(max(dy_q6, zero - dy_q6), colour_q6), BRIGHTEST_Q6)
        spread_q8 = load(model.spread_q8, first)
        threshold_q6 = max(((spread_q8 + 2) >> 2) * tuning.SPREADS, noise_q6) + (tuning.LEAST_THRESHOLD << 6)
        excess = max((difference_q6 - threshold_q6 + 32) >> 6, 0)
        store(view.excess, first, excess)

        # Each mask is -1 where it is true, and 0 elsewhere.
        foreground, free = (zero - excess) >> 15, convert(load(view.held, first), np.int16) - 1
        age = min(convert(load(model.age, first), np.int16) + 1, ABSORB_FRAMES) & foreground
        absorbed, background = ((zero + (ABSORB_FRAMES - 1) - age) >> 15) & free, zero - 1 - foreground
        store(model.age, first, age)
        store(y_means, first, y_q6 + (_share(dy_q6, mean_bits) & background) + (dy_q6 & absorbed))
        store(u_means, first, u_q6 + (_share(du_q6, mean_bits) & background) + (du_q6 & absorbed))
        store(v_means, first, v_q6 + (_share(dv_q6, mean_bits) & background) + (dv_q6 & absorbed))
        # The spread takes no more than the threshold, so a passer-by hardly raises it, and swaying leaves do.
        usual_q8 = min(min(difference_q6, threshold_q6), tuning.MOST_SPREAD << 6) << 2
        store(model.spread_q8, first, spread_q8 + (_share(usual_q8 - spread_q8, spread_bits) & free))


@kernel
def guess_behind(model: Model, view: Scratch, place: Place) -> None:
    """Paint a thing out of the model with the colours round its box. A wrong guess goes once it is not held."""
    columns = view.columns
    left, right = cell_span(place[0], place[2], view.cell, columns)
    top, bottom = cell_span(place[1], place[3], view.cell, view.rows)
    for row in range(top, bottom):
        for column in range(left, right):
            index, across, down = row * columns + column, right - left + 1, bottom - top + 1
            # The nearest cell beyond each side counts by its closeness, if it is in the frame.
            sides = (
                row * columns + left - 1,
                row * columns + right,
                (top - 1) * columns + column,
                bottom * columns + column,
            )
            weights = (
                (left > 0) * (right - column) * down * down,
                (right < columns) * (column - left + 1) * down * down,
                (top > 0) * (bottom - row) * across * across,
                (bottom < view.rows) * (row - top + 1) * across * across,
            )
            difference_q6 = colour_q6 = 0
            for channel in range(3):
                weighted_q6 = total = 0
                for side in range(4):
                    if weights[side]:
                        weighted_q6 += weights[side] * wide(model.mean_q6[channel, sides[side]])
                        total += weights[side]
                if total:
                    model.mean_q6[channel, index] = divide_round(weighted_q6, total)
                gap_q6 = abs(level_q6(view, channel, index) - model.mean_q6[channel, index])
                colour_q6 += gap_q6 if channel else 0
                difference_q6 = max(difference_q6, gap_q6, colour_q6)
            view.excess[index] = max(((min(difference_q6, BRIGHTEST_Q6) + 32) >> 6) - tuning.LEAST_THRESHOLD, 0)
            model.spread_q8[index], model.age[index] = 0, ABSORB_FRAMES


@kernel
def _seen_q6(samples: Array, first: int, zero_level: int) -> Lanes:
    return (convert(load(samples, first), np.int16) - zero_level) << 6


@kernel
def _exposed_q6(means_q6: Array, first: int, gain_q14: int, offset_q6: int) -> Lanes:
    exposed_q6 = (convert(load(means_q6, first), np.int32) * gain_q14 + ((offset_q6 << 14) + (1 << 13))) >> 14
    return convert(min(max(exposed_q6, -BRIGHTEST_Q6), BRIGHTEST_Q6), np.int16)


@kernel
def _share(values: Lanes, bits: int) -> Lanes:
    """As `shift_round`."""
    return (values + (1 << (bits - 1)) + (values >> 15)) >> bits
