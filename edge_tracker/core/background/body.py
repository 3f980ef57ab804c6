"""Mean shift on the foreground, with an elliptical kernel that takes its scale and slant from the second moments.

An ellipse is its upright box, which spans two standard deviations each way, and its slant: the correlation of x and y.
A weight has 12 bits, an offset 7, and a window has about 2**12 samples, so the moments with 16 more bits fit in 54.
"""

from typing import TypeAlias

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16, bit_length, clamp, divide_round, divide_up, times, wide
from edge_tracker.core.background.grid import cell_span
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.records import Field, Layout, Model, Scratch, Struct, fixed, record_type
from edge_tracker.core.target import SMALLEST_BOX
from edge_tracker.frame import LARGEST_SIDE, Planes
from edge_tracker.parameters import background as tuning

ONE_Q12 = 1 << 12
REACH_Q12, FLAT_REACH_Q12 = fixed(tuning.REACH, 12), fixed(tuning.FLAT_REACH, 12)
OUTLINE_WIDTH_Q12 = fixed(tuning.OUTLINE_WIDTH, 12)
WINDOW_BOXES_Q16 = fixed(tuning.REACH**0.5, 16)
SMALL_STEP_Q16 = fixed(tuning.SMALL_STEP, 16)
MOST_SLANT_Q15 = fixed(tuning.MOST_SLANT, 15)
MOST_GROWTH_Q16 = fixed(tuning.MOST_GROWTH, 16)
MOST_SWELLING_Q16 = fixed(tuning.MOST_SWELLING, 16)
SAMPLE_VARIANCE_Q16 = fixed(1 / 12, 16)

BODY: Layout = {
    "slant_q15": Field(np.int64, -MOST_SLANT_Q15, MOST_SLANT_Q15),
    "area_q8": Field(np.int64, 0, 1 << 36),  # The usual foreground, in pixels.
    "contrast_q8": Field(np.int64, 0, 255 << 8),  # The usual excess.
    "luma_q8": Field(np.int64, -255 << 8, 255 << 8),  # The usual brightness, above black.
    "luma_spread_q8": Field(np.int64, 0, 510 << 8),  # The mean difference from that brightness.
    "span_q16": Field(np.int64, 0, 2 * LARGEST_SIDE << 16),  # The usual length of the box's diagonal.
    "frames": Field(np.int64, 0, tuning.YOUNG_FRAMES),  # The frames since it was chosen or met the frame's edge.
    "touching": Field(np.int64, 0, tuning.DOUBT_FRAMES),  # The frames in a row in which it touched another target.
}
# What lies under the kernel. The first four are as in `BODY`.
MEASURES = record_type(
    area_q8=np.int64,
    contrast_q8=np.int64,
    luma_q8=np.int64,
    luma_spread_q8=np.int64,
    hidden_q15=np.int64,  # The share that lies within other targets too.
    touches=np.int64,
    neighbours=(np.int64, (tuning.MOST_BODIES, 6)),  # Each nearby target's centre, its `_metric`, and its slot.
)

Ellipse: TypeAlias = tuple[int, int, int, int, int]  # A place, and its slant in Q15.
Moments: TypeAlias = tuple[int, int, int, int, int]  # The centre in Q16 pixels; xx, yy and xy in Q16 squared samples.


