"""The mechanics of a simulated pan/tilt rig: delay, lag, a speed limit, backlash and end stops."""

import math
from collections import deque
from dataclasses import dataclass

Pair = tuple[float, float]

TICK_S = 0.004
SPEED_STEPS = 24
KEPT_TICKS = 500


@dataclass(frozen=True, slots=True)
class Mechanics:
    takes_speeds: bool = False
    """An order is a signed speed step, as for a VISCA camera. Otherwise it is an angle, as for a servo."""
    delay_s: float = 0.08
    lag_s: float = 0.05
    fastest_deg_s: float = 400
    top_step_deg_s: float = 160
    backlash_deg: float = 0.2
    end_stop_deg: float = 175

    def step_deg_s(self, step: float) -> float:
        """As in real cameras, the low steps lie closer together than the high ones."""
        return math.copysign(self.top_step_deg_s * (abs(step) / SPEED_STEPS) ** 1.5, step)


class Rig:
    """It reads no clock: orders and questions carry their time, in seconds from 0."""

    def __init__(self, mechanics: Mechanics, start_deg: Pair = (0, 0)) -> None:
        self.mechanics = mechanics
        self._on_their_way: deque[tuple[float, Pair]] = deque()
        self._order: Pair = (0, 0) if mechanics.takes_speeds else start_deg
        self._motors, self._speeds = list(start_deg), [0.0, 0.0]
        self._angles: deque[Pair] = deque([start_deg, start_deg], KEPT_TICKS)
        self._ticks = 0

    def order(self, time_s: float, order: Pair) -> None:
        self._on_their_way.append((time_s + self.mechanics.delay_s, order))

    def angles(self, time_s: float) -> Pair:
        """Where the camera points, in degrees. The time may lie up to two seconds before the latest one asked for."""
        while self._ticks * TICK_S <= time_s:
            self._tick()
        ticks_ago, share = divmod(min(self._ticks - time_s / TICK_S, len(self._angles) - 1.001), 1)
        later, earlier = self._angles[-1 - int(ticks_ago)], self._angles[-2 - int(ticks_ago)]
        return later[0] + (earlier[0] - later[0]) * share, later[1] + (earlier[1] - later[1]) * share

    def _tick(self) -> None:
        while self._on_their_way and self._on_their_way[0][0] <= (self._ticks + 0.5) * TICK_S:
            self._order = self._on_their_way.popleft()[1]
        self._ticks += 1
        self._angles.append((self._turn(0), self._turn(1)))

    def _turn(self, axis: int) -> float:
        parts, order = self.mechanics, self._order[axis]
        share = 1 - math.exp(-TICK_S / parts.lag_s)
        if parts.takes_speeds:
            speed = self._speeds[axis] + (parts.step_deg_s(order) - self._speeds[axis]) * share
        else:
            speed = (order - self._motors[axis]) * share / TICK_S
        speed = self._speeds[axis] = _within(speed, parts.fastest_deg_s)
        motor = self._motors[axis] = _within(self._motors[axis] + speed * TICK_S, parts.end_stop_deg)
        return motor + _within(self._angles[-1][axis] - motor, parts.backlash_deg / 2)


def _within(value: float, reach: float) -> float:
    return max(-reach, min(value, reach))
