"""Decides for each frame what the rig does: calibrate, follow, go home, obey an arrow, or stand still.

It reads no clock and touches no device, so the simulator and the real rigs run the same code.
"""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from edge_tracker.config.steer import SteerSettings
from edge_tracker.steering.axes import Axes
from edge_tracker.steering.calibration import WIDTH, Calibration, Pair, Vector
from edge_tracker.steering.checking import FirstMoveCheck
from edge_tracker.steering.fitting import USUAL_LENS_DEG, CalibrationError
from edge_tracker.steering.law import Law, Sighting
from edge_tracker.steering.odometer import Odometer
from edge_tracker.steering.probing import NoTexture, Probing

STALE_S = 0.25
"""A frame that is older than this when its track is ready stops the rig."""
SHORTEST_PERIOD_S = 0.024
"""Servos take 50 orders a second, and a VISCA line at 9600 baud about as many."""
GENTLE_DEG_S = 30.0
GENTLE_S = 1.0
"""For this long after its first move, and after a pause or a fault, the rig keeps to the gentle speed."""
GLIDE_S = 0.25
ARRIVED_DEG = 0.3

logger = logging.getLogger(__name__)


class Controller:
    """For each frame, call `look` before the trackers run and `order` after them."""

    def __init__(
        self, settings: SteerSettings, calibration: Calibration | None, new_odometer: Callable[[], Any] = Odometer
    ) -> None:
        self.axes = Axes(settings, None, (0, 0))
        self.calibration = calibration
        self.activity = "waiting"
        self.paused = False
        self.problem: str | None = None
        self._settings, self._new_odometer = settings, new_odometer
        self._lens_deg: float | None = None
        self._home: Vector | None = None
        self._must_calibrate = calibration is None
        self._probing: Probing | None = None
        self._check = FirstMoveCheck(new_odometer()) if calibration else None
        self._law, self._target = Law(), 0
        self._destination: Vector | None = None
        self._view: Vector | None = None
        self._last_view: Vector | None = None
        self._ordered_s = -np.inf
        self._seen_s: float | None = None
        """This is when a target was last seen, until the rig has gone home or been turned by hand."""
        self._moving_since_s: float | None = None
        self._warned_of_age = False

    def connect(self, speed_steps: tuple[int, int] | None, position: Pair, lens_deg: float | None = None) -> None:
        """Call it first, and whenever the rig is back after a fault."""
        self.interrupt()
        if self._home is None or not speed_steps:
            self.axes = Axes(self._settings, speed_steps, position)
        limits = self.axes.low, self.axes.high
        if self._home is None:
            self._home = np.clip(self._settings.home_deg or (position if speed_steps else (0, 0)), *limits)
            self._destination = np.clip(position, *limits)
        self._lens_deg = lens_deg
        self._adopt(self.calibration)

    @property
    def calibrating(self) -> bool:
        return self._must_calibrate and not self.paused and not self.problem

    def calibrate(self) -> None:
        self.interrupt()
        self.calibration = self.problem = self._check = None
        self._must_calibrate, self.paused = True, False

    def pause(self) -> None:
        self.interrupt()
        self.paused, self.activity = True, "paused"

    def resume(self) -> None:
        self.paused, self._destination, self._law = False, None, Law()

    def turn(self, right: float, down: float) -> None:
        """Move the view by shares of its width. Following pauses, or it would turn the view straight back."""
        start = self.axes.position + self.axes.drift if self._destination is None else self._destination
        if self._target:
            self.pause()
        self._seen_s = self._probing = None
        self._destination = np.clip(start + self._inverse @ (right, down) * WIDTH, self.axes.low, self.axes.high)

    def interrupt(self) -> None:
        """Forget every move under way. The next one will be gentle."""
        self._probing = self._destination = self._moving_since_s = self._last_view = None

    def look(self, captured_s: float, frame: Any) -> Vector:
        """Say how far the view has moved since the last frame, right and down, in 640ths of its width."""
        if self._check and self._moving_since_s is not None and not self.paused:
            self._check_calibration(self._check, captured_s, frame)
        if self._must_calibrate and not self.paused and self._destination is None:
            if self._probing is None:
                self._adopt(None)
                self._probing, self._odometer = Probing(self.axes, self._lens_deg), self._new_odometer()
            self._view = self._odometer.read(frame)
        else:
            self._view = self._matrix @ self.axes.pose(captured_s) if self.calibration else None
        if self._view is None:
            return np.zeros(2)
        before, self._last_view = self._last_view, self._view
        return np.zeros(2) if before is None else self._view - before

    def is_due(self, now_s: float) -> bool:
        """A fast camera's frames do not all get an order."""
        return now_s - self._ordered_s >= SHORTEST_PERIOD_S

    def order(
        self, now_s: float, captured_s: float, target: int, sighting: Sighting | None, reported: Pair | None = None
    ) -> Pair | None:
        """Give the order for the rig, or None to stop it. `target` is the id that is followed, or 0 for none."""
        self._ordered_s = now_s
        self.axes.advance(now_s, reported)
        if target != self._target:
            self._law, self._target, self._seen_s = Law(), target, captured_s if target else self._seen_s
        if now_s - captured_s > STALE_S:
            if not self._warned_of_age:
                logger.warning("steering: the rig stops for any frame that is over %g s old, as one now is", STALE_S)
            self.activity, speed, self._warned_of_age = "stale", None, True
        elif self._probing:
            speed = self._probe(self._probing, now_s, captured_s, reported)
            self.activity = "uncalibrated" if self.problem else "calibrating"
        else:
            speed = self._speed(now_s, captured_s, sighting)
        if speed is None or not speed.any():
            self.axes.hold()
            return None
        if self._moving_since_s is None:
            self._moving_since_s = now_s
        gentle = now_s - self._moving_since_s < GENTLE_S or self._destination is not None
        return self.axes.drive(speed, GENTLE_DEG_S if gentle else np.inf)

    def _check_calibration(self, check: FirstMoveCheck, captured_s: float, frame: Any) -> None:
        agrees = check.agrees(frame, self._matrix @ self.axes.pose(captured_s))
        if agrees is not None:
            self._check = None
        if agrees is False:
            logger.warning("steering: the picture does not move as it did, so the rig is calibrated afresh")
            self.calibrate()

    def _speed(self, now_s: float, captured_s: float, sighting: Sighting | None) -> Vector | None:
        self.activity = "paused" if self.paused else "waiting" if self.calibration else "uncalibrated"
        if self.calibration and self._view is not None and not self.paused:
            horizon_s = now_s - captured_s + self.calibration.delay_s + self.calibration.lag_s
            if sighting:
                self._law.see(captured_s, self._view, sighting, horizon_s)
                self._seen_s, self._destination = captured_s, None
            speed = self._law.speed(captured_s, horizon_s, self._matrix @ self.axes.position, self.axes.period_s)
            if speed is not None:
                self.activity = "following" if sighting else "coasting"
                return self._inverse @ speed
            if self._seen_s is not None and captured_s - self._seen_s > self._settings.home_after_s:
                self._seen_s, self._destination = None, self._home
        return None if self._destination is None else self._glide(self._destination)

    def _glide(self, destination: Vector) -> Vector | None:
        way = destination - self.axes.position - self.axes.drift
        speed = way / (2 * GLIDE_S if self.axes.takes_speeds else GLIDE_S)
        if abs(way).max() < ARRIVED_DEG or not self.axes.would_move(speed):
            self._destination = None
            return None
        self.activity = "paused" if self.paused else "turning"
        return speed

    def _probe(self, probing: Probing, now_s: float, captured_s: float, reported: Pair | None) -> Vector | None:
        try:
            speed = probing.speed(now_s, captured_s, self._view, reported)
        except CalibrationError as error:
            if self.problem != (problem := f"cannot calibrate, so the rig stays still: {error}"):
                logger.warning("steering: %s", problem)
            self.problem, self._probing = problem, None
            self._must_calibrate = isinstance(error, NoTexture)
            return None
        if speed.any():
            self.problem = None
        if probing.result:
            logger.info("steering: calibrated: %s", probing.result)
            self._must_calibrate, self._probing = False, None
            self._adopt(probing.result)
        return speed

    def _adopt(self, calibration: Calibration | None) -> None:
        """With no calibration, the arrows assume a usual lens, and that pan and tilt turn right and up."""
        self.calibration, self._law, self._last_view = calibration, Law(), None
        assumed = np.diag([1.0, -1.0]) * WIDTH / (self._lens_deg or USUAL_LENS_DEG)
        self._matrix = calibration.matrix if calibration else assumed
        self._inverse = np.linalg.pinv(self._matrix)
        self.axes.adopt(calibration)
