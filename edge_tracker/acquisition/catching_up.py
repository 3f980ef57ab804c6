"""Carry a box from the frame that it was seen in to the present one."""

from collections.abc import Sequence
from typing import NamedTuple

from edge_tracker.acquisition.targets import Targets
from edge_tracker.frame import Frame
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.track import Box, State
from edge_tracker.tracker import Tracker

LONGEST_STEP_S = 0.5  # After a longer gap between two frames, the target is searched for.
SEARCH_ROUNDS = 30  # A search covers a part of the frame in each round.


class CaughtUp(NamedTuple):
    target: FrozenTarget
    """As it is just before the present frame. A recording holds this, and so needs none of the frames between."""
    box: Box
    """The box that was learnt, in the frame that it was seen in."""
    is_found: bool


def catch_up(
    box: Sequence[float], seen_in: Frame, between: Sequence[Frame], present: Frame, targets: Targets
) -> CaughtUp:
    """A tracker of its own does the work, so the run's targets are as they were if the box comes to nothing."""
    scout = Tracker.from_settings(targets.settings)
    learnt = scout.init(seen_in, box).box
    if targets.shared_background:
        scout.engine.state["background"] = targets.shared_background.model
        scout.correct(seen_in, box)
    last = seen_in
    for frame in (*between, present):
        if frame.time_ns - last.time_ns > LONGEST_STEP_S * 1e9 or frame.planes[1:3] != last.planes[1:3]:
            scout.resume()
            for _ in range(SEARCH_ROUNDS):
                if scout.update(frame).state is State.TRACKING:
                    break
        if frame is not present:
            scout.update(frame)
        last = frame
    target = FrozenTarget.of(targets.adopted(scout))
    return CaughtUp(target, learnt, scout.update(present).state is not State.LOST)
