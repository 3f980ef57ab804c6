"""The annotated video, drawn and encoded by a thread of its own."""

import logging
import os
import queue
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np

from edge_tracker.config.video import VideoSettings
from edge_tracker.errors import LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.link import PATIENCE_S, Health, Link, Service, Step
from edge_tracker.links.video_drawing import annotated
from edge_tracker.storage.files import create_unused
from edge_tracker.track import Record
from edge_tracker.video_writer import VideoWriter

WAITING_BYTES = 8 << 20
RESERVED_BYTES = 16 << 20
"""Left free on the disk, so that the video can still be given its index and the log its records."""

logger = logging.getLogger(__name__)


class VideoLink(Link):
    name = "video"

    def __init__(self, settings: VideoSettings) -> None:
        self._path = Path(str(settings.path)).expanduser()
        self._waiting: queue.Queue[tuple[Frame, Sequence[Record]] | None] = queue.Queue()
        self._room: threading.Semaphore | None = None
        self._writer: VideoWriter | None = None
        self._dropped = 0
        self._unwritten = 0
        self._problem: str | None = None
        self._thread = threading.Thread(target=self._write_frames, name="video", daemon=True)

    def start(self, service: Service) -> None:
        self._source = service.source
        wanted = self._path
        try:
            self._path, descriptor = create_unused(wanted)
        except OSError as error:
            raise LinkError(f"cannot write the video {wanted}: {error.strerror}") from None
        os.close(descriptor)
        if self._path != wanted:
            logger.info("the name %s is taken, so the video is %s", wanted, self._path)
        self._thread.start()

    def publish(self, step: Step) -> None:
        if step.frame is None:
            return
        if self._room is None:
            self._room = threading.Semaphore(max(2, WAITING_BYTES // step.frame.planes.pixels.size))
        if self._problem and not self._source.live:
            raise LinkError(self._problem)
        if self._room.acquire(timeout=0 if self._source.live else PATIENCE_S):
            self._waiting.put((step.frame.copy(), step.records))
        elif self._source.live:
            self._dropped += 1
        else:
            raise LinkError(f"the video {self._path} took no frame for {PATIENCE_S:g} s")

    def health(self) -> Health:
        return Health(self._problem is None, self._dropped + self._unwritten, self._problem)

    def close(self, deadline: float) -> None:
        self._waiting.put(None)
        self._thread.join(max(0.0, deadline - time.monotonic()) / 2)
        # A video is of no use without its ending, so the frames that are still waiting give way to it.
        with suppress(queue.Empty):
            while self._waiting.get_nowait():
                self._dropped += 1
        self._waiting.put(None)
        self._thread.join(max(0.0, deadline - time.monotonic()))
        if self._thread.is_alive():
            raise LinkError(f"the video {self._path} could not be finished in time")
        if not self._source.live and not self.health() == Health():
            raise LinkError(self._problem or f"the video {self._path} lacks {self.health().dropped} frames")

    def _write_frames(self) -> None:
        for frame, records in iter(self._waiting.get, None):
            try:
                self._write(frame, records)
                self._problem = None
            except (LinkError, OSError, av.FFmpegError) as error:
                self._unwritten += 1
                if self._problem is None:
                    self._problem = f"cannot write the video {self._path}: {error}"
                    if self._source.live:
                        logger.error("%s; it will be tried again", self._problem)
                if not self._source.live:
                    break
            finally:
                assert self._room
                self._room.release()
        if self._writer:
            try:
                self._writer.close()
            except (OSError, av.FFmpegError) as error:
                self._problem = f"cannot finish the video {self._path}: {error}"
        else:
            self._path.unlink(missing_ok=True)

    def _write(self, frame: Frame, records: Sequence[Record]) -> None:
        if shutil.disk_usage(self._path.parent).free < RESERVED_BYTES:
            raise LinkError("the disk is full")
        image = annotated(frame, records)
        # The codecs need even sides.
        even = cv2.copyMakeBorder(image, 0, frame.height % 2, 0, frame.width % 2, cv2.BORDER_REPLICATE)
        if self._writer is None:
            self._writer = VideoWriter(self._path, even.shape[1], even.shape[0], self._source.frame_rate)
        self._writer.write(np.asarray(even, np.uint8))
