"""The courses on which steering is judged, each with its figures."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tools.steering.trial import Course, Trace

STEP_PX, SETTLED_PX = 150, 10
PILLAR_PX = 300, 540
SWING_DEG = 20
CENTRING_S = 2


class Figure(NamedTuple):
    name: str
    measure: Callable[[Trace, Course], float]
    bar: float
    """The figure must stay under this."""


class Case(NamedTuple):
    course: Callable[[float], Course]
    """It is given the pixels in a degree."""
    lenses_deg: tuple[float, ...]
    figures: tuple[Figure, ...]


def _distances(trace: Trace) -> np.ndarray:
    return np.hypot(*trace.errors.T)


def _settling_s(trace: Trace, _: Course) -> float:
    last_outside = np.flatnonzero(_distances(trace) > SETTLED_PX)[-1]
    return float(trace.times[last_outside + 1]) if last_outside + 1 < len(trace.times) else math.inf


def _overshoot_percent(trace: Trace, _: Course) -> float:
    return max(0.0, float(-trace.errors[:, 0].min() / STEP_PX * 100))


def _last_second_px(trace: Trace, course: Course) -> float:
    return float(_distances(trace)[trace.times >= course.seconds - 1].mean())


def _share_of_still(trace: Trace, course: Course) -> float:
    return float(_distances(trace).mean() / np.mean([np.hypot(*course.path(time_s)) for time_s in trace.times]))


def _moves(trace: Trace, _: Course) -> float:
    """A rendered run begins as calibration ends, which can leave the target off centre. That move is not counted."""
    return float((abs(np.diff(trace.angles[trace.times >= CENTRING_S], axis=0)).max(axis=1) > 1e-3).sum())


def _ramp(px_per_degree: float) -> Course:
    return Course(lambda time_s: (60 * px_per_degree * time_s, 0), 2.3)


def _pillar(px_per_degree: float) -> Course:
    speed = 40 * px_per_degree
    return Course(lambda time_s: (speed * time_s, 0), 3.4, PILLAR_PX)


def _swing(hertz: float, bar: float) -> Case:
    def course(px_per_degree: float) -> Course:
        return Course(lambda time_s: (SWING_DEG * px_per_degree * math.sin(2 * math.pi * hertz * time_s), 0), 8)

    return Case(
        course, (66,), (Figure(f"Swing at {hertz:g} Hz: mean error over a still camera's", _share_of_still, bar),)
    )


LENSES_DEG = 20, 66, 100
DELAYS_S = 0.04, 0.12, 0.2
CASES = {
    "step": Case(
        lambda _: Course(lambda _: (STEP_PX, 0), 3),
        LENSES_DEG,
        (
            Figure("Step of 150 px: seconds to settle", _settling_s, 1.2),
            Figure("Its overshoot, %", _overshoot_percent, 15),
        ),
    ),
    "ramp": Case(_ramp, (66,), (Figure("Steady 60°/s: lag, px", _last_second_px, 15),)),
    "pillar": Case(_pillar, (66,), (Figure("40°/s behind a pillar: error after it, px", _last_second_px, 15),)),
    "slow-swing": _swing(0.25, 0.25),
    "swing": _swing(0.5, 1),
    "fast-swing": _swing(1, 1),
    "still": Case(
        lambda _: Course(lambda _: (0, 0), CENTRING_S + 60),
        LENSES_DEG,
        (Figure("Still for a minute: frames with a move", _moves, 1),),
    ),
}
