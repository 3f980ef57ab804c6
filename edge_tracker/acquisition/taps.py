"""Taps, one after another: a second one on the same spot asks for the next size."""

import math
from typing import NamedTuple

from edge_tracker.acquisition.tap import Extent, Point, box_round, extents_at
from edge_tracker.frame import Frame
from edge_tracker.track import Box

AGAIN_WITHIN_NS = 10 * 10**9
SAME_SPOT_PX, SAME_SPOT_SHARE = 12, 0.25  # A finger is no more exact than the larger: pixels, or a share of the box.
NEXT_AREA = 1.7  # The next size has at least this many times the area.
GROWTH = 1.5
SIZE_BAND = 2  # It is the best box of those up to this many times larger again.


class LastTap(NamedTuple):
    target_id: int
    point: Point
    time_ns: int
    extent: Extent

    def is_repeated(self, point: Point, time_ns: int, box: Box) -> bool:
        """Whether the point is on the same spot of the same target, which now has this box."""
        reach = max(SAME_SPOT_PX, SAME_SPOT_SHARE * min(box.w, box.h))
        carried = [self.point[axis] + box.centre[axis] - self.extent.box.centre[axis] for axis in range(2)]
        return abs(time_ns - self.time_ns) <= AGAIN_WITHIN_NS and math.dist(point, carried) <= reach


def tapped_extent(frame: Frame, point: Point, after: Extent | None) -> Extent:
    """The likeliest box, or else the next larger than the one before. After the largest come the smallest."""
    extents = extents_at(frame, point)
    if after is None:
        return max(extents)
    # On a plain ground every size of window finds the same box, so a box that is simply larger is on offer too.
    width, height = (math.ceil(side * GROWTH) for side in after.box[2:])
    if width <= frame.width and height <= frame.height:
        extents.append(Extent(0, box_round(frame, int(point[0]), int(point[1]), width, height)))
    larger = [extent for extent in extents if extent.area >= NEXT_AREA * after.area] or extents
    least = min(extent.area for extent in larger)
    return max(extent for extent in larger if extent.area <= SIZE_BAND * least)
