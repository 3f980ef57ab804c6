"""The few small moves from which a rig is calibrated."""

from collections.abc import Generator

import numpy as np

from edge_tracker.steering.axes import Axes
from edge_tracker.steering.calibration import Calibration, Pair, Vector
from edge_tracker.steering.fitting import LEAST_SHIFT, MOVED, CalibrationError, Sample, fit

STILL = 1.0
"""Like all lengths here, it is in 640ths of the picture's width."""
STILL_S = 0.09
FIRST_WAIT_S = 0.3
LONGEST_WAIT_S = 0.8
AXIS_BUDGET_S = 3.0
"""No further probe of an axis begins after this long."""
FIRST_MOVE_DEG, LARGEST_MOVE_DEG = 1.0, 5.0
MOVE_S = 0.15
WANTED_SHIFT = 50.0
STEPS = 2, 5, 10, 16, 24
ENOUGH_SHIFT = 50.0

Moves = Generator[Vector, None, None]


class NoTexture(CalibrationError):
    """Nothing has moved yet, so it does no harm to try again."""


class Probing:
    """Call `speed` for each frame until `result` is set."""

    def __init__(self, axes: Axes, lens_deg: float | None) -> None:
        self.result: Calibration | None = None
        self._axes, self._lens_deg = axes, lens_deg
        self._samples: list[Sample] = []
        self._stops: tuple[list[int], list[int]] = [], []
        """Each axis lists the samples at which the picture was at rest: before its first move, and after each."""
        self._moves = self._all_moves()

    def speed(self, now_s: float, captured_s: float, view: Vector | None, reported: Pair | None) -> Vector:
        """`view` is the odometer's reading. Raises `CalibrationError`."""
        if view is None and not self._stops[0]:
            raise NoTexture("the picture has too little texture to measure moves by; point the camera at more detail")
        self._samples.append(Sample(now_s, captured_s, view, self._axes.position, reported))
        return next(self._moves, np.zeros(2))

    def _all_moves(self) -> Moves:
        yield from self._wait(FIRST_WAIT_S)
        for axis in range(2):
            self._stops[axis].append(len(self._samples) - 1)
            here = self._axes.position[axis] + self._axes.drift[axis]
            above, below = self._axes.high[axis] - here, here - self._axes.low[axis]
            if max(above, below) >= FIRST_MOVE_DEG:
                probe = self._probe_speeds if self._axes.takes_speeds else self._probe_positions
                yield from probe(axis, 1 if above >= below else -1)
        self.result = fit(self._samples, self._stops, self._axes.speeds_deg_s, self._lens_deg)

    def _probe_positions(self, axis: int, way: int) -> Moves:
        """The first move takes up the backlash, the next ones give the scale, and the way back gives the backlash."""
        start = self._axes.position[axis]
        yield from self._move(axis, way * FIRST_MOVE_DEG / MOVE_S, MOVE_S)
        degrees = FIRST_MOVE_DEG
        for _ in range(2):
            degrees = min(degrees * WANTED_SHIFT / max(self._last_shift(axis), STILL), LARGEST_MOVE_DEG)
            yield from self._move(axis, way * degrees / MOVE_S, MOVE_S)
            if self._last_shift(axis) > WANTED_SHIFT / 3:
                break
        yield from self._move(axis, (start - self._axes.position[axis]) / MOVE_S, MOVE_S)

    def _probe_speeds(self, axis: int, way: int) -> Moves:
        """Move ever faster, to and fro, since a step's speed is not in proportion to its number.

        One move is made twice running. The second time there is no slack to take up, which gives the backlash.
        """
        repeated = False
        speeds, began_s = self._axes.speeds_deg_s[axis], self._samples[-1].now_s
        for step in STEPS:
            speed = speeds[min(step, len(speeds) - 1)]
            yield from self._move(axis, way * speed, MOVE_S)
            if not repeated and self._last_shift(axis) > LEAST_SHIFT:
                way, repeated = -way, True
                for _ in range(2):
                    yield from self._move(axis, way * speed, MOVE_S)
            way = -way
            if self._last_shift(axis) > ENOUGH_SHIFT or self._samples[-1].now_s - began_s > AXIS_BUDGET_S:
                break
        if self._last_shift(axis) > MOVED:
            first, last = (self._view(self._stops[axis][stop]) for stop in (0, -1))
            share = min(float(np.hypot(*(last - first))) / self._last_shift(axis), 1)
            yield from self._move(axis, way * speed, MOVE_S * share)

    def _move(self, axis: int, speed_deg_s: float, seconds: float) -> Moves:
        """Move for a whole number of frames, and wait for the picture to come to rest."""
        frames = max(round(seconds / self._axes.period_s), 1)
        speed = np.zeros(2)
        speed[axis] = speed_deg_s * (1 if self._axes.takes_speeds else seconds / frames / self._axes.period_s)
        for _ in range(frames):
            yield speed
        yield from self._wait(0, self._view(self._stops[axis][-1]))
        self._stops[axis].append(len(self._samples) - 1)

    def _wait(self, least_s: float, moved_from: Vector | None = None) -> Moves:
        still = began = self._samples[-1]
        while True:
            yield np.zeros(2)
            last = self._samples[-1]
            waited_s = last.captured_s - began.now_s
            if last.view is None or still.view is None or np.hypot(*(last.view - still.view)) > STILL:
                still = last
            elif moved_from is None or np.hypot(*(last.view - moved_from)) > MOVED:
                is_at_rest = last.captured_s - still.captured_s >= STILL_S
                if is_at_rest and waited_s >= least_s:
                    return
            if last.now_s - began.now_s > LONGEST_WAIT_S:
                return

    def _view(self, sample: int) -> Vector:
        if (view := self._samples[sample].view) is None:
            raise CalibrationError("the picture changed too much to measure; give the camera a still scene")
        return view

    def _last_shift(self, axis: int) -> float:
        before, after = map(self._view, self._stops[axis][-2:])
        return float(np.hypot(*(after - before)))
