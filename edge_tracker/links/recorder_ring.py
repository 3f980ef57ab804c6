"""The recorder's memory: the last steps, in segments that each begin with the state of the trackers and stages."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from edge_tracker.stages.stage import Stages
from edge_tracker.storage.change import Restore
from edge_tracker.storage.frozen_target import FrozenTarget, freeze_all
from edge_tracker.storage.recording import RecordedStep

if TYPE_CHECKING:
    from edge_tracker.tracker import Tracker

SEGMENTS = 8
RECORD_BYTES = 700
"""The approximate size of a record with its share of the step, in memory or as JSON."""


@dataclass(eq=False)
class Segment:
    """A replay can start at any segment, so the ring forgets whole ones."""

    number: int
    targets: dict[int, FrozenTarget]
    stages: dict[str, Any]
    start_s: float
    size_bytes: int = 0
    steps: list[RecordedStep] = field(default_factory=list)
    targets_after: dict[int, FrozenTarget] | None = None


class Ring:
    def __init__(self, seconds: float, memory_bytes: int, stages: Stages) -> None:
        self._stages = stages
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        self._newest_frame_s = 0.0
        self.segments = deque([Segment(0, {}, stages.snapshot(), 0.0)])

    def add(self, step: RecordedStep, trackers: Mapping[int, "Tracker"], being_saved: Iterable[Segment]) -> None:
        """`trackers` are in their state after the step. Segments that are being saved count against the memory."""
        segment, size = self.segments[-1], _size_bytes(step)
        segment.steps.append(step)
        segment.size_bytes += size
        if step.frame:
            # Time without a signal does not count: the frames before a camera failed are the ones worth keeping.
            self._newest_frame_s = step.records[0].time
        reserve = max(self._memory_bytes // SEGMENTS, size)
        if segment.size_bytes + size > reserve or self._newest_frame_s - segment.start_s >= self._seconds / SEGMENTS:
            self.cut(trackers)
            self._forget_oldest(reserve, set(being_saved))

    def cut(self, trackers: Mapping[int, "Tracker"]) -> None:
        """Begin a new segment. The earlier ones no longer change, so another thread may read them."""
        if self.segments[-1].steps:
            following = self._next_segment(trackers)
            self.segments[-1].targets_after = following.targets
            self.segments.append(following)

    def restart(self, trackers: Mapping[int, "Tracker"]) -> None:
        """Empty the ring after a step that could not be kept, because a recording must have no missing step."""
        self.segments = deque([self._next_segment(trackers)])

    def _next_segment(self, trackers: Mapping[int, "Tracker"]) -> Segment:
        targets = freeze_all(trackers)
        size = sum(target.size_bytes for target in targets.values()) * 4 // 3  # They are stored as base64.
        stages = self._stages.snapshot()
        size += len(msgspec.json.encode(stages))
        return Segment(self.segments[-1].number + 1, targets, stages, self._newest_frame_s, size)

    def _forget_oldest(self, reserve: int, being_saved: set[Segment]) -> None:
        """Leave room for the new segment, and for one more that fills while a recording is on its way to the disk."""
        while len(self.segments) > 1 and (
            self._newest_frame_s - self.segments[1].start_s >= self._seconds
            or total_bytes(self.segments) > self._memory_bytes - (2 if len(self.segments) > 2 else 1) * reserve
            or total_bytes(being_saved.union(self.segments)) > self._memory_bytes - reserve
        ):
            self.segments.popleft()


def total_bytes(segments: Iterable[Segment]) -> int:
    return sum(segment.size_bytes for segment in segments)


def _size_bytes(step: RecordedStep) -> int:
    size = RECORD_BYTES * (len(step.records) + len(step.changes)) + (step.frame.planes.pixels.size if step.frame else 0)
    for change in step.changes:
        size += change.seen_in.planes.pixels.size if change.seen_in else 0
        size += change.target.size_bytes * 4 // 3 if isinstance(change, Restore) else 0
    return size
