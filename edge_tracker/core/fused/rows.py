"""One row of a frame's luma or chroma, resampled across.

Each sample lies between a pair of pixels. Where the samples are close together, lanes pick those from runs of the row.
Otherwise each pair is fetched by itself, so that the work does not grow with the window.
"""

from typing import NamedTuple

import numpy as np

from edge_tracker.core.arithmetic import divide_up, wide
from edge_tracker.core.fused.grid import MOST_SIDE
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import (
    LANES,
    SHARING_LANES,
    Lanes,
    convert,
    load,
    load_apart,
    load_picked,
    load_word,
    prefetch,
    store,
    zeros,
)
from edge_tracker.core.pixels import Weights, Y, mixed, weighted, weights_q20
from edge_tracker.core.records import CACHE_LINE, Array, Scratch, record_type
from edge_tracker.frame import Planes
from edge_tracker.parameters.tuning import CELL

ROW = CELL * MOST_SIDE + 4 * LANES  # A row of samples has room for whole lanes past its end.
WIDEST_SPREAD = LANES - 2  # Pairs that begin this far apart still lie in one run.
LONGEST_SPAN = 4 * ROW

ROW_WORK = record_type(
    offsets=(np.uint16, ROW),  # These are the pixels left of the samples. `plan_rows` turns them into bytes.
    fractions_q8=(np.uint16, ROW),
    starts=(np.uint16, ROW),  # The runs begin at these pixels of the span.
    picks=(np.uint16, ROW),
    levels=(np.uint8, LONGEST_SPAN),  # This is the span of a packed frame, once it is converted.
    words=(np.uint64, ROW),  # These are a packed frame's pairs, before they are converted.
    pairs=(np.uint16, ROW),  # The left pixel is in the low byte.
)


class Plan(NamedTuple):
    """What all rows of a window share. Its span is the part of a row that holds all of its runs."""

    channel: int  # This is Y, or U for both U and V.
    samples: int
    start: int  # The channel's top row begins at this byte.
    apart: int  # V begins this many bytes after U.
    stride: int
    step: int  # This many bytes lie between two pixels.
    left: int  # The span begins at this byte of a row.
    span: int  # pixels
    rows_with_runs: int  # This many, from the top, are read in runs. The others are read pair by pair.


@kernel
def plan_rows(work: Scratch, planes: Planes, channel: int, count: int) -> Plan:
    """The `offsets` must be evenly spaced, except where the frame's edges stop them."""
    start, apart, stride, step, offsets = 0, 0, planes.stride, planes.pixel_bytes, work.offsets
    if channel != Y and step > 1:
        stride, step = 2 * stride, 2 * step
    elif channel != Y:
        start, apart, stride = planes.u_start, planes.v_start - planes.u_start, planes.chroma_stride
    store(offsets, count, zeros(np.uint16) + offsets[count - 1])
    left, span, spread = wide(min(offsets[0], offsets[count])), abs(wide(offsets[0]) - offsets[count]) + LANES, 0
    for group in range(0, divide_up(count, LANES) * LANES, SHARING_LANES):
        ends = wide(offsets[group]), wide(offsets[group + SHARING_LANES - 1])
        spread = max(spread, max(ends) - min(ends))
        for i in range(group, group + SHARING_LANES):
            work.starts[np.uint64(i)] = min(ends) - left
    for i in range(0, count, LANES):
        places = load(offsets, i) - load(work.starts, i) - left
        store(work.picks, i, places | (places + 1) << 8)
        store(offsets, i, load(offsets, i) * step)
    # Whole lanes may reach past a row's end, but must not reach past the frame's.
    room = len(planes.pixels) - start - max(apart, 0) - (left + span + LANES) * step
    rows = room // stride + 1 if spread <= WIDEST_SPREAD and span <= LONGEST_SPAN else 0
    return Plan(channel, count, start, apart, stride, step, left * step, span, rows)


@inlined
def resample_row(work: Scratch, planes: Planes, plan: Plan, row: int, ahead: int, rows_q8: Array) -> None:
    """Packed rows are long and seldom in the cache, so the one that lies this many rows ahead is asked for early."""
    first, is_chroma = plan.start + row * plan.stride, plan.channel != Y
    if plan.step > 1:
        _resample_packed(work, planes, plan, row, ahead, rows_q8)
    elif row < plan.rows_with_runs:
        _pick_pairs(work, planes.pixels, first + plan.left, plan.samples, rows_q8[0])
        if is_chroma:
            _pick_pairs(work, planes.pixels, first + plan.left + plan.apart, plan.samples, rows_q8[1])
    else:
        _fetch_pairs(work, planes.pixels[first:], plan.samples, rows_q8[0])
        if is_chroma:
            _fetch_pairs(work, planes.pixels[first + plan.apart :], plan.samples, rows_q8[1])


