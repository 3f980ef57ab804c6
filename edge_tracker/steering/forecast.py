"""Where the target will be when an order takes effect.

No single motion model suits every target: constant velocity overshoots a swing by more than standing still would miss
it. So a bank of Kalman filters runs side by side, and each counts by how well it has lately foreseen the target across
the rig's whole delay. A state is position, velocity and acceleration. Lengths are in 640ths of the picture's width.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from edge_tracker.steering.calibration import Vector


class Model(NamedTuple):
    order: int
    """1 stands still, 2 keeps its velocity, and 3 swings at `hertz`."""
    bandwidth: float
    """How quickly the filter follows its measurements, in radians a second."""
    handicap: float
    """This error is added to its own, so that noise and backlash are not taken for motion."""
    hertz: float = 0


MODELS = (
    Model(1, 0.5, 3),
    Model(1, 20, 3),
    Model(2, 4, 5),
    Model(2, 10, 10),
    *(Model(3, 12, 16, hertz) for hertz in np.geomspace(0.2, 1.5, 12)),
)
MEMORY_S = 0.25
SHARPNESS = 3
"""A model's weight falls with this power of its squared error."""
USUAL_PERIOD_S = 1 / 30

_ORDERS, _BANDWIDTHS, _HANDICAPS, _HERTZ = np.array(MODELS).T
_OMEGAS = np.maximum(2 * np.pi * _HERTZ, 1e-3)
_USED = np.arange(3) < _ORDERS[:, None]
_FIRST_COVARIANCE = np.eye(3) * (_USED * [1, 100**2, 300**2])[:, None]
# White noise of this density on the last state of each model gives its filter the stated bandwidth.
_PROCESS_NOISE = (
    np.eye(3)
    * ((np.arange(3) == _ORDERS[:, None] - 1) * (_BANDWIDTHS ** (2 * _ORDERS) * USUAL_PERIOD_S)[:, None])[:, None]
)


class Forecast:
    """Forecasts one target's bearing, on both axes of the picture."""

    def __init__(self, time_s: float, bearing: Vector) -> None:
        self.seen_s = time_s
        self._states = np.zeros((len(MODELS), 3, 2))
        self._states[:, 0] = bearing
        self._covariances = _FIRST_COVARIANCE.copy()
        self._squared_errors = np.zeros((len(MODELS), 2))
        self._weights = self._weigh()
        self._past = deque([(time_s, self._states)])

    def update(self, time_s: float, bearing: Vector, horizon_s: float) -> None:
        """Take a sighting. `horizon_s` is how far ahead forecasts are needed."""
        elapsed_s, self.seen_s = time_s - self.seen_s, time_s
        while len(self._past) > 1 and self._past[1][0] <= time_s - horizon_s:
            self._past.popleft()
        then_s, then = self._past[0]
        misses = (_transition(time_s - then_s) @ then)[:, 0] - bearing
        self._squared_errors += (misses**2 - self._squared_errors) * min(elapsed_s / MEMORY_S, 0.5)
        self._weights = self._weigh()

        transition = _transition(elapsed_s)
        states = transition @ self._states
        covariances = transition @ self._covariances @ transition.transpose(0, 2, 1) + _PROCESS_NOISE * elapsed_s
        gains = covariances[:, :, :1] / (covariances[:, :1, :1] + 1)
        self._states = states + gains * (bearing - states[:, :1])
        self._covariances = covariances - gains * covariances[:, :1]
        self._past.append((time_s, self._states))

    def at(self, time_s: float) -> tuple[Vector, Vector]:
        """The bearing and its rate."""
        blend = (_transition(time_s - self.seen_s) @ self._states * self._weights[:, None]).sum(axis=0)
        return blend[0], blend[1]

    def least_miss(self, time_s: float, bearing: Vector) -> float:
        """How far the bearing lies from the nearest of the models' forecasts."""
        return float(np.hypot(*((_transition(time_s - self.seen_s) @ self._states)[:, 0] - bearing).T).min())

    def _weigh(self) -> Vector:
        weights = (self._squared_errors + _HANDICAPS[:, None] ** 2) ** -SHARPNESS
        return weights / weights.sum(axis=0)


def _transition(seconds: float) -> Vector:
    """Give each model's matrix for a swing about any centre. Near 0 Hz it is that of constant acceleration."""
    cosine, reach = np.cos(_OMEGAS * seconds), np.sin(_OMEGAS * seconds) / _OMEGAS
    matrices = np.zeros((len(MODELS), 3, 3))
    matrices[:, 0, 0] = 1
    matrices[:, 0, 1] = matrices[:, 1, 2] = reach
    matrices[:, 1, 1] = matrices[:, 2, 2] = cosine
    matrices[:, 0, 2] = (1 - cosine) / _OMEGAS**2
    matrices[:, 2, 1] = -reach * _OMEGAS**2
    return matrices
