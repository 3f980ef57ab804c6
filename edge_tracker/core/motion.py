"""Velocity, from the time between captures. All times are on the clock of `parameters/clock.py`."""

from edge_tracker.core.arithmetic import blend, clamp, divide_round, divide_up, shift_round
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Place, Struct, fixed
from edge_tracker.core.target import FASTEST_Q16, moved, place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning
from edge_tracker.parameters.clock import LONGEST_PERIOD_NS, SHORTEST_PERIOD_NS

SECOND_US = 1_000_000
LONGEST_GAP_US = 60 * SECOND_US  # It is below 2**26, so that its product with a velocity fits 64 bits.
VELOCITY_BLEND_Q15 = fixed(tuning.VELOCITY_BLEND, 15)
# A shorter step lies within a bunch of frames, whose speeds are wild, unless the camera is faster than `frame_rate`.
SHORT_STEP_US = 4000
SHORT_STEP_GROWTH_BITS = 3
SHORT_STEP_MOVES_A_SECOND = 4


@kernel
def tick_us(target: Struct, time_ns: int, period_ns: int) -> int:
    """The time since the last frame. A frame whose time does not advance comes one period after it."""
    elapsed_ns = time_ns - target.time_ns if time_ns > target.time_ns else period_ns
    target.time_ns = time_ns
    faster, slower = divide_up(SHORTEST_PERIOD_NS, period_ns), divide_up(period_ns, LONGEST_PERIOD_NS)
    return clamp(divide_round(min(elapsed_ns // slower, LONGEST_GAP_US * 1000) * faster, 1000), 1, LONGEST_GAP_US)


@kernel
def travelled_q16(velocity_q16: int, elapsed_us: int) -> int:
    return divide_round(velocity_q16 * elapsed_us, SECOND_US)


@kernel
def predicted(target: Struct, elapsed_us: int, momentum_q15: int, planes: Planes) -> Place:
    """The place after a share of the expected move, which is at most twice the box's size."""
    place = place_of(target)
    right_q16 = shift_round(travelled_q16(target.velocity_q16[0], elapsed_us) * momentum_q15, 15)
    down_q16 = shift_round(travelled_q16(target.velocity_q16[1], elapsed_us) * momentum_q15, 15)
    most_q16 = 2 * max(place[2], place[3])
    return moved(place, clamp(right_q16, -most_q16, most_q16), clamp(down_q16, -most_q16, most_q16), planes)


@kernel
def move_to(target: Struct, place: Place, elapsed_us: int) -> None:
    """Take the place, and blend the move into the velocity. A short step raises the speed only a little."""
    for axis in range(2):
        move_q16 = place[axis] - target.centre_q16[axis]
        most_q16 = FASTEST_Q16
        if elapsed_us < SHORT_STEP_US:
            known_q16 = abs(target.velocity_q16[axis])
            growth_q16 = (known_q16 >> SHORT_STEP_GROWTH_BITS) + SHORT_STEP_MOVES_A_SECOND * abs(move_q16)
            most_q16 = min(known_q16 + 2 * growth_q16, FASTEST_Q16)
        speed_q16 = clamp(divide_round(move_q16 * SECOND_US, elapsed_us), -most_q16, most_q16)
        target.velocity_q16[axis] = blend(target.velocity_q16[axis], speed_q16, VELOCITY_BLEND_Q15)
        target.centre_q16[axis], target.sides_q16[axis] = place[axis], place[2 + axis]


@kernel
def rest_at(target: Struct, place: Place) -> None:
    """Take the place, with no velocity: a jump to a target found again is no motion."""
    for axis in range(2):
        target.centre_q16[axis], target.sides_q16[axis], target.velocity_q16[axis] = place[axis], place[2 + axis], 0