@inlined
def _resample_packed(work: Scratch, planes: Planes, plan: Plan, row: int, ahead: int, rows_q8: Array) -> None:
    if row >= plan.rows_with_runs:
        _fetch_words(work, planes.pixels, plan, row, ahead)
    for plane in range(1 if plan.channel == Y else 2):
        weights = weights_q20(planes, plan.channel + plane)
        if row < plan.rows_with_runs:
            _convert_span(work, planes.pixels, plan, row, ahead, weights)
            _pick_pairs(work, work.levels, 0, plan.samples, rows_q8[plane])
        else:
            _convert_words(work, plan, row, weights, rows_q8[plane])


@kernel
def _pick_pairs(work: Scratch, levels: Array, first: int, count: int, row_q8: Array) -> None:
    for i in range(0, count, LANES):
        _blend(work, load_picked(levels, first, work.starts, work.picks, i), row_q8, i)


@kernel
def _blend(work: Scratch, pairs: Lanes, row_q8: Array, at: int) -> None:
    left, right = pairs & 255, pairs >> 8
    store(row_q8, at, (left << 8) + (right - left) * load(work.fractions_q8, at))


@kernel
def _convert_span(work: Scratch, pixels: Array, plan: Plan, row: int, ahead: int, weights: Weights) -> None:
    """Lanes are dealt out only by a constant, so each size of pixel has its own branch."""
    for i in range(0, plan.span, LANES):
        at = row * plan.stride + plan.left + i * plan.step
        if plan.step == 3:
            first, green, third = load_apart(pixels, at, 3)
        elif plan.step == 4:
            first, green, third = load_apart(pixels, at, 4)[:3]
        elif plan.step == 6:
            first, green, third = load_apart(pixels, at, 6)[:3]
        else:
            first, green, third = load_apart(pixels, at, 8)[:3]
        levels = mixed(convert(first, np.int32), convert(green, np.int32), convert(third, np.int32), weights)
        store(work.levels, i, levels)
        prefetch(pixels, at + ahead * plan.stride)


@inlined
def _fetch_pairs(work: Scratch, pixels: Array, count: int, row_q8: Array) -> None:
    """Fetching apart from blending makes the first one load a sample, and lets the second use lanes."""
    for first in range(0, count, LANES):
        for lane in range(LANES):
            sample = np.uint64(first + lane)
            column = np.uint64(work.offsets[sample])
            work.pairs[sample] = pixels[column] | pixels[column + np.uint64(1)] << 8
    for i in range(0, count, LANES):
        _blend(work, load(work.pairs, i), row_q8, i)


@inlined
def _fetch_words(work: Scratch, pixels: Array, plan: Plan, row: int, ahead: int) -> None:
    """Two packed neighbours take one load, but chroma's lie too far apart. Each cache line is asked for about once."""
    first = row * plan.stride - _spare_bytes(plan, row)
    if plan.channel == Y:
        for i in range(plan.samples):
            work.words[i] = load_word(pixels, first + work.offsets[i], 8)
    else:
        for i in range(plan.samples):
            at = first + work.offsets[i]
            work.words[i] = load_word(pixels, at, 4) | load_word(pixels, at + plan.step, 4) << 32
    for i in range(0, plan.samples, max(CACHE_LINE * plan.samples // (plan.span * plan.step), 1)):
        prefetch(pixels, first + ahead * plan.stride + work.offsets[np.uint64(i)])


@kernel
def _convert_words(work: Scratch, plan: Plan, row: int, weights: Weights, row_q8: Array) -> None:
    gap = plan.step if plan.channel == Y else 4
    for i in range(0, plan.samples, LANES):
        words = load(work.words, i) >> 8 * _spare_bytes(plan, row)
        left, right = convert(words, np.uint32), convert(words >> 8 * gap, np.uint32)
        _blend(work, convert(weighted(left, weights) | weighted(right, weights) << 8, np.uint16), row_q8, i)


@kernel
def _spare_bytes(plan: Plan, row: int) -> int:
    """As in `word_at`, a load's spare bytes lie before the pixels, except in the top row."""
    return min(row, 1) * (8 - 2 * plan.step if plan.channel == Y else 1)
