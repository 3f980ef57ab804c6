"""Checks a stored calibration against the picture, since the camera may have been zoomed or remounted."""

from typing import Any

import numpy as np

from edge_tracker.steering.calibration import Vector

ENOUGH_SHIFT = 40.0
"""The view must move this far before it is judged, in 640ths of its width."""
TOLERANCE = 0.5


class FirstMoveCheck:
    """It looks at two frames only: one as the rig sets off, and one when the view should have moved far enough."""

    def __init__(self, odometer: Any) -> None:
        self._odometer = odometer
        self._start: tuple[Vector, Vector | None] | None = None

    def agrees(self, frame: Any, view: Vector) -> bool | None:
        """Say whether the picture has moved as `view` has, or None if it is too early. A blank picture agrees."""
        self._start = self._start or (view, self._odometer.read(frame))
        expected = view - self._start[0]
        if np.hypot(*expected) < ENOUGH_SHIFT:
            return None
        before, after = self._start[1], self._odometer.read(frame)
        if before is None or after is None:
            return True
        return bool(np.hypot(*(after - before - expected)) < TOLERANCE * np.hypot(*expected))
