"""The annotated video, drawn and encoded by a thread of its own."""

import logging
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import av
import cv2
import numpy as np

from edge_tracker.config.video import VideoSettings
from edge_tracker.errors import LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Service, Step
from edge_tracker.links.video_drawing import annotated
from edge_tracker.links.writer import WriterLink
from edge_tracker.storage.files import create_unused
from edge_tracker.track import Record
from edge_tracker.video_writer import VideoWriter

WAITING_BYTES = 8 << 20
RESERVED_BYTES = 16 << 20
"""This much is left free on the disk, so that the video can still be given its index and the log its records."""

logger = logging.getLogger(__name__)

Picture = tuple[Frame, Sequence[Record]]


class VideoLink(WriterLink[Picture]):
    name = "video"
    item_name = "frames"
    retries = False

    def __init__(self, settings: VideoSettings) -> None:
        super().__init__()
        self._path = Path(str(settings.path)).expanduser()
        self._writer: VideoWriter | None = None

    def start(self, service: Service) -> None:
        wanted = self._path
        try:
            self._path, descriptor = create_unused(wanted)
        except OSError as error:
            raise LinkError(f"cannot write the video {wanted}: {error.strerror}") from None
        os.close(descriptor)
        if self._path != wanted:
            logger.info("the name %s is taken, so the video is %s", wanted, self._path)
        super().start(service)

    def publish(self, step: Step) -> None:
        if step.frame is None:
            return
        if self._problem and not self._live:
            raise LinkError(self._problem)
        self._backlog.limit = max(2, WAITING_BYTES // step.frame.planes.pixels.size)
        if self._has_room(1):
            self._put([(step.frame.copy(), step.records)])

    def _time_to_stop(self, deadline: float) -> float:
        # A video is of little use without its ending, so the frames that still wait get only half of the time.
        return (time.monotonic() + deadline) / 2

    def _loss(self) -> str | None:
        if self._thread.is_alive():
            return f"the video {self._path} could not be finished in time"
        if self._live:
            return None
        missing = self._backlog.dropped + len(self._backlog)
        return self._problem or (f"the video {self._path} lacks {missing} frames" if missing else None)

    def _finish(self) -> None:
        if self._writer is None:
            self._path.unlink(missing_ok=True)
            return
        try:
            self._writer.close()
        except (OSError, av.FFmpegError) as error:
            self._problem = f"cannot finish the video {self._path}: {error}"

    def _write(self, items: Sequence[Picture]) -> int:
        try:
            self._encode(*items[0])
        except (LinkError, OSError, av.FFmpegError) as error:
            raise LinkError(f"cannot write the video {self._path}: {error}") from None
        return 1

    def _encode(self, frame: Frame, records: Sequence[Record]) -> None:
        if shutil.disk_usage(self._path.parent).free < RESERVED_BYTES:
            raise LinkError("the disk is full")
        image = annotated(frame, records)
        # The codecs need even sides.
        even = cv2.copyMakeBorder(image, 0, frame.height % 2, 0, frame.width % 2, cv2.BORDER_REPLICATE)
        if self._writer is None:
            self._writer = VideoWriter(self._path, even.shape[1], even.shape[0], self._service.source.frame_rate)
        self._writer.write(np.asarray(even, np.uint8))
