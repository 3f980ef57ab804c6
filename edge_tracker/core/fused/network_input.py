"""What the network sees: a window round the expected box, as 32 x 32 blocks of eight Q8 inputs."""

import numpy as np

from edge_tracker.core.arithmetic import clamp, divide_round, shift_round, shift_round_up
from edge_tracker.core.bins import colour_bin
from edge_tracker.core.fused.cells import shuffle, sum_of_four
from edge_tracker.core.fused.resampling import RESAMPLER, resample, resample_chroma
from edge_tracker.core.jit import kernel
from edge_tracker.core.lanes import LANES, Lanes, convert, load, load_apart, store, total, zeros
from edge_tracker.core.pixels import Y
from edge_tracker.core.records import Array, Place, Scratch, record_type
from edge_tracker.frame import NEUTRAL_CHROMA, Planes
from edge_tracker.parameters.architecture import BLOCKS, BOX, CENTRE, CONTRAST_FLOOR, INPUTS, LARGEST_INPUT, WINDOW

SAMPLE_BITS = 5  # Four samples then sum to under 2**15.
INPUT_ROW = BLOCKS + 1  # The first row and column stay zero, as the first layer's padding.
INPUT_PLANE = (INPUT_ROW * INPUT_ROW // LANES + 1) * LANES
INPUT_LENGTH = INPUTS * INPUT_PLANE
MIDDLE = (BLOCKS - LANES) // 2  # The brightness and contrast are those of the middle 16 x 16 blocks.
CHROMA, COLOUR_WEIGHT, EDGE = 4, 6, 7

INPUT_WORK = record_type(
    resampler=RESAMPLER,
    luma_q5=(np.int16, (WINDOW, WINDOW)),
    chroma_q5=(np.int16, (2, BLOCKS, BLOCKS)),
    bins=(np.uint16, BLOCKS),
    planes_q8=(np.int16, INPUT_LENGTH),
    shuffled_q8=(np.int16, INPUT_LENGTH),
)


@kernel
def sample_window(work: Scratch, planes: Planes, place: Place, side: int) -> None:
    pitch_x_q24, pitch_y_q24 = (1 - 2 * side) * divide_round(place[2] << 8, BOX), divide_round(place[3] << 8, BOX)
    x_q24 = (place[0] << 8) + (WINDOW // 2 - CENTRE) * pitch_x_q24
    y_q24 = (place[1] << 8) + (WINDOW // 2 - CENTRE) * pitch_y_q24
    across, down = (planes.width, x_q24, pitch_x_q24, WINDOW), (planes.height, y_q24, pitch_y_q24, WINDOW)
    resample(work.resampler, planes, Y, across, down, SAMPLE_BITS, work.luma_q5[None])
    resample_chroma(work.resampler, planes, across, down, SAMPLE_BITS, work.chroma_q5)


@kernel
def fill_inputs(work: Scratch, colour_weights_q12: Array, inputs_q8: Array) -> None:
    """Turn the samples into inputs, row by row and block by block. None is larger than 8.

    Luma is in units of the contrast, and chroma in units of 16 levels.
    """
    mean_q5, gain_q18 = _exposure(work.luma_q5)
    planes_q8 = work.planes_q8
    for row in range(BLOCKS):
        first = (row + 1) * INPUT_ROW + 1
        for i in range(0, BLOCKS, LANES):
            (a, b), (c, d) = (
                load_apart(work.luma_q5[2 * row], 2 * i, 2),
                load_apart(work.luma_q5[2 * row + 1], 2 * i, 2),
            )
            for corner, luma_q5 in enumerate((a, b, c, d)):
                store(planes_q8, corner * INPUT_PLANE + first + i, _scaled_q8(luma_q5 - mean_q5, gain_q18))
            edge_q5 = max(a - d, d - a) + max(b - c, c - b)
            store(planes_q8, EDGE * INPUT_PLANE + first + i, _scaled_q8(edge_q5, gain_q18))
            u_q5, v_q5 = load(work.chroma_q5[0, row], i), load(work.chroma_q5[1, row], i)
            for channel, chroma_q5 in enumerate((u_q5, v_q5)):
                centred_q5 = chroma_q5 - (NEUTRAL_CHROMA << SAMPLE_BITS)
                store(planes_q8, (CHROMA + channel) * INPUT_PLANE + first + i, shift_round(centred_q5, 1))
            luma = shift_round_up(a + b + c + d, SAMPLE_BITS + 2)
            store(work.bins, i, colour_bin(luma, shift_round_up(u_q5, SAMPLE_BITS), shift_round_up(v_q5, SAMPLE_BITS)))
        weights_q8 = planes_q8[COLOUR_WEIGHT * INPUT_PLANE + first :]
        for i in range(BLOCKS):
            weights_q8[i] = (colour_weights_q12[work.bins[i]] >> 3) - 256
    # Three perfect shuffles turn eight planes into blocks of eight inputs.
    shuffle(planes_q8, inputs_q8, INPUT_LENGTH)
    shuffle(inputs_q8, work.shuffled_q8, INPUT_LENGTH)
    shuffle(work.shuffled_q8, inputs_q8, INPUT_LENGTH)


@kernel
def _exposure(luma_q5: Array) -> tuple[int, int]:
    """The middle's mean, and one over its contrast, which is the mean distance from that."""
    sums_q7, distances_q7 = zeros(np.int32), zeros(np.int32)
    for row in range(MIDDLE, MIDDLE + LANES):
        sums_q7 += convert(sum_of_four(luma_q5, 2 * row, 2 * MIDDLE), np.int32)
    mean_q7 = divide_round(total(sums_q7), LANES * LANES)
    for row in range(MIDDLE, MIDDLE + LANES):
        offset_q7 = sum_of_four(luma_q5, 2 * row, 2 * MIDDLE) - mean_q7
        distances_q7 += convert(max(offset_q7, offset_q7 * -1), np.int32)
    return shift_round_up(mean_q7, 2), divide_round(1 << 33, total(distances_q7) + (CONTRAST_FLOOR << 15))


@kernel
def _scaled_q8(levels_q5: Lanes, gain_q18: int) -> Lanes:
    return clamp(shift_round(convert(levels_q5, np.int32) * gain_q18, 15), -LARGEST_INPUT << 8, LARGEST_INPUT << 8)
