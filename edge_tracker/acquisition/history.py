"""The last few frames, through which a box from an earlier frame catches up with the present."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.targets import Targets
from edge_tracker.errors import CommandError
from edge_tracker.frame import Frame
from edge_tracker.storage.change import Change
from edge_tracker.track import Track

MOST_BYTES = 48_000_000
LEASE_S = 10.0
WHOLE_FRAMES = 10  # Thinning spares this many of the newest frames for as long as it can.
LATEST_BOX_S = 2.0


class Past(NamedTuple):
    frame: Frame
    tracks: Mapping[int, Track]


class History(Acquirer):
    """It holds nothing, and copies nothing, unless `keep` was called lately."""

    def __init__(self) -> None:
        self.past: list[Past] = []
        self._leases: dict[float, float] = {}
        """For each length of history that was asked for, when the request runs out."""

    def keep(self, seconds: float, lease_s: float = LEASE_S) -> None:
        """Any thread may call it."""
        self._leases[seconds] = time.monotonic() + lease_s

    def changes(self, frame: Frame | None, targets: Targets) -> Sequence[Change]:
        return ()

    def observe(self, frame: Frame | None, tracks: Mapping[int, Track], targets: Targets) -> None:
        if not self._leases:
            return
        now, past = time.monotonic(), self.past
        seconds = max((seconds for seconds, end in self._leases.copy().items() if end > now), default=0)
        if frame is None or not seconds or (past and past[-1].frame.planes[1:3] != frame.planes[1:3]):
            past.clear()
            return
        past.append(Past(frame.copy(), tracks))
        while frame.time_ns - past[0].frame.time_ns > seconds * 1e9:
            del past[0]
        while past and len(past) * frame.planes.pixels.size > MOST_BYTES:
            # Dropping the frame that leaves the shortest gap keeps the whole span, at a lower frame rate.
            places = range(1, len(past) - WHOLE_FRAMES)
            del past[min(places, key=lambda at: past[at + 1].frame.index - past[at - 1].frame.index, default=0)]

    def find(self, index: int, present: Frame) -> Past:
        """The earlier frame that a command names. Frames are kept from now on, for the next such command."""
        was_keeping = bool(self.past)
        self.keep(LATEST_BOX_S)
        if index > present.index:
            raise CommandError(f"frame {index} has not come yet: the present frame is {present.index}")
        for past in self.past:
            if past.frame.index == index:
                return past
        if was_keeping:
            raise CommandError(f"frame {index} is not kept: the oldest is {self.past[0].frame.index}")
        raise CommandError(
            f"frame {index} was not kept, but frames are kept from {present.index} on: send the next box"
        )

    def after(self, frame: Frame) -> list[Frame]:
        return [past.frame for past in self.past if past.frame.index > frame.index]
