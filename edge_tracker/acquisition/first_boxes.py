"""The targets that a run starts with: the boxes of the settings, or the first box of the ground truth."""

from collections.abc import Iterator, Sequence

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.targets import Targets
from edge_tracker.frame import Frame
from edge_tracker.sources.source import Source
from edge_tracker.storage.change import Add, Change
from edge_tracker.track import Box


class FirstBoxes(Acquirer):
    """The boxes are not used if a target was remembered, or if a command changed the targets before their frame."""

    finds_targets = True

    def __init__(self, source: Source, boxes: Sequence[Box]) -> None:
        """With no boxes, the target is the first true box, in whichever frame that is."""
        self._source = source
        self._boxes = boxes

    def changes(self, frame: Frame | None, targets: Targets) -> Iterator[Change]:
        if frame and not targets.revision:
            for box in self._boxes or (self._source.truth or ())[frame.index : frame.index + 1]:
                if box:
                    yield Add(targets.next_id, box)