@kernel
def climb(
    measures: Struct, body: Struct, model: Model, view: Scratch, slot: int, start: Ellipse, planes: Planes
) -> Ellipse:
    """Move and shape the ellipse until it rests. While it touches another target, it may only move and turn."""
    stride = divide_up(times(max(start[2], start[3]), WINDOW_BOXES_Q16), (tuning.WINDOW_SAMPLES * view.cell) << 16)
    pitch = stride * view.cell
    deviation_x_q16, deviation_y_q16 = divide_round(start[2], 4 * pitch), divide_round(start[3], 4 * pitch)
    xx_q16, yy_q16 = times(deviation_x_q16, deviation_x_q16), times(deviation_y_q16, deviation_y_q16)
    xy_q16 = times(times(deviation_x_q16, deviation_y_q16), 2 * start[4])
    size_q16, stretch_q16 = xx_q16 + yy_q16, square_root((xx_q16 - yy_q16) ** 2 + 4 * xy_q16**2)
    least_q16, most_q16 = divide_round(size_q16 << 16, MOST_GROWTH_Q16), times(size_q16, MOST_GROWTH_Q16)
    if body.frames == tuning.YOUNG_FRAMES:
        longest_q16 = divide_round(times(body.span_q16, MOST_SWELLING_Q16), 4 * pitch)
        most_q16 = clamp(times(longest_q16, longest_q16), least_q16, most_q16)
    ellipse = start
    for _ in range(tuning.ROUNDS):
        x_q16, y_q16, xx_q16, yy_q16, xy_q16 = weigh(measures, body, model, view, slot, ellipse, stride)
        if measures.area_q8 == 0:
            break
        # The sum of the variances gives the size. Their difference and the covariance give the stretch and its angle.
        total_q16, difference_q16 = xx_q16 + yy_q16, xx_q16 - yy_q16
        if measures.touches:
            wanted_q16, old_q16, new_q16 = size_q16, square_root(difference_q16**2 + 4 * xy_q16**2), stretch_q16
        else:
            wanted_q16 = clamp(total_q16, least_q16, most_q16)
            old_q16, new_q16 = total_q16, wanted_q16
        difference_q16, xy_q16 = (
            divide_round(difference_q16 * new_q16, old_q16),
            divide_round(xy_q16 * new_q16, old_q16),
        )
        deviation_x_q16 = square_root(max(wanted_q16 + difference_q16, 0) << 15)
        deviation_y_q16 = square_root(max(wanted_q16 - difference_q16, 0) << 15)
        last, ellipse = ellipse, (
            clamp(x_q16, 0, planes.width << 16),
            clamp(y_q16, 0, planes.height << 16),
            clamp(4 * pitch * deviation_x_q16, max(pitch, SMALLEST_BOX) << 16, planes.width << 16),
            clamp(4 * pitch * deviation_y_q16, max(pitch, SMALLEST_BOX) << 16, planes.height << 16),
            clamp(divide_round(xy_q16 << 31, deviation_x_q16 * deviation_y_q16), -MOST_SLANT_Q15, MOST_SLANT_Q15),
        )  # fmt: skip
        step_q16 = 0
        for part in range(4):
            step_q16 = max(step_q16, abs(ellipse[part] - last[part]) >> (part & 2))
        if step_q16 < SMALL_STEP_Q16 * pitch:
            break
    return ellipse


