"""The frames of a recording, with the numbers and times that they had in the recorded run."""

import logging
from pathlib import Path

from edge_tracker.errors import StorageError
from edge_tracker.frame import Frame
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.storage.recording import RecordedStep, RecordingFile
from edge_tracker.storage.recording_folder import SUFFIX, recordings_in
from edge_tracker.track import Box, Record, State

logger = logging.getLogger(__name__)


def is_recording(path: Path) -> bool:
    """True also for a folder that holds recordings and nothing else."""
    if not path.is_dir():
        return path.suffix.lower() == SUFFIX
    return bool(recordings_in(path)) and all(file.suffix == SUFFIX for file in path.glob("[!.]*"))


class RecordingSource(Source):
    step: RecordedStep
    """What was recorded with the frame that `read` gave last."""

    def __init__(self, path: Path) -> None:
        self._file = RecordingFile(_newest_in(path) if path.is_dir() else path)
        self._steps = self._file.steps()
        self.recording = self._file.heading
        self.name = str(self._file.path)
        self.frame_rate = self.recording.frame_rate
        self.frame_count = self.recording.frames
        self.field_of_view_deg = self.recording.field_of_view_deg

    def read(self, timeout_s: float) -> Frame:
        while (frame := self.read_step().frame) is None:
            pass
        return frame

    def read_step(self) -> RecordedStep:
        """Unlike `read`, this also gives the steps that had no signal."""
        try:
            self.step = next(self._steps)
        except StopIteration:
            raise EndOfSource from None
        return self.step

    def first_box(self) -> tuple[int, Box] | None:
        """The first frame number at which a target was being tracked, and its box there."""
        for step in self._file.steps():
            for record in step.records:
                if box := tracked_box(record):
                    return record.frame, box
        return None

    def close(self) -> None:
        self._file.close()


def tracked_box(record: Record) -> Box | None:
    sides = [side for side in (record.x, record.y, record.w, record.h) if side is not None]
    return Box(*sides) if record.state is State.TRACKING and len(sides) == 4 else None


def _newest_in(folder: Path) -> Path:
    recordings = recordings_in(folder)
    if not recordings:
        raise StorageError(f"the folder {folder} holds no recording")
    if len(recordings) > 1:
        logger.info("taking the newest of %d recordings: %s", len(recordings), recordings[-1])
    return recordings[-1]
