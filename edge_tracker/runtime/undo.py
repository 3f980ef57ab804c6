"""Take back a choice of targets."""

from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import Checkpoint, Handlers, Request, Undo
from edge_tracker.errors import CommandError
from edge_tracker.storage.change import Remove, Restore
from edge_tracker.storage.frozen_target import FrozenTarget, freeze_all

MOST_CHECKPOINTS = 8


class Checkpoints:
    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._kept: dict[str, dict[int, FrozenTarget]] = {}

    def handlers(self) -> Handlers:
        return {Checkpoint: self._keep, Undo: self._undo}

    def _keep(self, request: Request) -> None:
        assert isinstance(request.command, Checkpoint)
        self._kept[request.command.key] = freeze_all(self._targets.trackers)
        if len(self._kept) > MOST_CHECKPOINTS:
            del self._kept[next(iter(self._kept))]
        request.accept()

    def _undo(self, request: Request) -> None:
        """The targets that the choice did not touch go on undisturbed."""
        command, targets = request.command, self._targets
        assert isinstance(command, Undo)
        if (before := self._kept.pop(command.key, None)) is None:
            raise CommandError("that can no longer be undone")
        if command.id in targets.trackers:
            targets.apply(Remove(command.id), None)
        for target_id, target in before.items():
            if target_id not in targets.trackers:
                targets.apply(Restore(target_id, target), None)
        request.accept()
