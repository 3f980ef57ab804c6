"""Velocity, from the time between captures. All times are on the clock of `parameters/clock.py`."""

import numpy as np

from edge_tracker.frame import Frame
from edge_tracker.parameters.clock import clock_speed
from edge_tracker.parameters.tuning import VELOCITY_BLEND
from edge_tracker.reference.target import Place, Struct, moved, place_of

SHORTEST_GAP_S, LONGEST_GAP_S = 1e-6, 60
FASTEST = 2**20  # It is in pixels a second.
SHORT_STEP_S, SHORT_STEP_GROWTH, SHORT_STEP_MOVES_A_SECOND = 0.0039995, 1 / 8, 4


def tick_s(target: Struct, time_ns: int, frame_rate: float) -> float:
    """The time since the last frame. A frame whose time does not advance comes one period after it."""
    elapsed_s = (time_ns - int(target.time_ns)) / 1e9
    target.time_ns = time_ns
    elapsed_s = elapsed_s if elapsed_s > 0 else 1 / frame_rate
    return min(max(elapsed_s * clock_speed(frame_rate), SHORTEST_GAP_S), LONGEST_GAP_S)


def predicted(target: Struct, elapsed_s: float, momentum: float, frame: Frame) -> Place:
    """The place after a share of the expected move, which is at most twice the box's size."""
    most = 2 * target.sides.max()
    return moved(place_of(target), np.clip(momentum * target.velocity * elapsed_s, -most, most), frame)


def move_to(target: Struct, place: Place, elapsed_s: float) -> None:
    """A short step raises the speed only a little, since it may lie within a bunch of frames."""
    move, known = place.centre - target.centre, np.abs(target.velocity)
    growth = SHORT_STEP_GROWTH * known + SHORT_STEP_MOVES_A_SECOND * np.abs(move)
    most = np.minimum(known + 2 * growth, FASTEST) if elapsed_s < SHORT_STEP_S else FASTEST
    speed = np.clip(move / elapsed_s, -most, most)
    target.velocity += VELOCITY_BLEND * (speed - target.velocity)
    target.centre, target.sides = place


def rest_at(target: Struct, place: Place) -> None:
    target.centre, target.sides = place
    target.velocity = 0
