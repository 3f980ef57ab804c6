"""The control law: how fast the view should move. It is the same for rigs that take positions and speeds.

A bearing is a place in an endless panorama: where the view is, plus where the target is in the view. The rig's own
moves cancel out of it, so the delay cannot make the loop swing. Lengths are in 640ths of the picture's width.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from edge_tracker.steering.calibration import Vector
from edge_tracker.steering.forecast import Forecast

CLOSING_S = 0.06
"""The orders close in on the forecast with this time constant."""
COAST_S = 1.5
SUSPECT_S = 0.2
"""The last sightings before a loss are of a half-hidden target, and say little of its speed."""
COURSE_S = 0.3
JUMP, JUMP_GROWTH = 60.0, 300.0
"""A sighting farther than this from where it was expected is a leap. The limit grows with each second unseen."""
WAKE = 7.0
WAKE_SHARE_OF_BOX = 0.1
SMOOTHING_S = 0.1
CALM_S = 0.2


class Sighting(NamedTuple):
    offset: Vector
    """The box's centre lies this far right and down from the middle of the picture."""
    sides: Vector


class Law:
    """Follows one target."""

    def __init__(self) -> None:
        self._forecast: Forecast | None = None
        self._trail: deque[tuple[float, Vector]] = deque()
        self._offset = np.zeros(2)
        self._resting = np.ones(2, bool)
        self._calm_s = np.zeros(2)
        self._calm_bearing = np.zeros(2)

    def see(self, captured_s: float, view: Vector, sighting: Sighting, horizon_s: float) -> None:
        bearing = view + sighting.offset
        if self._forecast and self._is_continued_by(captured_s, bearing):
            elapsed_s = captured_s - self._forecast.seen_s
            self._forecast.update(captured_s, bearing, horizon_s)
        else:
            elapsed_s, self._forecast = 0, Forecast(captured_s, bearing)
            self._trail.clear()
        self._trail.append((captured_s, bearing))
        while self._trail[0][0] < captured_s - SUSPECT_S - COURSE_S:
            self._trail.popleft()

        # An axis rests once its target has stayed near the middle for longer than any order takes to show.
        self._offset += (sighting.offset - self._offset) * (min(elapsed_s / SMOOTHING_S, 1) or 1)
        wake = np.maximum(WAKE, WAKE_SHARE_OF_BOX * sighting.sides)
        calm = (abs(self._offset) < wake * 0.7) & (abs(view + self._offset - self._calm_bearing) < wake * 0.7)
        self._calm_s = np.where(calm, self._calm_s + elapsed_s, 0)
        self._calm_bearing = np.where(calm, self._calm_bearing, view + self._offset)
        self._resting = (self._resting | (self._calm_s > horizon_s + CALM_S)) & (abs(self._offset) < wake)

    def speed(self, captured_s: float, horizon_s: float, ordered_view: Vector, period_s: float) -> Vector | None:
        """Give the speed for an order that shows `horizon_s` after this frame, or None once the target is given up."""
        if self._forecast is None or captured_s - self._forecast.seen_s > COAST_S:
            return None
        aim = self._forecast.at if captured_s == self._forecast.seen_s else self._course
        bearing, rate = aim(captured_s + horizon_s)
        closing = (1 - math.exp(-period_s / CLOSING_S)) / period_s
        return np.where(self._resting, 0, rate + (bearing - ordered_view) * closing)

    def _course(self, time_s: float) -> tuple[Vector, Vector]:
        """Give the bearing and rate on the straight course that an unseen target was on."""
        (first_s, first), (last_s, last) = self._trail[0], self._trail[len(self._trail) * 3 // 5]
        rate = (last - first) / max(last_s - first_s, COURSE_S / 2)
        return last + rate * (time_s - last_s), rate

    def _is_continued_by(self, captured_s: float, bearing: Vector) -> bool:
        """A leap is no motion, and nor is a return from a long absence."""
        assert self._forecast
        unseen_s = captured_s - self._forecast.seen_s
        reach = JUMP + JUMP_GROWTH * unseen_s
        if unseen_s < SUSPECT_S:
            return self._forecast.least_miss(captured_s, bearing) < reach
        return unseen_s <= COAST_S and np.hypot(*(bearing - self._course(captured_s)[0])) < reach
