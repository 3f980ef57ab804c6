"""One closed-loop run on a model of the rig, with no pictures: the tracker is the true box plus noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from edge_tracker.config.steer import SteerSettings
from edge_tracker.simulator.rig import SPEED_STEPS, Mechanics, Rig
from edge_tracker.steering.calibration import Calibration, Pair, Vector
from edge_tracker.steering.controller import GENTLE_S, Controller
from edge_tracker.steering.law import Sighting

HALF_VIEW = np.array([320, 180])
BOX = np.array([40.0, 56.0])
ODOMETER_NOISE_PX = 0.15


@dataclass(frozen=True)
class Setup:
    lens_deg: float = 66
    mechanics: Mechanics = field(default_factory=Mechanics)
    seed: int = 0
    noise_px: float = 1.0
    frame_rate: float = 30
    mounting: tuple[Pair, Pair] = ((1, 0), (0, -1))
    """The way that the view moves, right and down, for pan and for tilt."""
    settings: SteerSettings = field(default_factory=lambda: SteerSettings("sim"))

    @property
    def px_per_degree(self) -> float:
        return 2 * float(HALF_VIEW[0]) / self.lens_deg


class Course(NamedTuple):
    """What the target does, in pixels of the panorama from the middle of the first view."""

    path: Callable[[float], Pair]
    seconds: float
    pillar: Pair | None = None
    """Its left and right edges."""

    def is_hidden(self, time_s: float) -> bool:
        """It is, as soon as any of it is."""
        return bool(self.pillar and self.pillar[0] - BOX[0] / 2 < self.path(time_s)[0] < self.pillar[1] + BOX[0] / 2)


class Trace(NamedTuple):
    times: Vector
    errors: Vector
    """The target's true offset from the middle of each frame, in pixels."""
    angles: Vector

    @classmethod
    def of(cls, rows: Sequence[tuple[float, ...]]) -> Self:
        table = np.array(rows)
        return cls(table[:, 0], table[:, 1:3], table[:, 3:])


class TrueOdometer:
    """The frames of this model are the view's true place."""

    def read(self, frame: Vector) -> Vector:
        return frame


class Bench:
    """A rig and its controller. Time runs on from one call to the next."""

    def __init__(self, setup: Setup, calibration: Calibration | None = None) -> None:
        self.setup, self.rig, self.frames = setup, Rig(setup.mechanics), 0
        steps = (SPEED_STEPS, SPEED_STEPS) if setup.mechanics.takes_speeds else None
        self.controller = Controller(setup.settings, calibration, TrueOdometer)
        self.controller.connect(steps, (0, 0))
        self._random = np.random.default_rng(setup.seed)
        self._matrix = np.array(setup.mounting).T * setup.px_per_degree

    @property
    def now_s(self) -> float:
        return self.frames / self.setup.frame_rate

    def calibrate(self) -> Calibration | None:
        while self.controller.calibrating:
            self.follow(Course(lambda _: (0, 0), 1 / self.setup.frame_rate))
        return self.controller.calibration

    def follow(self, course: Course) -> Trace:
        rows = []
        for frame in range(round(course.seconds * self.setup.frame_rate)):
            time_s, angles = frame / self.setup.frame_rate, self.rig.angles(self.now_s)
            view = self._matrix @ angles
            error = course.path(time_s) - view
            seen = (abs(error) < HALF_VIEW).all() and not course.is_hidden(time_s)
            noise = self._random.normal(size=(2, 2))
            sighting = Sighting(error + noise[0] * self.setup.noise_px, BOX) if seen else None
            self.steer(view + noise[1] * ODOMETER_NOISE_PX, sighting, angles)
            self.frames += 1
            rows.append((time_s, *error, *angles))
        return Trace.of(rows)

    def steer(self, view: Vector, sighting: Sighting | None, angles: Pair) -> None:
        self.controller.look(self.now_s, view)
        if self.controller.is_due(self.now_s):
            order = self.controller.order(self.now_s, self.now_s, 1, sighting, angles)
            if order or self.setup.mechanics.takes_speeds:
                self.rig.order(self.now_s, order or (0, 0))


class OldSketch(Bench):
    """The law of release 0.1.0's Arduino sketch: a speed in proportion to the offset, with a dead band."""

    DEG_S_AT_THE_SIDE = 1400 * 0.09
    DEAD_BAND = 0.015

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._position = np.zeros(2)

    def steer(self, view: Vector, sighting: Sighting | None, angles: Pair) -> None:
        if sighting:
            error = sighting.offset * (1, -1) / HALF_VIEW[0]
            self._position += (abs(error) > self.DEAD_BAND) * error * self.DEG_S_AT_THE_SIDE / self.setup.frame_rate
            self.rig.order(self.now_s, (self._position[0], self._position[1]))


@cache
def _calibration(setup: Setup) -> Calibration | None:
    return Bench(setup).calibrate()


def ready_bench(setup: Setup) -> Bench:
    """Calibrated by its own moves, past its gentle first move, and at rest on a target at the origin."""
    bench = Bench(setup, _calibration(setup))
    bench.follow(Course(lambda time_s: (20 if time_s < 0.2 else 0, 0), 2 * GENTLE_S))
    return bench


def follow_modelled(setup: Setup, course: Course) -> Trace:
    return ready_bench(setup).follow(course)
