"""Whether a file plays or is paused. The web page changes it, and the loop obeys it."""

from dataclasses import dataclass

from edge_tracker.commands import Play


@dataclass(slots=True)
class Playback:
    """Only the loop's thread changes this."""

    paused: bool = False
    steps: int = 0
    """The frames that may still pass while it is paused."""
    started: bool = False
    """The file need not wait on its first frame for a target."""

    def carry_out(self, command: Play) -> None:
        self.steps = self.steps + 1 if self.paused and command.action == "step" else 0
        self.paused, self.started = command.action != "play", True

    @property
    def holds(self) -> bool:
        return self.paused and not self.steps

    def count_frame(self) -> None:
        self.steps = max(0, self.steps - 1)
