"""Works a calibration out from the orders that were given and what the picture did."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge_tracker.steering.axes import follow
from edge_tracker.steering.calibration import WIDTH, Calibration, Pair, Vector

MOVED = 2.0
"""A smaller shift, in 640ths of the picture's width, may be noise."""
LEAST_SHIFT = 8.0
USUAL_LENS_DEG = 60
DELAYS_S = np.arange(-0.05, 0.7, 0.005)
LAGS_S = np.geomspace(0.01, 0.2, 12)
WORST_MISFIT = 0.25
"""The model may leave this share of the moves' root mean square unexplained."""
LEAST_ANGLE_BETWEEN_AXES_DEG = 45
MOST_BACKLASH_DEG = 2.0


class CalibrationError(Exception):
    """The message says why the rig could not be measured."""


class Sample(NamedTuple):
    now_s: float
    captured_s: float
    view: Vector | None
    position: Vector
    """The orders before `now_s` lead here."""
    reported: Pair | None


class _Axis(NamedTuple):
    scale: Vector
    positions: Vector
    """The camera would point here at each sample, if it had no delay and no lag."""
    backlash_deg: float = 0.0
    speeds_deg_s: Sequence[float] = (0.0,)


def fit(
    samples: Sequence[Sample], stops: Sequence[Sequence[int]], assumed_speeds: Sequence[Vector], lens_deg: float | None
) -> Calibration:
    """`assumed_speeds` are those by which the samples' positions were reckoned, if the rig takes speeds."""
    axes = []
    for axis in range(2):
        views = np.array([samples[stop].view for stop in stops[axis]])
        shifts = np.diff(views, axis=0)
        ordered = np.array([sample.position[axis] for sample in samples])
        if len(shifts) < 2 or np.hypot(*shifts.T).max() < LEAST_SHIFT:
            axes.append(_Axis(np.zeros(2), ordered))
        elif assumed_speeds:
            axes.append(_speed_axis(samples, axis, stops[axis], shifts, assumed_speeds[axis], lens_deg))
        else:
            axes.append(_position_axis(ordered, stops[axis], shifts))
    pan, tilt = axes
    lengths = np.hypot(*pan.scale), np.hypot(*tilt.scale)
    if not any(lengths):
        raise CalibrationError(
            "the picture did not move; check the rig's power and wires, and that it holds this camera"
        )
    if abs(pan.scale @ tilt.scale) > np.prod(lengths) * np.cos(np.radians(LEAST_ANGLE_BETWEEN_AXES_DEG)):
        raise CalibrationError("both axes seemed to move the picture the same way; give the camera a still scene")
    delay_s, lag_s = _timing(
        samples, np.outer(pan.positions, pan.scale) + np.outer(tilt.positions, tilt.scale), stops[0][0]
    )
    speeds = (list(pan.speeds_deg_s), list(tilt.speeds_deg_s)) if assumed_speeds else None
    scales = ((float(axis.scale[0]), float(axis.scale[1])) for axis in axes)
    return Calibration(next(scales), next(scales), delay_s, lag_s, (pan.backlash_deg, tilt.backlash_deg), speeds)


def _position_axis(ordered: Vector, stops: Sequence[int], shifts: Vector) -> _Axis:
    moves = np.diff(ordered[stops])
    if not moves[1:-1].any():
        raise CalibrationError("an axis has too little room between its limits")
    scale = shifts[1:-1].sum(axis=0) / moves[1:-1].sum()
    turned = shifts @ scale / max(scale @ scale, 1e-9)
    backlash_deg = float(np.clip(abs(moves[-1]) - abs(turned[-1]), 0, MOST_BACKLASH_DEG))
    return _Axis(scale, _stretched(ordered, stops, turned), backlash_deg)


