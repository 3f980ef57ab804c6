"""Carry out commands between frames, in their order, with the disk work on another thread."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from edge_tracker.commands import Delete, Forget, Learn, Load, Save, SaveRecording, Select, Status
from edge_tracker.errors import CommandError, EdgeTrackerError, StorageError
from edge_tracker.frame import Frame
from edge_tracker.links.background import in_background
from edge_tracker.links.link import PATIENCE_S
from edge_tracker.links.recorder import RecorderLink
from edge_tracker.runtime.inbox import Inbox, Request
from edge_tracker.runtime.targets import Targets
from edge_tracker.storage.change import Change
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.storage.saved_targets import TargetLibrary
from edge_tracker.track import Box

MOST_COMMANDS_A_FRAME = 8
LIVE_DISK_WAIT_S = 0.001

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
        recorder: RecorderLink | None,
        describe_run: Callable[[], dict[str, Any]],
        live: bool,
    ) -> None:
        self.inbox = Inbox()
        self._targets = targets
        self._library = library
        self._recorder = recorder
        self._describe_run = describe_run
        self._disk_wait_s = LIVE_DISK_WAIT_S if live else PATIENCE_S
        self._disk_work: _DiskWork | None = None
        self._changes: list[Change] = []

    def serve(self, frame: Frame | None) -> None:
        """Commands wait behind one that needs the disk, while frames go on."""
        for _ in range(MOST_COMMANDS_A_FRAME):
            if self._disk_work is None:
                if not self.inbox.waiting:
                    return
                request = self.inbox.waiting.popleft()
                try:
                    self._carry_out(request, frame)
                except EdgeTrackerError as error:
                    request.refuse(error)
                except Exception as error:  # no command from outside may end a run
                    logger.exception("the command %s failed", request.command.word)
                    request.refuse(f"internal error: {error}")
            if self._disk_work and not self._finish_disk_work(self._disk_work):
                return

    def apply(self, change: Change, frame: Frame | None) -> Box | None:
        box = self._targets.apply(change, frame)
        self._changes.append(change)
        if box:
            verdict = self._targets.trackers[change.new_id].verdict
            logger.info("target %d at %s is %s", change.new_id, ",".join(f"{side:g}" for side in box), verdict)
        return box

    def changes_before(self, frame: Frame | None) -> list[Change]:
        """Serve what waits, and give all the changes since the last step."""
        if self.inbox.waiting or self._disk_work:
            self.serve(frame)
        changes, self._changes = self._changes, []
        return changes

    def close(self) -> None:
        if self._disk_work:
            self._disk_work.request.refuse("the run has ended")
        self.inbox.close()

    def _carry_out(self, request: Request, frame: Frame | None) -> None:
        match command := request.command:
            case Select() | Learn():
                self._choose(request, command, frame)
            case Forget():
                self.apply(Change(command), frame)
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
            case SaveRecording():
                if self._recorder is None:
                    raise CommandError("the recorder is off: start with --record DIR")
                self._recorder.request().add_done_callback(lambda saved: _report_recording(request, saved))

    def _choose(self, request: Request, command: Select | Learn, frame: Frame | None) -> None:
        seen_in = request.seen_in
        if seen_in and frame and seen_in.index == frame.index:
            seen_in = None
        target_id = self._targets.next_id
        box = self.apply(Change(command, target_id, seen_in), frame)
        request.accept(id=target_id, box=box and tuple(box), verdict=str(self._targets.trackers[target_id].verdict))

    def _save(self, request: Request, command: Save) -> None:
        target_id = self._targets.find(command.id)
        target = FrozenTarget.of(self._targets.trackers[target_id])
        save = partial(self._library.save, command.name, target, command.replace)
        self._use_disk(request, save, lambda _: request.accept(id=target_id))

    def _load(self, request: Request, command: Load) -> None:
        def adopt(target: FrozenTarget) -> None:
            target_id = self._targets.next_id
            try:
                self.apply(Change(command, target_id, loaded=target), None)
            except StorageError as error:
                raise CommandError(f"cannot load {command.name!r}: {error}") from None
            logger.info("target %d is the saved %r", target_id, command.name)
            request.accept(id=target_id, verdict=str(self._targets.trackers[target_id].verdict))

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


def _report_recording(request: Request, saved: Future[Path]) -> None:
    if error := saved.exception():
        request.refuse(error)
    else:
        request.accept(details={"path": str(saved.result())})
