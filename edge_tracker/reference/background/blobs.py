"""Join the foreground into blobs, and tell things from ghosts by whether the frame or the model shows their outline."""

import numpy as np

from edge_tracker.parameters import background as tuning
from edge_tracker.reference.background.grid import BLOB, View
from edge_tracker.reference.target import Model


def find_blobs(model: Model, view: View) -> None:
    """Fill `view.blobs`, in the order of their first cells. A ghost becomes background at once."""
    import cv2

    mean, _, age = view.grids(model)
    foreground = view.excess > 0
    run_rows, ends = np.nonzero(np.diff(foreground, axis=1, prepend=False, append=False))
    run_rows, firsts, stops = run_rows[::2], ends[::2], ends[1::2]
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(foreground.view(np.uint8), connectivity=4)
    run_labels = labels[run_rows, firsts]
    in_order = dict.fromkeys(run_labels.tolist() if len(firsts) <= tuning.MOST_RUNS else ())
    kept = [label for label in in_order if boxes[label, 4] >= tuning.LEAST_BLOB_CELLS][: tuning.MOST_BLOBS]

    view.blobs = blobs = np.zeros(len(kept), BLOB)
    blobs["left"], blobs["top"], width, height, blobs["area"] = boxes[kept].T
    blobs["right"], blobs["bottom"] = blobs["left"] + width, blobs["top"] + height
    y, x = np.nonzero(foreground)
    for name, factor in {"mass": np.ones_like(x), "sum_x": x, "sum_y": y, "sum_xx": x * x, "sum_yy": y * y}.items():
        blobs[name] = np.bincount(labels[y, x], view.excess[y, x] * factor, count)[kept]

    inner = np.concatenate([np.minimum(firsts + 1, stops - 1), np.maximum(stops - 2, firsts)])
    outer = np.concatenate([firsts - 2, stops + 1])
    in_view = (outer >= 0) & (outer < foreground.shape[1])
    rows, owners, inner, outer = (
        part[in_view] for part in (np.tile(run_rows, 2), np.tile(run_labels, 2), inner, outer)
    )
    in_frame, in_model = (
        np.bincount(owners, abs(image[:, rows, inner] - image[:, rows, outer]).sum(axis=0), count)[kept]
        for image in (view.samples, mean)
    )
    contrast = blobs["mass"] // blobs["area"] + tuning.LEAST_THRESHOLD
    is_clear = 4 * abs(in_frame - in_model) > np.bincount(owners, minlength=count)[kept] * contrast
    kinds = is_clear & (4 * in_frame > 5 * in_model), is_clear & (2 * in_model > 3 * in_frame)
    blobs["kind"] = np.select(kinds, (tuning.THING, tuning.GHOST), tuning.UNCLEAR)
    if kinds[1].any():
        ghosts = np.isin(labels, np.compress(kinds[1], kept))
        mean[:, ghosts], age[ghosts], view.excess[ghosts] = view.samples[:, ghosts], 0, 0
