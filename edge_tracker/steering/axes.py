"""Turns a wanted speed into an order that keeps within the limits, and reckons where the camera then points."""

import math
from bisect import bisect
from collections import deque

import numpy as np

from edge_tracker.config.steer import SteerSettings
from edge_tracker.steering.calibration import Calibration, Pair, Vector

ORDER_LIFE_S = 0.2
"""A rig that gets no new order for this long is stopped."""
BRAKING_S = 0.5
"""A rig that takes speeds goes no faster than would bring it to a limit in this time."""
LIMIT_MARGIN_DEG = 0.5
USUAL_TOP_SPEED_DEG_S = 100
KEPT_ORDERS = 200


class Axes:
    """Positions are in degrees of pan and tilt. An order is a position or, with `speed_steps`, two signed steps."""

    def __init__(self, settings: SteerSettings, speed_steps: tuple[int, int] | None, position: Pair) -> None:
        self.takes_speeds = speed_steps is not None
        self.position = np.array(position, float)
        """Where the orders so far lead, before delay and lag."""
        self.drift = np.zeros(2)
        """How far the position that the rig reports is from the reckoned one."""
        self.low, self.high = np.array(settings.limits_deg, float).T
        self.period_s = 1 / 30
        self._speed_steps, self._fastest_deg_s = speed_steps or (), settings.speed_deg_s
        self.adopt(None)
        self._speed, self._slack = np.zeros(2), np.zeros(2)
        self._times: deque[float] = deque(maxlen=KEPT_ORDERS)
        self._lagged: deque[Vector] = deque(maxlen=KEPT_ORDERS)

    def adopt(self, calibration: Calibration | None) -> None:
        self.speeds_deg_s = [np.linspace(0, USUAL_TOP_SPEED_DEG_S, steps + 1) for steps in self._speed_steps]
        self._delay_s, self._lag_s = (calibration.delay_s, calibration.lag_s) if calibration else (0.0, 0.05)
        self._backlash_deg = np.array(calibration.backlash_deg if calibration else (0, 0))
        if calibration and calibration.speeds_deg_s and self.takes_speeds:
            pairs = zip(calibration.speeds_deg_s, self._speed_steps, strict=True)
            self.speeds_deg_s = [np.array([0, *speeds[1 : steps + 1]]) for speeds, steps in pairs]

    def advance(self, now_s: float, reported: Pair | None) -> None:
        """Account for the last order. It must be followed by `drive` or `hold`."""
        if not self._times:
            self._times.append(now_s - self.period_s)
            self._lagged.append(self.position)
        elapsed_s = now_s - self._times[-1]
        moved = self._speed * (min(elapsed_s, ORDER_LIFE_S) if self.takes_speeds else self.period_s)
        if self.takes_speeds:  # After a reversal the motor first takes up the gears' slack, and the camera stays.
            slack = np.clip(self._slack + moved, -self._backlash_deg / 2, self._backlash_deg / 2)
            moved, self._slack = moved - (slack - self._slack), slack
        self._lagged.append(follow(self._lagged[-1], self.position, self.position + moved, elapsed_s, self._lag_s))
        self._times.append(now_s)
        self.position = self.position + moved
        if elapsed_s < ORDER_LIFE_S:
            self.period_s += (elapsed_s - self.period_s) / 8
        if reported and self.takes_speeds:
            self.drift = reported - self.pose(now_s)

    def pose(self, captured_s: float) -> Vector:
        """Where the camera pointed in the frame that was captured then."""
        if len(self._times) < 2:
            return self.position
        time_s = max(captured_s - self._delay_s, self._times[0])
        after = bisect(self._times, time_s)
        if after == len(self._times):
            ahead_s = min(time_s - self._times[-1], ORDER_LIFE_S) + 1e-9
            return follow(self._lagged[-1], self.position, self.position + self._speed * ahead_s, ahead_s, self._lag_s)
        share = (time_s - self._times[after - 1]) / (self._times[after] - self._times[after - 1])
        return self._lagged[after - 1] + (self._lagged[after] - self._lagged[after - 1]) * share

    def drive(self, wanted_deg_s: Vector, fastest_deg_s: float = math.inf) -> Pair:
        """The order that comes nearest to this speed. An axis that is outside its limits may only move back."""
        here, fastest = self.position + self.drift, min(fastest_deg_s, self._fastest_deg_s)
        within_s, margin = (BRAKING_S, LIMIT_MARGIN_DEG) if self.takes_speeds else (self.period_s, 0)
        least = np.clip((self.low + margin - here) / within_s, -fastest, 0)
        most = np.clip((self.high - margin - here) / within_s, 0, fastest)
        self._speed = np.clip(wanted_deg_s, least, most)
        if self.takes_speeds:
            allowed = np.where(self._speed > 0, most, -least)
            return self._nearest_step(0, allowed[0]), self._nearest_step(1, allowed[1])
        move = self._speed * self.period_s
        # A servo is sent farther by the gears' slack. A very small move takes up only a part of it.
        self._slack = np.clip(self._slack + 2 * move, -self._backlash_deg / 2, self._backlash_deg / 2)
        pan, tilt = np.clip(here + move + self._slack, np.minimum(self.low, here), np.maximum(self.high, here))
        return float(pan), float(tilt)

    def would_move(self, wanted_deg_s: Vector) -> bool:
        """False at a limit, and for a speed too low for any step."""
        self.drive(wanted_deg_s)
        return bool(self._speed.any())

    def hold(self) -> None:
        self._speed = np.zeros(2)

    def _nearest_step(self, axis: int, allowed_deg_s: float) -> int:
        speeds, wanted = self.speeds_deg_s[axis], self._speed[axis]
        step = int(np.abs(speeds[speeds <= allowed_deg_s] - abs(wanted)).argmin())
        self._speed[axis] = math.copysign(speeds[step], wanted)
        return step if wanted > 0 else -step


def follow(output: Vector, start: Vector, end: Vector, seconds: float, lag_s: float | Vector) -> Vector:
    """The output of a first-order lag, after its input has run evenly from `start` to `end`."""
    trail = (end - start) * (lag_s / seconds)
    return end - trail + (output - start + trail) * np.exp(-seconds / lag_s)
