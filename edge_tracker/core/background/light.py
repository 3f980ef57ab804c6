"""Compare a frame with the model at a few hundred probes: how has the exposure changed, and has the camera moved?"""

from edge_tracker.core.arithmetic import clamp, divide_round, shift_round, wide
from edge_tracker.core.background.grid import BRIGHTEST_Q6, level_q6
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.pixels import luma_at
from edge_tracker.core.records import Array, Model, Scratch, fixed
from edge_tracker.frame import Planes
from edge_tracker.parameters import background as tuning
from edge_tracker.parameters.background import PROBE_COLUMNS, PROBE_ROWS, RATIO_STEPS, TILES

ONE_Q14 = 1 << 14
LEAST_GAIN_Q14, MOST_GAIN_Q14 = fixed(tuning.LEAST_GAIN, 14), 4 * ONE_Q14
PROBES = PROBE_COLUMNS * PROBE_ROWS
LARGEST_OFFSET_Q6 = 64 << 6


@kernel
def fit_light(model: Model, view: Scratch, planes: Planes) -> bool:
    """Set the view's noise, gain and offsets. Returns whether the model, so adjusted, fits the frame."""
    ratios, grains = view.counts[0], view.counts[1]
    for level in range(256):
        ratios[level] = grains[level] = 0
    for probe in range(PROBES):
        column, row = _probe(view, probe)
        index, half = row * view.columns + column, view.cell >> 1
        seen_q6, mean_q6 = level_q6(view, 0, index), wide(model.mean_q6[0, index])
        if mean_q6 >= tuning.DARKEST << 6 and max(seen_q6, mean_q6) <= tuning.BRIGHTEST << 6:
            ratios[clamp(divide_round(seen_q6 * RATIO_STEPS, mean_q6), 0, 255)] += 1
        # The diagonals of four pixels differ by noise, and hardly by shading or by edges.
        x, y = column * view.cell + half, row * view.cell + half
        falling, rising = luma_at(planes, x - 1, y - 1), luma_at(planes, x - 1, y)
        grains[min(abs(falling + luma_at(planes, x, y) - rising - luma_at(planes, x, y - 1)), 255)] += 1
    view.noise = min(_median(grains, 0), tuning.MOST_SPREAD)
    gain_q14 = _median(ratios, RATIO_STEPS) * (ONE_Q14 // RATIO_STEPS)
    tolerance_q6 = (tuning.LEAST_THRESHOLD + 2 * view.noise) << 6

    fitting = seen_sum = mean_sum = seen_u = seen_v = mean_u = mean_v = edged_tiles = moved_tiles = 0
    for tile in range(TILES * TILES):
        edges = shifted = 0
        for probe in range(tile * (PROBES // TILES**2), (tile + 1) * (PROBES // TILES**2)):
            column, row = _probe(view, probe)
            index = row * view.columns + column
            seen_q6, mean_q6 = level_q6(view, 0, index), wide(model.mean_q6[0, index])
            error_q6 = abs(seen_q6 - min(shift_round(mean_q6 * gain_q14, 14), BRIGHTEST_Q6))
            if error_q6 <= tolerance_q6:
                fitting += 1
                seen_u, seen_v = seen_u + level_q6(view, 1, index), seen_v + level_q6(view, 2, index)
                mean_u, mean_v = mean_u + model.mean_q6[1, index], mean_v + model.mean_q6[2, index]
                if mean_q6 >= tuning.DARKEST << 6 and max(seen_q6, mean_q6) <= tuning.BRIGHTEST << 6:
                    seen_sum, mean_sum = seen_sum + seen_q6, mean_sum + mean_q6
            if 0 < column < view.columns - 1 and 0 < row < view.rows - 1 and not view.held[index]:
                luma_q6 = model.mean_q6[0]
                across_q6 = abs(wide(luma_q6[index + 1]) - luma_q6[index - 1])
                down_q6 = abs(wide(luma_q6[index + view.columns]) - luma_q6[index - view.columns])
                edge_q6 = shift_round(max(across_q6, down_q6) * gain_q14, 14)
                if edge_q6 >= (tuning.EDGE_LEVELS + 2 * view.noise) << 6:
                    edges += 1
                    shifted += 2 * error_q6 > edge_q6
        edged_tiles += edges > 0
        moved_tiles += 3 * shifted > edges

    view.gain_q14 = clamp(divide_round(seen_sum << 14, mean_sum), 0, MOST_GAIN_Q14) if mean_sum else ONE_Q14
    view.offsets_q6[0] = 0
    view.offsets_q6[1] = _offset_q6(seen_u, mean_u, view.gain_q14, fitting)
    view.offsets_q6[2] = _offset_q6(seen_v, mean_v, view.gain_q14, fitting)
    has_moved = moved_tiles >= tuning.MOVED_TILES and 2 * moved_tiles >= edged_tiles
    return not has_moved and 3 * fitting >= PROBES and view.gain_q14 >= LEAST_GAIN_Q14


@inlined
def _probe(view: Scratch, probe: int) -> tuple[int, int]:
    """The column and row of a probe. They go tile by tile, and are skewed so that they meet every straight edge."""
    tile, within = probe // (PROBES // TILES**2), probe % (PROBES // TILES**2)
    across = tile % TILES * (PROBE_COLUMNS // TILES) + within % (PROBE_COLUMNS // TILES)
    down = tile // TILES * (PROBE_ROWS // TILES) + within // (PROBE_COLUMNS // TILES)
    column = (8 * across + (3 * down & 7)) * view.columns // (8 * PROBE_COLUMNS)
    return column, (8 * down + (3 * across & 7)) * view.rows // (8 * PROBE_ROWS)


@kernel
def _median(counts: Array, if_empty: int) -> int:
    total = below = 0
    for level in range(256):
        total += counts[level]
    for level in range(256):
        below += counts[level]
        if 2 * below > total:
            return level
    return if_empty


@inlined
def _offset_q6(seen_sum_q6: int, mean_sum_q6: int, gain_q14: int, count: int) -> int:
    offset_q6 = divide_round((seen_sum_q6 << 14) - mean_sum_q6 * gain_q14, count << 14)
    return clamp(offset_q6, -LARGEST_OFFSET_Q6, LARGEST_OFFSET_Q6)
