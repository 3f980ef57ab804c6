"""The recorder: keeps the last seconds, and saves them on a loss, on a command and at exit."""

import logging
import os
import platform
import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from edge_tracker import __version__
from edge_tracker.commands import Handlers, Request, SaveRecording
from edge_tracker.config.record import RecordSettings
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import CommandError, LinkError
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service, Step
from edge_tracker.links.recorder_ring import Ring, Segment, total_bytes
from edge_tracker.storage.background import in_background
from edge_tracker.storage.files import replaced_atomically
from edge_tracker.storage.frozen_target import state_checksum
from edge_tracker.storage.recording import Heading, RecordedStep, write_recording
from edge_tracker.storage.recording_folder import REQUESTED, QuotaFull, make_room, next_path
from edge_tracker.track import Record

if TYPE_CHECKING:
    from edge_tracker.tracker import Tracker

logger = logging.getLogger(__name__)


class RecorderLink(Link):
    name = "recorder"

    def __init__(self, settings: RecordSettings) -> None:
        self._settings = settings
        self._folder = Path(str(settings.folder)).expanduser()
        self._first_time_ns: int | None = None
        self._saving: Future[Path] | None = None
        self._being_saved: deque[Segment] = deque()
        self._requested: list[Request] = []
        self._unsaved_loss: int | None = None
        """The number of the segment that holds a loss which has not been saved yet."""
        self._saved_before = 0
        """The number of the segment that follows the last recording of a loss."""
        self._trackers: Mapping[int, Tracker] = {}
        self._dropped = 0
        self._problem: str | None = None

    def start(self, service: Service) -> None:
        self._service, self._source = service, service.source
        self._ring = Ring(self._settings.seconds, int(self._settings.memory_mb * 1e6), service.stages)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LinkError(f"cannot make the folder {self._folder} for recordings: {error.strerror}") from None
        if not os.access(self._folder, os.W_OK):
            raise LinkError(f"cannot write recordings to {self._folder}: Permission denied")

    def handlers(self) -> Handlers:
        return {SaveRecording: self._save_after_next_step}

    def _save_after_next_step(self, request: Request) -> None:
        if self._first_time_ns is None:
            raise CommandError("there is no frame to record yet")
        self._requested.append(request)

    def publish(self, step: Step) -> None:
        frame, self._trackers = step.frame, step.trackers
        if frame and 2 * frame.planes.pixels.size > self._settings.memory_mb * 1e6:
            self._ring.restart(step.trackers)
            raise LinkError(f"record.memory_mb is too small for frames of {frame.width}x{frame.height}")
        if frame and self._first_time_ns is None:
            self._first_time_ns = frame.time_ns if self._source.first_time_ns is None else self._source.first_time_ns
        if self._unsaved_loss is None and any(event.event == "lost" for event in step.events):
            self._unsaved_loss = self._ring.segments[-1].number
        recorded = RecordedStep(
            frame and frame.copy(), step.after_gap, step.changes, step.records, edits=step.edits, shift=step.shift
        )
        self._ring.add(recorded, step.trackers, self._being_saved.copy())
        if (self._requested or self._unsaved_loss is not None) and (self._saving is None or self._saving.done()):
            self._save_what_is_due(step)

    def health(self) -> Health:
        return Health(self._problem is None, self._dropped, self._problem)

    def close(self, deadline: float) -> None:
        if self._saving and not wait([self._saving], max(0.0, deadline - time.monotonic())).done:
            raise LinkError(f"a recording could not be saved to {self._folder} in time")
        if self._service.source_ended:  # After a signal, the trackers may be a step ahead of the ring.
            self._ring.cut(self._trackers)
        if saving := self._save(REQUESTED if self._requested else "exit", sync=False):
            self._finish(saving, deadline - time.monotonic())

    def _save_what_is_due(self, step: Step) -> None:
        oldest = self._ring.segments[0].number
        # A loss that soon follows another waits for the ring to move on, so that few frames are written twice.
        if not self._requested and oldest + 1 < self._saved_before:
            return
        self._ring.cut(step.trackers)
        if self._unsaved_loss is not None:
            self._dropped += self._unsaved_loss < oldest
            self._saved_before = self._ring.segments[-1].number
        self._unsaved_loss = None
        saving = self._save(REQUESTED if self._requested else "lost", sync=self._source.live)
        if saving and not self._source.live:
            self._finish(saving, PATIENCE_S)

    def _save(self, reason: str, sync: bool) -> Future[Path] | None:
        from edge_tracker.engines.storing import fingerprint

        segments = deque(segment for segment in self._ring.segments if segment.steps)
        frames = sum(step.frame is not None for segment in segments for step in segment.steps)
        requested, self._requested = self._requested, []
        if not frames:
            for request in requested:
                request.refuse("the recorder holds no frame")
            return None
        heading = Heading(
            made_by=f"edge-tracker {__version__} on {platform.machine()}",
            reason=reason,
            source=hide_passwords(self._source.name).encode(errors="replace").decode(),
            frame_rate=self._source.frame_rate,
            field_of_view_deg=self._source.field_of_view_deg,
            first_time_ns=self._first_time_ns or 0,
            settings=self._service.tracker_settings,
            targets=segments[0].targets,
            stages=segments[0].stages,
            fields=Record._fields,
            steps=sum(len(segment.steps) for segment in segments),
            frames=frames,
            fingerprint=fingerprint(self._service.tracker_settings.method),
        )
        self._being_saved = segments
        self._saving = in_background(lambda: self._write(heading, sync))
        for request in requested:
            self._saving.add_done_callback(partial(_answer, request))
        return self._saving

    def _write(self, heading: Heading, sync: bool) -> Path:
        try:
            path = next_path(self._folder, heading.reason)
            make_room(self._folder, total_bytes(self._being_saved), int(self._settings.quota_mb * 1e6))
            with replaced_atomically(path, sync) as file:
                write_recording(file, replace(heading, file_name=path.name), self._release_steps())
        except QuotaFull as error:
            if self._problem is None:
                logger.warning("%s", error)
            self._problem = str(error)
            self._dropped += 1
            raise
        except OSError as error:
            problem = f"cannot save a recording in {self._folder}: {error.strerror}"
            if self._problem is None and self._source.live:
                logger.error("%s", problem)
            self._problem = problem
            self._dropped += 1
            raise LinkError(problem) from None
        finally:
            self._being_saved.clear()
        self._problem = None
        logger.info("saved %d frames in %s", heading.frames, path)
        return path

    def _release_steps(self) -> Iterator[RecordedStep]:
        while self._being_saved:
            segment = self._being_saved[0]
            yield from segment.steps[:-1]
            after = segment.targets_after
            yield segment.steps[-1]._replace(state_checksum=None if after is None else state_checksum(after))
            self._being_saved.popleft()

    def _finish(self, saving: Future[Path], timeout_s: float) -> None:
        try:
            with suppress(QuotaFull):  # It has been reported, and is no reason to fail the run.
                saving.result(max(0.0, timeout_s))
        except TimeoutError:
            raise LinkError(f"a recording could not be saved to {self._folder} in time") from None


def _answer(request: Request, saved: Future[Path]) -> None:
    if error := saved.exception():
        request.refuse(error)
    else:
        request.accept(details={"path": str(saved.result())})
