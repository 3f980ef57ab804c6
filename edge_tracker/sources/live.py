"""A camera or stream as a source: the newest frame, and a new start after every fault."""

import contextlib
import logging
import threading
import time

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.camera import Camera, CameraFault, Capture
from edge_tracker.sources.source import Source
from edge_tracker.sources.timeline import Place, Timeline

log = logging.getLogger(__name__)

SILENCE_S = 2.0
SILENT_PERIODS = 3
FIRST_RETRY_S = 0.25
SLOWEST_RETRY_S = 4.0
HUNG_S = 60.0
CLOSING_S = 0.7


class LiveSource(Source):
    """A driver can block for ever, so only a thread of its own calls it, and nobody waits long for that thread."""

    live = True
    endless = True

    def __init__(self, camera: Camera, frame_rate: float) -> None:
        self.name, self.frame_rate = camera.name, frame_rate
        self._camera = camera
        self._timeline = Timeline(frame_rate)
        self._changed = threading.Condition()
        self._newest: tuple[Capture, Place] | None = None
        self._lent: Capture | None = None
        self._first_number: int | None = None
        self._failure: SourceError | None = None
        self._closing = threading.Event()
        self._heard_from_thread = time.monotonic()
        self._retry_s = FIRST_RETRY_S
        self._thread = threading.Thread(target=self._keep_capturing, name="camera", daemon=True)
        self._thread.start()

    def read(self, timeout_s: float) -> Frame | None:
        with self._changed:
            self._take_back()
            self._changed.wait_for(lambda: self._newest or self._failure, timeout_s)
            if self._newest is None:
                self._raise_if_beyond_repair()
                return None
            (self._lent, place), self._newest = self._newest, None
            self.clock_offset_ns, self.field_of_view_deg = place.clock_offset_ns, self._camera.field_of_view_deg
            self.frame_rate = 1e9 / self._timeline.period_ns
            if self._first_number is None:
                self._first_number = place.number
            return Frame(self._lent.planes, place.number - self._first_number, place.time_ns)

    def close(self) -> None:
        self._closing.set()
        with self._changed:
            self._take_back()
        self._thread.join(CLOSING_S)

    def _take_back(self) -> None:
        if self._lent is not None:
            _release(self._lent)
            self._lent = None
            self._heard_from_thread = time.monotonic()
            self._changed.notify_all()

    def _raise_if_beyond_repair(self) -> None:
        if self._failure is not None:
            raise self._failure
        if time.monotonic() - self._heard_from_thread > HUNG_S:
            raise SourceError(f"{self.name}: the driver has not answered for {HUNG_S:g} s, and only a restart frees it")

    def _keep_capturing(self) -> None:
        while not self._closing.is_set() and self._failure is None:
            try:
                self._camera.open()
                self._capture_until_fault()
            except SourceError as error:
                self._failure = error
            except Exception as error:  # Drivers raise many kinds, and the cure is the same.
                self._report(error)
            self._shut_camera()
            self._closing.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, SLOWEST_RETRY_S)

    def _capture_until_fault(self) -> None:
        last_frame, periods = time.monotonic(), self._camera.starting_periods
        while not self._closing.is_set():
            capture = self._camera.capture()
            self._heard_from_thread = time.monotonic()
            if capture is not None:
                last_frame, periods = self._heard_from_thread, SILENT_PERIODS
                self._offer(capture)
            elif self._heard_from_thread - last_frame > SILENCE_S + periods * self._timeline.period_ns / 1e9:
                raise CameraFault("no frames are coming: check the cable and the power supply")

    def _offer(self, capture: Capture) -> None:
        place = self._timeline.place(capture.arrival_ns or time.monotonic_ns(), capture.stamp_ns, capture.period_ns)
        if capture.due_ns is not None:
            place = place._replace(clock_offset_ns=capture.due_ns - place.time_ns)
        if self.problem is not None:
            log.info("%s gives frames again", self.name)
        self.problem, self._retry_s = None, FIRST_RETRY_S
        with self._changed:
            self._drop_newest()
            self._newest = capture, place
            self._changed.notify_all()

    def _report(self, error: Exception) -> None:
        problem = hide_passwords(f"{self.name}: {str(error).strip() or type(error).__name__}")
        if problem != self.problem and not self._closing.is_set():
            log.warning("%s; trying again", problem)
        self.problem = problem

    def _shut_camera(self) -> None:
        with self._changed:
            self._drop_newest()
            self._changed.notify_all()
            # The reader's frame lies in the camera's buffers.
            self._changed.wait_for(lambda: self._lent is None)
        self._timeline.interrupt()
        with contextlib.suppress(Exception):
            self._camera.close()
        self._heard_from_thread = time.monotonic()

    def _drop_newest(self) -> None:
        if self._newest is not None:
            _release(self._newest[0])
            self._newest = None


def _release(capture: Capture) -> None:
    # A camera that has gone refuses its buffers; its silence is noticed soon enough.
    with contextlib.suppress(RuntimeError, OSError):
        capture.release()
