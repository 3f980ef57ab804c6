"""Follow the background model's blobs for a few frames, to tell what travels from what flickers or sways."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge_tracker.geometry.boxes import grown, shared_area
from edge_tracker.parameters.background import GHOST, THING
from edge_tracker.track import Box

JOIN_CELLS = 3  # Blobs that lie this near each other are parts of one thing.
LEAST_THICKNESS = 1.75  # Cells. A streak of rain is thinner.
LEAST_FRAMES, KEPT_FRAMES = 5, 90
LEAST_TRAVEL_PX, LEAST_TRAVEL_SIZES = 8, 0.25  # The second is a share of the box's shorter side.
LEAST_STRAIGHTNESS = 0.6  # This is the distance from the start, over the length of the path.
MOST_SWERVE = 0.5  # The velocity may change by this share of the size in one frame.
PATH_STEP = 3  # The path is measured in steps of this many frames, so that noise adds little to it.
MOST_GROWTH, MOST_GROWTH_AT_EDGE = 1.1, 1.03  # A thing whose area grows more in one step is still coming into view.
MOST_SHAPES = 48


class Shape(NamedTuple):
    """One or more blobs, in pixels."""

    box: Box
    """It spans two standard deviations each way, and so leaves out a tail or a faint shadow."""
    bounds: Box
    area: float
    mass: float
    is_thing: bool
    """Most of it has an outline in the frame, which a shadow or a ghost has not."""


def shapes_of(blobs: np.ndarray, cell: int, least_area: float) -> list[Shape]:
    """The heaviest first. Blobs far below the least area are left out before the others are joined."""
    blobs = blobs[blobs["area"] * (4 * cell * cell) >= least_area]
    groups: list[list[float]] = []
    for kind, area, left, top, right, bottom, *moments in sorted(blobs.tolist(), key=lambda blob: -blob[6])[
        :MOST_SHAPES
    ]:
        if kind == GHOST or area < LEAST_THICKNESS * max(right - left, bottom - top):
            continue
        sums = [area, area * (kind == THING), *moments[:5]]
        for group in groups:
            if max(left - group[2], top - group[3], group[0] - right, group[1] - bottom) <= JOIN_CELLS:
                group[:4] = min(left, group[0]), min(top, group[1]), max(right, group[2]), max(bottom, group[3])
                group[4:] = [old + new for old, new in zip(group[4:], sums, strict=True)]
                break
        else:
            groups.append([left, top, right, bottom, *sums])
    return [_shape(group, cell) for group in groups]


def _shape(group: Sequence[float], cell: int) -> Shape:
    left, top, right, bottom, area, thing_area, mass, sum_x, sum_y, sum_xx, sum_yy = group

    def span(total: float, squares: float, first: float, stop: float) -> tuple[float, float]:
        reach = 2 * math.sqrt(max(squares / mass - (total / mass) ** 2, 0) + 1 / 12)
        start, end = max(total / mass + 0.5 - reach, first), min(total / mass + 0.5 + reach, stop)
        return start * cell, (end - start) * cell

    (x, w), (y, h) = span(sum_x, sum_xx, left, right), span(sum_y, sum_yy, top, bottom)
    bounds = Box(left * cell, top * cell, (right - left) * cell, (bottom - top) * cell)
    return Shape(Box(x, y, w, h), bounds, area * cell * cell, mass, 2 * thing_area > area)


class Mover:
    """A shape that has been seen in consecutive frames."""

    def __init__(self, shape: Shape) -> None:
        self.shapes = deque([shape], KEPT_FRAMES)

    def continues_as(self, shape: Shape) -> bool:
        last = self.shapes[-1]
        reach = grown(last.bounds, max(last.bounds.w, last.bounds.h))
        return last.area / 3 <= shape.area <= last.area * 3 and shared_area(reach, shape.bounds) > 0

    def is_visitor(self, width: int, height: int) -> bool:
        """It has an outline, has gone some way in one direction, and has come wholly into view."""
        shapes, now = list(self.shapes), self.shapes[-1]
        if len(shapes) < LEAST_FRAMES or sum(shape.is_thing for shape in shapes[-LEAST_FRAMES:]) < LEAST_FRAMES - 1:
            return False
        if not all(
            _is_smooth(*shapes[first : first + 3]) for first in range(len(shapes) - LEAST_FRAMES, len(shapes) - 2)
        ):
            return False
        x, y, w, h = now.bounds
        at_edge = min(x, y, width - x - w, height - y - h) < 2
        if now.area > shapes[-1 - PATH_STEP].area * (MOST_GROWTH_AT_EDGE if at_edge else MOST_GROWTH):
            return False
        least_px, path_px = max(LEAST_TRAVEL_PX, LEAST_TRAVEL_SIZES * min(now.box.w, now.box.h)), 0.0
        steps = shapes[::-PATH_STEP]
        for later, earlier in pairwise(steps):
            path_px += math.dist(later.box.centre, earlier.box.centre)
            if _travel_px(earlier.bounds, now.bounds, at_edge) >= least_px:
                return math.dist(earlier.box.centre, now.box.centre) >= LEAST_STRAIGHTNESS * path_px
        return False


def _is_smooth(first: Shape, second: Shape, third: Shape) -> bool:
    """Raindrops that fall near each other by chance do not keep a speed."""
    (x0, y0), (x1, y1), (x2, y2) = first.box.centre, second.box.centre, third.box.centre
    return math.hypot(x0 - 2 * x1 + x2, y0 - 2 * y1 + y2) <= MOST_SWERVE * math.sqrt(second.area)


def _travel_px(before: Box, after: Box, at_edge: bool) -> float:
    """How far both sides of a box have gone the same way. A patch that only grows or shrinks has not moved."""
    shifts = []
    for start, length in (0, 2), (1, 3):
        near = after[start] - before[start]
        far = near + after[length] - before[length]
        shifts.append(abs(near + far) / 2 if at_edge else min(abs(near), abs(far)) * (near * far > 0))
    return math.hypot(*shifts)


def follow_shapes(movers: Sequence[Mover], shapes: Sequence[Shape]) -> list[Mover]:
    """Give each shape to the nearest mover that it continues, or to a new one. A mover with no shape ends."""
    free, followed = list(movers), []
    for shape in shapes:
        if near := [mover for mover in free if mover.continues_as(shape)]:
            mover = min(near, key=lambda mover: math.dist(mover.shapes[-1].box.centre, shape.box.centre))
            free.remove(mover)
            mover.shapes.append(shape)
            followed.append(mover)
        else:
            followed.append(Mover(shape))
    return followed
