"""The model's grid of cells, the records that hold it, and the sampling of a frame onto it.

A cell is an even number of pixels wide, and stands for the 2 × 2 pixels at its centre. Cells are stored row after row.
"""

import numpy as np

from edge_tracker.core.arithmetic import clamp, wide
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import LANES, convert, load, load_apart, store, zeros
from edge_tracker.core.pixels import U, V, Y, level, word_at
from edge_tracker.core.records import Field, Layout, Scratch, record_type
from edge_tracker.frame import LARGEST_SIDE, NEUTRAL_CHROMA, Planes
from edge_tracker.parameters import background as tuning
from edge_tracker.parameters.background import MOST_CELLS

BRIGHTEST_Q6 = 247 << 6  # The difference of two levels within this bound fits in 16 bits.

MODEL: Layout = {
    "size": Field(np.int64, 0, LARGEST_SIDE, (2,)),  # The frame's width and height, or 0 before the first frame.
    "frames": Field(np.int64, 0, tuning.SETTLING_FRAMES),  # The frames seen since the model started afresh.
    "moved": Field(np.int64, 0, tuning.MOVED_FRAMES),  # The frames in a row that did not fit the model.
    "mean_q6": Field(np.int16, -BRIGHTEST_Q6, BRIGHTEST_Q6, (3, MOST_CELLS)),  # Y, U and V, less `ZERO_LEVELS`.
    "spread_q8": Field(np.int16, 0, tuning.MOST_SPREAD << 8, (MOST_CELLS,)),  # The mean difference from the mean.
    "age": Field(np.uint8, 0, tuning.ABSORB_FRAMES, (MOST_CELLS,)),  # The frames in a row as foreground.
}

RUN = record_type(row=np.int32, first=np.int32, stop=np.int32, parent=np.int32, blob=np.int32, area=np.int32)
BLOB_FIELDS = (
    *("kind", "area", "left", "top", "right", "bottom"),  # Lengths are in cells; `right` and `bottom` lie outside.
    *("mass", "sum_x", "sum_y", "sum_xx", "sum_yy"),  # These are the moments of the excess.
    *("ends", "frame_edges", "model_edges"),  # These count the ends of its runs, and sum the contrast across them.
)
BLOB = record_type(**dict.fromkeys(BLOB_FIELDS, np.int64))
BODY_COLUMNS = 5  # A row of `bodies` is a place and its slant. A width of 0 marks a target that is lost.

# What the model makes of one frame.
VIEW = record_type(
    cell=np.int64,
    columns=np.int64,
    rows=np.int64,
    gain_q14=np.int64,
    offsets_q6=(np.int64, 3),
    noise=np.int64,
    counts=(np.int32, (2, 256)),
    words=(np.uint32, (4, LARGEST_SIDE // 2)),  # These are the four pixels of each cell in a row of a packed frame.
    samples=(np.uint8, (3, MOST_CELLS + LANES)),
    excess=(np.uint8, MOST_CELLS),  # The levels by which each cell's difference passes its threshold.
    held=(np.uint8, MOST_CELLS),
    runs=(RUN, tuning.MOST_RUNS),
    blob_count=np.int64,
    blobs=(BLOB, tuning.MOST_BLOBS),
    body_count=np.int64,
    bodies=(np.int64, (tuning.MOST_BODIES, BODY_COLUMNS)),
)


@kernel
def sample(view: Scratch, planes: Planes) -> None:
    """Choose the finest grid that fits, and read the frame's Y, U and V on it."""
    cell = 2
    while (planes.width // cell) * (planes.height // cell) > MOST_CELLS:
        cell += 2
    columns, rows = planes.width // cell, planes.height // cell
    view.cell, view.columns, view.rows = cell, columns, rows
    if planes.pixel_bytes > 1:
        _sample_packed(view, planes)
    else:
        _sample_planes(view, planes)
    for index in range(columns * rows, (columns * rows + LANES - 1) // LANES * LANES):
        view.samples[0, index] = view.samples[1, index] = view.samples[2, index] = 0


@inlined
def _sample_planes(view: Scratch, planes: Planes) -> None:
    cell, columns, rows = view.cell, view.columns, view.rows
    in_lanes = columns // LANES * LANES if cell == 2 else 0
    for row in range(rows):
        first = (row * cell + cell // 2 - 1) * planes.stride + cell // 2 - 1
        upper, lower, luma = (
            planes.pixels[first:],
            planes.pixels[first + planes.stride :],
            view.samples[0, row * columns :],
        )
        for column in range(0, in_lanes, LANES):
            a, b = load_apart(upper, 2 * column, 2)
            c, d = load_apart(lower, 2 * column, 2)
            four = convert(a, np.int16) + convert(b, np.int16) + convert(c, np.int16) + convert(d, np.int16)
            store(luma, column, (four + 2) >> 2)
        for column in range(in_lanes, columns):
            left, right = np.uint64(column * cell), np.uint64(column * cell + 1)
            luma[np.uint64(column)] = (wide(upper[left]) + upper[right] + lower[left] + lower[right] + 2) >> 2
        for channel in range(1, 3):
            chroma = view.samples[channel, row * columns : (row + 1) * columns]
            if planes.chroma_height == 0:
                for column in range(columns):
                    chroma[column] = NEUTRAL_CHROMA
                continue
            first = (planes.u_start if channel == 1 else planes.v_start) + cell // 4
            source = planes.pixels[first + (row * cell // 2 + cell // 4) * planes.chroma_stride :]
            for column in range(0, in_lanes, LANES):
                store(chroma, column, load(source, column))
            for column in range(in_lanes, columns):
                chroma[np.uint64(column)] = source[np.uint64(column * (cell >> 1))]


@inlined
def _sample_packed(view: Scratch, planes: Planes) -> None:
    """Lanes run on past the end of a row, and the next row overwrites that."""
    cell, columns, words = view.cell, view.columns, view.words
    margin = cell // 2 - 1
    corner = words[3 if margin & 1 else 0]  # The chroma is that of the pixel whose x and y are even.
    for row in range(view.rows):
        for column in range(columns):
            x, y = column * cell + margin, row * cell + margin
            words[0, column], words[1, column] = word_at(planes, x, y), word_at(planes, x + 1, y)
            words[2, column], words[3, column] = word_at(planes, x, y + 1), word_at(planes, x + 1, y + 1)
        for column in range(0, columns, LANES):
            four = zeros(np.uint32)
            for pixel in range(4):
                four += level(planes, Y, load(words[pixel], column))
            store(view.samples[Y], row * columns + column, (four + 2) >> 2)
            store(view.samples[U], row * columns + column, level(planes, U, load(corner, column)))
            store(view.samples[V], row * columns + column, level(planes, V, load(corner, column)))


@kernel
def level_q6(view: Scratch, channel: int, index: int) -> int:
    """A sample in the model's units."""
    return (wide(view.samples[channel, index]) - tuning.ZERO_LEVELS[channel]) << 6


@inlined
def cell_span(centre_q16: int, side_q16: int, cell: int, count: int) -> tuple[int, int]:
    """The first cell that a span of pixels touches, and the cell after its last."""
    first = (centre_q16 - (side_q16 >> 1)) // (cell << 16)
    return clamp(first, 0, count), clamp((centre_q16 + (side_q16 >> 1)) // (cell << 16) + 1, 0, count)
