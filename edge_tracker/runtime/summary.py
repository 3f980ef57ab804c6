"""What a run did, for its closing message."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge_tracker.links.link import Statistics
from edge_tracker.track import State


@dataclass(frozen=True, slots=True)
class Summary:
    statistics: Statistics
    states: Mapping[State, int]
    """The number of records in each state."""
    seconds: float
    stopped: bool
    """A signal stopped the run before the source ended."""
    reader_left: bool

    def __str__(self) -> str:
        frames = self.statistics.frames
        rate = frames / self.seconds if self.seconds else 0.0
        parts = [f"{'stopped after ' if self.stopped else ''}{frames} frames in {self.seconds:.1f} s ({rate:.0f} fps)"]
        if records := sum(self.states.values()):
            parts.append(", ".join(f"{one} {self.states[one] / records:.1%}" for one in State if self.states.get(one)))
        if self.statistics.frames_dropped:
            parts.append(f"{self.statistics.frames_dropped} frames dropped")
        parts += [f"{name} dropped {link.dropped}" for name, link in self.statistics.links.items() if link.dropped]
        return "; ".join(parts)
