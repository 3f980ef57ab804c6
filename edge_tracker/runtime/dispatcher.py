"""Carry out commands between frames, in their order, with the disk work on another thread."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from edge_tracker.acquisition.choosing import choose
from edge_tracker.acquisition.detections import OutsideDetector
from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import (
    Delete,
    Detections,
    Forget,
    Handlers,
    Learn,
    Load,
    Request,
    Save,
    SaveRecording,
    Select,
    Status,
    SteeringCommand,
)
from edge_tracker.errors import CommandError, EdgeTrackerError, StorageError
from edge_tracker.frame import Frame
from edge_tracker.links.link import PATIENCE_S
from edge_tracker.runtime.inbox import Inbox
from edge_tracker.storage.background import in_background
from edge_tracker.storage.change import Remove, Restore
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.storage.saved_targets import TargetLibrary

MOST_COMMANDS_A_FRAME = 8
LIVE_DISK_WAIT_S = 0.001
WHY_UNANSWERED: dict[type, str] = {
    SaveRecording: "the recorder is off: start with --record DIR",
    **dict.fromkeys(get_args(SteeringCommand), "steering is off: start with --steer RIG"),
}
"""This is the error reply to a command when the run lacks the link or acquirer that answers it."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _DiskWork:
    request: Request
    result: Future[Any]
    finish: Callable[[Any], None]
    deadline: float


class Dispatcher:
    def __init__(
        self,
        targets: Targets,
        library: TargetLibrary,
        handlers: Handlers,
        describe_run: Callable[[], dict[str, Any]],
        live: bool,
        detector: OutsideDetector,
    ) -> None:
        self.inbox = Inbox()
        self._targets = targets
        self._detector = detector
        self._library = library
        self._handlers = handlers
        self._describe_run = describe_run
        self._disk_wait_s = LIVE_DISK_WAIT_S if live else PATIENCE_S
        self._disk_work: _DiskWork | None = None

    def serve(self, frame: Frame | None) -> None:
        """Carry out the waiting commands. Those behind one that needs the disk wait for it, while frames go on."""
        for _ in range(MOST_COMMANDS_A_FRAME):
            if self._disk_work is None:
                if not self.inbox.waiting:
                    return
                request = self.inbox.waiting.popleft()
                try:
                    self._carry_out(request, frame)
                except EdgeTrackerError as error:
                    request.refuse(error)
                except Exception as error:  # No command from outside may end a run.
                    logger.exception("the command %s failed", request.command.word)
                    request.refuse(f"internal error: {error}")
            if self._disk_work and not self._finish_disk_work(self._disk_work):
                return

    def close(self) -> None:
        if self._disk_work:
            self._disk_work.request.refuse("the run has ended")
        self.inbox.close()

    def _carry_out(self, request: Request, frame: Frame | None) -> None:
        match command := request.command:
            case Select() | Learn():
                target_id, box = choose(command, frame, request.seen_in, self._targets, self._detector.history)
                request.accept(id=target_id, box=box and tuple(box), verdict=self._verdict(target_id))
            case Detections():
                request.accept(details={"ids": self._detector.carry_out(command, frame, self._targets)})
            case Forget():
                self._targets.apply(Remove(command.id), frame)
                request.accept(id=command.id)
            case Save():
                self._save(request, command)
            case Delete():
                self._use_disk(request, partial(self._library.delete, command.name), lambda _: request.accept())
            case Load():
                self._load(request, command)
            case Status():
                self._use_disk(
                    request,
                    self._library.names,
                    lambda names: request.accept(details={**self._describe_run(), "saved": names}),
                )
            case _ if type(command) in self._handlers:
                self._handlers[type(command)](request)
            case _:
                raise CommandError(WHY_UNANSWERED[type(command)])

    def _verdict(self, target_id: int) -> str:
        return str(self._targets.trackers[target_id].verdict)

    def _save(self, request: Request, command: Save) -> None:
        target_id = self._targets.find(command.id)
        target = FrozenTarget.of(self._targets.trackers[target_id])
        save = partial(self._library.save, command.name, target, command.replace)
        self._use_disk(request, save, lambda _: request.accept(id=target_id))

    def _load(self, request: Request, command: Load) -> None:
        def adopt(target: FrozenTarget) -> None:
            target_id = self._targets.next_id
            try:
                self._targets.apply(Restore(target_id, target, not command.add), None)
            except StorageError as error:
                raise CommandError(f"cannot load {command.name!r}: {error}") from None
            logger.info("target %d is the saved %r", target_id, command.name)
            request.accept(id=target_id, verdict=self._verdict(target_id))

        self._use_disk(request, lambda: self._library.load(command.name), adopt)

    def _use_disk(self, request: Request, work: Callable[[], Any], finish: Callable[[Any], None]) -> None:
        self._disk_work = _DiskWork(request, in_background(work), finish, time.monotonic() + PATIENCE_S)
        wait([self._disk_work.result], self._disk_wait_s)

    def _finish_disk_work(self, work: _DiskWork) -> bool:
        if not work.result.done() and time.monotonic() < work.deadline:
            return False
        self._disk_work = None
        try:
            work.finish(work.result.result(timeout=0))
        except TimeoutError:
            work.request.refuse(f"the disk did not answer within {PATIENCE_S:g} s")
        except (EdgeTrackerError, OSError) as error:
            work.request.refuse(error)
        return True