def _speed_axis(
    samples: Sequence[Sample], axis: int, stops: Sequence[int], shifts: Vector, assumed: Vector, lens_deg: float | None
) -> _Axis:
    ordered, times = np.array([(sample.position[axis], sample.now_s) for sample in samples]).T
    lengths, moves = np.hypot(*shifts.T), np.diff(ordered[stops])
    way = np.sign(moves) @ shifts
    reports = np.array([(samples[stop].reported or (np.nan, np.nan))[axis] for stop in stops])
    reported_deg = abs(np.diff(reports)).sum()
    per_degree = lengths.sum() / reported_deg if reported_deg > 0 else WIDTH / (lens_deg or USUAL_LENS_DEG)

    ordered_speeds = abs(np.diff(ordered)) / np.diff(times)
    turned, ways = lengths / per_degree, np.sign(moves)
    backlash_deg = 0.0
    for again in np.flatnonzero(ways[1:] * ways[:-1] > 0)[:1] + 1:
        lost = turned[again] * moves[again - 1] / moves[again] - turned[again - 1]
        backlash_deg = float(np.clip(lost, 0, MOST_BACKLASH_DEG))
    # A reversal loses the whole backlash, and the first move half of it on average.
    motor_deg = turned + backlash_deg * abs(np.diff(ways, prepend=0)) / 2

    measured: dict[int, float] = {}
    for move, (start, end) in enumerate(pairwise(stops)):
        step = int(abs(assumed - ordered_speeds[start:end].max()).argmin())
        if step and lengths[move] > MOVED:
            measured.setdefault(step, float(assumed[step] * motor_deg[move] / abs(moves[move])))
    if not measured:
        raise CalibrationError("the picture moved when the rig did not; give the camera a still scene")
    positions = _stretched(ordered, stops, ways * turned)
    return _Axis(
        way / max(np.hypot(*way), 1e-9) * per_degree, positions, backlash_deg, _all_speeds(measured, len(assumed) - 1)
    )


def _all_speeds(measured: dict[int, float], top_step: int) -> list[float]:
    """A power law joins the measured steps and runs on past them. Steps over twice the highest are not used."""
    steps, speeds = np.log(sorted(measured.items())).T
    wanted = np.log(np.arange(1, min(2 * max(measured), top_step) + 1))
    power = np.clip((speeds[-1] - speeds[0]) / (steps[-1] - steps[0]), 1, 2) if len(steps) > 1 else 1
    beyond = power * (wanted - np.clip(wanted, steps[0], steps[-1]))
    return [0.0, *np.exp(np.interp(wanted, steps, speeds) + beyond).tolist()]


def _stretched(ordered: Vector, stops: Sequence[int], turned: Vector) -> Vector:
    """Give the ordered positions, with each move made as long as it proved to be."""
    moves = np.diff(ordered, prepend=ordered[0])
    for (start, end), degrees in zip(pairwise(stops), turned, strict=True):
        moves[start + 1 : end + 1] *= degrees / (ordered[end] - ordered[start] or 1)
    return np.cumsum(moves)


def _timing(samples: Sequence[Sample], prompt_views: Vector, first: int) -> tuple[float, float]:
    """Find the delay and lag that best turn the views of a rig with neither into those that were seen.

    Before the sample `first`, the camera may still have been coming to rest from an earlier move.
    """
    times = np.array([sample.now_s for sample in samples])
    lagged = [np.tile(prompt_views[0], (len(LAGS_S), 1))]
    for (start, end), seconds in zip(pairwise(prompt_views), np.diff(times), strict=True):
        lagged.append(follow(lagged[-1], start, end, seconds, LAGS_S[:, None]))
    seen = [sample for sample in samples[first:] if sample.view is not None]
    views = np.array([sample.view for sample in seen])
    order_times = np.array([sample.captured_s for sample in seen]) - DELAYS_S[:, None]
    misfits = np.array(
        [
            sum((np.interp(order_times, times, model[:, way]) - views[:, way]).var(axis=1) for way in range(2))
            for model in np.array(lagged).transpose(1, 0, 2)
        ]
    )
    if misfits.min() > WORST_MISFIT**2 * views.var(axis=0).sum():
        raise CalibrationError("the picture did not follow the rig's moves; give the camera a still scene")
    lag, delay = np.unravel_index(misfits.argmin(), misfits.shape)
    return round(float(DELAYS_S[delay]), 3), round(float(LAGS_S[lag]), 3)