@kernel
def weigh(measures: Struct, body: Struct, model: Model, view: Scratch, slot: int, at: Ellipse, stride: int) -> Moments:
    """The moments of the target's weights under the kernel, on every `stride`th cell. Also fills `measures`."""
    cell, neighbours = view.cell, measures.neighbours
    width_q16, height_q16 = times(at[2], WINDOW_BOXES_Q16), times(at[3], WINDOW_BOXES_Q16)
    left, right = cell_span(at[0], width_q16, cell, view.columns)
    top, bottom = cell_span(at[1], height_q16, cell, view.rows)
    left, top = divide_up(left, stride) * stride, divide_up(top, stride) * stride
    count = 0
    for other in range(view.body_count):
        x_q16, y_q16, other_width_q16, other_height_q16, slant_q15 = view.bodies[other]
        is_near = abs(x_q16 - at[0]) < at[2] + other_width_q16 and abs(y_q16 - at[1]) < at[3] + other_height_q16
        if other != slot and other_width_q16 and is_near:
            near = neighbours[count]
            near[0], near[1], near[5] = x_q16, y_q16, other
            near[2], near[3], near[4] = _metric(other_width_q16, other_height_q16, slant_q15)
            count += 1
    scale_x, scale_y, slant_q15 = _metric(at[2], at[3], at[4])
    # The weight rises from a quarter to three quarters of the usual contrast, which leaves out tails and shadows.
    contrast_q8 = max(body.contrast_q8, 1 << 8)
    slope_q24 = divide_round(1 << 33, contrast_q8)

    mass = sum_x = sum_y = sum_xx = sum_yy = sum_xy = sum_excess = sum_luma = sum_spread = hidden = touching = 0
    for j in range(divide_up(max(bottom - top, 0), stride)):
        row = top + j * stride
        y_q16 = (2 * row + 1) * cell << 15
        for i in range(divide_up(max(right - left, 0), stride)):
            index = np.uint64(row * view.columns + left + i * stride)
            excess = wide(view.excess[index])
            weight_q12 = min(((excess * slope_q24 + (1 << 11)) >> 12) - ONE_Q12 // 2, ONE_Q12)
            if weight_q12 <= 0:
                continue
            x_q16 = (2 * (left + i * stride) + 1) * cell << 15
            distance_q12 = _distance_q12(x_q16 - at[0], y_q16 - at[1], scale_x, scale_y, slant_q15)
            luma_q8 = (wide(view.samples[0, index]) - tuning.ZERO_LEVELS[0]) << 8
            unlike_q8 = abs(luma_q8 - body.luma_q8)
            # Where the model is more like the target than the frame is, the cell is the target's ghost.
            is_ghost = unlike_q8 > abs(4 * wide(model.mean_q6[0, index]) - body.luma_q8) + 3 * body.luma_spread_q8
            if distance_q12 >= REACH_Q12 or is_ghost:
                continue
            kernel_q12 = (REACH_Q12 - distance_q12) * ONE_Q12 // (REACH_Q12 - FLAT_REACH_Q12)
            is_hidden = False
            for other in range(count):
                near = neighbours[other]
                other_q12 = _distance_q12(x_q16 - near[0], y_q16 - near[1], near[2], near[3], near[4])
                touching |= other_q12 < FLAT_REACH_Q12
                is_hidden |= other_q12 < ONE_Q12 and (near[5] < slot or body.touching < tuning.DOUBT_FRAMES)
                # One animal may lie over another, so a cell nearer to the other still counts within the outline.
                if other_q12 < distance_q12:
                    kernel_q12 = (ONE_Q12 - distance_q12) * ONE_Q12 // OUTLINE_WIDTH_Q12 + ONE_Q12 // 2
            weight_q12 = (weight_q12 * clamp(kernel_q12, 0, ONE_Q12) + ONE_Q12 // 2) >> 12
            mass, sum_x, sum_y = mass + weight_q12, sum_x + weight_q12 * i, sum_y + weight_q12 * j
            sum_xx, sum_yy, sum_xy = (
                sum_xx + weight_q12 * i * i,
                sum_yy + weight_q12 * j * j,
                sum_xy + weight_q12 * i * j,
            )
            sum_excess, sum_luma = sum_excess + weight_q12 * excess, sum_luma + weight_q12 * luma_q8
            sum_spread, hidden = sum_spread + weight_q12 * unlike_q8, hidden + weight_q12 * is_hidden

    pitch = stride * cell
    measures.area_q8, measures.touches = divide_round(mass * pitch * pitch, 16), touching
    measures.contrast_q8, measures.hidden_q15 = (
        divide_round(sum_excess << 8, mass),
        divide_round(hidden * ONE_Q15, mass),
    )
    measures.luma_q8, measures.luma_spread_q8 = divide_round(sum_luma, mass), divide_round(sum_spread, mass)
    i_q22, j_q22 = divide_round(sum_x << 22, mass), divide_round(sum_y << 22, mass)
    return (
        ((2 * left + 1) * cell << 15) + divide_round(i_q22 * pitch, 64),
        ((2 * top + 1) * cell << 15) + divide_round(j_q22 * pitch, 64),
        divide_round(sum_xx << 16, mass) - divide_round(i_q22 * i_q22, 1 << 28) + SAMPLE_VARIANCE_Q16,
        divide_round(sum_yy << 16, mass) - divide_round(j_q22 * j_q22, 1 << 28) + SAMPLE_VARIANCE_Q16,
        divide_round(sum_xy << 16, mass) - divide_round(i_q22 * j_q22, 1 << 28),
    )


@kernel
def _metric(width_q16: int, height_q16: int, slant_q15: int) -> tuple[int, int, int]:
    """The Q24 factors that turn pixels into half-sides, stretched for the slant, and the slant."""
    upright_q16 = square_root(ONE_Q16 * ONE_Q16 - 4 * slant_q15 * slant_q15)
    return divide_round(1 << 57, width_q16 * upright_q16), divide_round(1 << 57, height_q16 * upright_q16), slant_q15


@inlined
def _distance_q12(right_q16: int, down_q16: int, scale_x_q24: int, scale_y_q24: int, slant_q15: int) -> int:
    """The squared Mahalanobis distance, scaled to be 1 on the outline. Offsets have 30 bits, and factors 27."""
    u_q14, v_q14 = (right_q16 * scale_x_q24 + (1 << 25)) >> 26, (down_q16 * scale_y_q24 + (1 << 25)) >> 26
    return (u_q14 * u_q14 + v_q14 * v_q14 - ((u_q14 * slant_q15 + (1 << 13)) >> 14) * v_q14 + (1 << 15)) >> 16


@kernel
def square_root(value: int) -> int:
    """The square root of a value that is not negative, rounded to the nearest, by Newton's method."""
    root = 1 << ((bit_length(value) + 1) >> 1)
    while root * root > value:
        root = (root + value // root) >> 1
    return root + (value - root * root > root)
