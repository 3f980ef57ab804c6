"""Find how far the object at a point reaches. The network fits a box from squares of every size, and scores each."""

from typing import NamedTuple

from edge_tracker.acquisition.outline import SMALLEST_BOX, outline_in_window
from edge_tracker.errors import BoxError
from edge_tracker.frame import Frame
from edge_tracker.track import Box

SMALLEST_SQUARE = 10  # pixels
ROUNDS = 2  # The second round starts from the first one's box, which is nearer the object's shape.
SURE_SCORE_Q16 = 5 << 13  # Below a score of 5/8, the box is a guess.

NOTHING_SCORE_Q16 = 3 << 13  # If no box scores 3/8, nothing stands out.
DEFAULT_SIDE_DIVISOR = 6
CLEAR_OUTLINE = 50
OUTLINE_WINDOWS = 5, 6, 8, 11  # These are in quarters of the box's longer side.

Point = tuple[float, float]


class Extent(NamedTuple):
    score_q16: int
    box: Box

    @property
    def is_guess(self) -> bool:
        return self.score_q16 < SURE_SCORE_Q16

    @property
    def area(self) -> float:
        return self.box.w * self.box.h


def extent_at(frame: Frame, point: Point | None) -> Box:
    """The likeliest box of the object at the point, or at the centre."""
    return max(extents_at(frame, point)).box


def extents_at(frame: Frame, point: Point | None) -> list[Extent]:
    """Boxes of many sizes round the point. They are found with integers only, so every machine finds the same."""
    from edge_tracker.core.fused.tapping import ObjectFinder

    point = point or (frame.width // 2, frame.height // 2)
    if not (0 <= point[0] <= frame.width and 0 <= point[1] <= frame.height):
        raise BoxError(f"the point {point[0]:g},{point[1]:g} is outside the {frame.width}x{frame.height} frame")
    x, y = min(int(point[0]), frame.width - 1), min(int(point[1]), frame.height - 1)
    finder, side_q16 = ObjectFinder(frame.planes), SMALLEST_SQUARE << 16
    extents: list[Extent] = []
    while not extents or side_q16 < (min(frame.width, frame.height) << 16) * 4 // 5:
        place = x << 16, y << 16, side_q16, side_q16
        for _ in range(ROUNDS):
            place, score_q16 = finder.fit(place)
        left, width = _span(place[0], place[2], x, frame.width)
        top, height = _span(place[1], place[3], y, frame.height)
        extents.append(Extent(score_q16, Box(left, top, width, height)))
        side_q16 = side_q16 * 4 // 3
    best = max(extents)
    if best.score_q16 < NOTHING_SCORE_Q16:
        return [*extents, Extent(NOTHING_SCORE_Q16, _default_square(frame, x, y))]
    return [
        extent._replace(box=_tightened(frame, x, y, extent.box)) if extent is best else extent for extent in extents
    ]


def _tightened(frame: Frame, x: int, y: int, box: Box) -> Box:
    """The network's edges are a little vague. Where colour outlines much the same box clearly, that one is exact."""
    sides = (int(max(box.w, box.h)) * quarters // 4 for quarters in OUTLINE_WINDOWS)
    score, (left, top, right, bottom) = max(outline_in_window(frame, x, y, side) for side in sides)
    shared_width, shared_height = (
        min(right, box.x + box.w) - max(left, box.x),
        min(bottom, box.y + box.h) - max(top, box.y),
    )
    agrees = 5 * shared_width * shared_height > 3 * max(box.w * box.h, (right - left) * (bottom - top))
    return Box(left, top, right - left, bottom - top) if score >= CLEAR_OUTLINE and agrees else box


def _default_square(frame: Frame, x: int, y: int) -> Box:
    side = max(2 * SMALLEST_BOX, min(frame.width, frame.height) // DEFAULT_SIDE_DIVISOR)
    return box_round(frame, x, y, side, side)


def box_round(frame: Frame, x: int, y: int, width: int, height: int) -> Box:
    """A box centred on a pixel, and then moved into the frame."""
    left, top = min(x - width // 2, frame.width - width), min(y - height // 2, frame.height - height)
    return Box(max(left, 0), max(top, 0), width, height)


def _span(centre_q16: int, side_q16: int, tapped: int, pixels: int) -> tuple[int, int]:
    """The first pixel and the number of pixels. They lie in the frame, and hold the tapped one."""
    first = max(min((2 * centre_q16 - side_q16 + (1 << 16)) >> 17, tapped, pixels - SMALLEST_BOX), 0)
    end = min(max((2 * centre_q16 + side_q16 + (1 << 16)) >> 17, tapped + 1, first + SMALLEST_BOX), pixels)
    return first, end - first
