"""Join the foreground into blobs, and tell things from ghosts by whether the frame or the model shows their outline.

A grid has fewer than 2**17 cells and 2**12 a side, and an excess has 8 bits, so a second moment fits in 49 bits.
"""

from edge_tracker.core.arithmetic import wide
from edge_tracker.core.background.grid import level_q6
from edge_tracker.core.jit import inlined, kernel
from edge_tracker.core.lanes import LANES, all_bits, load
from edge_tracker.core.records import Array, Model, Scratch, Struct
from edge_tracker.parameters import background as tuning
from edge_tracker.parameters.background import GHOST, THING, UNCLEAR


@kernel
def find_blobs(model: Model, view: Scratch) -> None:
    """Fill `view.blobs`, in the order of their first cells. A ghost becomes background at once."""
    runs = view.runs[: _find_runs(view)]
    view.blob_count = 0
    for index in range(len(runs)):
        runs[index].parent = _root(runs, index)
        runs[runs[index].parent].area += runs[index].stop - runs[index].first
    for index in range(len(runs)):
        run = runs[index]
        if run.parent != index:
            run.blob = runs[run.parent].blob
        elif run.area >= tuning.LEAST_BLOB_CELLS and view.blob_count < tuning.MOST_BLOBS:
            run.blob, blob = view.blob_count, view.blobs[view.blob_count]
            view.blob_count += 1
            blob.area, blob.left, blob.right, blob.top = run.area, run.first, run.stop, run.row
            blob.mass = blob.sum_x = blob.sum_y = blob.sum_xx = blob.sum_yy = 0
            blob.ends = blob.frame_edges = blob.model_edges = 0
        if run.blob >= 0:
            _add_run(view.blobs[run.blob], run, model, view)
    for index in range(view.blob_count):
        view.blobs[index].kind = _kind(view.blobs[index])
    for index in range(len(runs)):
        run = runs[index]
        if run.blob >= 0 and view.blobs[run.blob].kind == GHOST:
            for cell in range(run.row * view.columns + run.first, run.row * view.columns + run.stop):
                view.excess[cell] = model.age[cell] = 0
                for channel in range(3):
                    model.mean_q6[channel, cell] = level_q6(view, channel, cell)


@kernel
def _find_runs(view: Scratch) -> int:
    """List the runs of foreground in each row, and link those that touch. Returns their number."""
    runs, columns, count, above = view.runs, view.columns, 0, 0
    for row in range(view.rows):
        excess, column, row_start = view.excess[row * columns : (row + 1) * columns], 0, count
        while column < columns:
            if column + LANES <= columns and all_bits(load(excess, column)) == 0:
                column += LANES
                continue
            while column < columns and excess[column] == 0 and (column + 1) % LANES:
                column += 1
            first = column
            while column < columns and excess[column]:
                column += 1
            if column == first:
                column += 1
                continue
            if count == tuning.MOST_RUNS:
                return 0
            run = runs[count]
            run.row, run.first, run.stop, run.parent, run.blob, run.area = row, first, column, count, -1, 0
            while above < row_start and runs[above].stop <= first:
                above += 1
            for other in range(above, row_start):
                if runs[other].first >= column:
                    break
                mine, theirs = _root(runs, count), _root(runs, other)
                runs[max(mine, theirs)].parent = min(mine, theirs)
            count += 1
        above = row_start
    return count


@kernel
def _root(runs: Array, index: int) -> int:
    while runs[index].parent != index:
        runs[index].parent = runs[runs[index].parent].parent
        index = wide(runs[index].parent)
    return index


@inlined
def _add_run(blob: Struct, run: Struct, model: Model, view: Scratch) -> None:
    row, first, stop = wide(run.row), wide(run.first), wide(run.stop)
    start, mass, sum_x, sum_xx = row * view.columns, 0, 0, 0
    for column in range(first, stop):
        excess = wide(view.excess[start + column])
        mass, sum_x, sum_xx = mass + excess, sum_x + excess * column, sum_xx + excess * column * column
    blob.left, blob.right, blob.bottom = min(blob.left, first), max(blob.right, stop), row + 1
    blob.mass, blob.sum_x, blob.sum_xx = blob.mass + mass, blob.sum_x + sum_x, blob.sum_xx + sum_xx
    blob.sum_y, blob.sum_yy = blob.sum_y + mass * row, blob.sum_yy + mass * row * row
    for inner, outer in ((min(first + 1, stop - 1), first - 2), (max(stop - 2, first), stop + 1)):
        if 0 <= outer < view.columns:
            blob.ends += 1
            for channel in range(3):
                samples, means_q6 = view.samples[channel], model.mean_q6[channel]
                blob.frame_edges += abs(wide(samples[start + inner]) - samples[start + outer]) << 6
                blob.model_edges += abs(wide(means_q6[start + inner]) - means_q6[start + outer])


@inlined
def _kind(blob: Struct) -> int:
    """A thing's outline is sharp in the frame, and a ghost's in the model. A cloud's shadow has none."""
    contrast_q6 = (blob.mass // blob.area + tuning.LEAST_THRESHOLD) << 6
    if 4 * abs(blob.frame_edges - blob.model_edges) <= blob.ends * contrast_q6:
        return UNCLEAR
    if 4 * blob.frame_edges > 5 * blob.model_edges:
        return THING
    return GHOST if 2 * blob.model_edges > 3 * blob.frame_edges else UNCLEAR
