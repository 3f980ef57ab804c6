"""The loop as `run` uses it: frames from a source, commands from the links, and an eye on the clock."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from edge_tracker import __version__
from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.detections import OutsideDetector
from edge_tracker.acquisition.history import History
from edge_tracker.commands import Command, PageCommand, Reply, Request
from edge_tracker.config import Settings
from edge_tracker.config.folders import state_folder
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Link
from edge_tracker.links.log_format import LOG_VERSION
from edge_tracker.links.playback import Playback
from edge_tracker.runtime.dispatcher import Dispatcher
from edge_tracker.runtime.loop import Loop
from edge_tracker.runtime.systemd import Notifier
from edge_tracker.runtime.undo import Checkpoints
from edge_tracker.sources.source import Source
from edge_tracker.storage.saved_targets import TargetLibrary

if TYPE_CHECKING:
    from edge_tracker.steering.link import SteeringLink

POLL_S = 0.1
NO_SIGNAL_AFTER_S = 1.25
NO_SIGNAL_EVERY_S = 0.5
PREVIEW_EVERY_S = 0.03
LONGEST_SHOWN_S = 0.5  # Otherwise the page would show each frame of a time-lapse for hours.

logger = logging.getLogger(__name__)


class LiveLoop(Loop):
    def __init__(
        self,
        source: Source,
        settings: Settings,
        links: Sequence[Link],
        acquirers: Sequence[Acquirer],
        watched: bool = False,
        steering: "SteeringLink | None" = None,
    ) -> None:
        """`watched` means that the web page is on. A file then waits for a target, and plays at its own rate.

        `steering` is also among the links.
        """
        self._history = History()
        detector = OutsideDetector(settings, self._history)
        super().__init__(source, settings, links, [*acquirers, detector, self._history])
        self.targets.announce = True
        parts: list[Link | Acquirer] = [*links, *acquirers]
        handlers = {kind: handler for part in parts for kind, handler in part.handlers().items()}
        handlers |= Checkpoints(self.targets).handlers()
        self._playback = next((link.playback for link in links if link.playback), Playback())
        library = TargetLibrary(state_folder())
        self.dispatcher = Dispatcher(self.targets, library, handlers, self._describe_run, source.live, detector)
        self.notifier = Notifier()
        self._steering = steering
        self._watched = watched and not source.endless
        self._size: tuple[int, int] | None = None
        self._last_frame = (0, 0.0)
        """The last frame's number, and its time in seconds as the records give it."""
        self._heard_at: float | None = None
        self._silence_reported_at: float | None = None
        self._played_until = 0.0

    def acquire(self, frame: Frame | None) -> None:
        for acquirer in self.acquirers:
            acquirer.apply_changes(frame, self.targets)

    @property
    def expects_target(self) -> bool:
        """There is a target, or there will be one without a command."""
        return bool(self.targets.trackers) or any(acquirer.finds_targets for acquirer in self.acquirers)

    def start(self) -> None:
        super().start()
        self.notifier.ready()

    def close(self, timeout_s: float) -> list[str]:
        self.notifier.stopping()
        self.dispatcher.close()
        return super().close(timeout_s)

    def submit(
        self, command: Command | PageCommand, reply_to: Callable[[Reply], None], seen_in: Frame | None = None
    ) -> None:
        self.dispatcher.inbox.put(Request(command, reply_to, seen_in))

    def keep_frames(self, seconds: float, lease_s: float) -> None:
        self._history.keep(seconds, lease_s)

    def _advance(self) -> None:
        self.notifier.alive()
        frame = self.source.read(POLL_S)
        if frame is None:
            self._handle_no_signal()
            return
        after_gap = self._silence_reported_at is not None and self.source.endless
        if after_gap and self._is_overtaken(frame):
            self._heard_at = time.monotonic()
            return
        if frame.planes[1:3] != self._size:
            after_gap |= self._accept_size(frame)
        if self._watched:
            self._wait_for_viewer(frame)
            if self.stopping:
                return
        self._track(frame, after_gap, self._steering.view_shift(frame) if self._steering else (0, 0))
        self._last_frame = frame.index, self._records[0].time
        self._heard_at, self._silence_reported_at = time.monotonic(), None

    def _change_targets(self, frame: Frame | None) -> None:
        self.acquire(frame)
        self.dispatcher.serve(frame)

    def _is_overtaken(self, frame: Frame) -> bool:
        """Say whether a backlog's frame was captured before the last `no_signal` record, so that time would go back."""
        captured_at = (frame.time_ns + self.source.clock_offset_ns) / 1e9
        is_old = captured_at < (self._silence_reported_at or 0) - POLL_S
        return is_old and bool(self._size) and self._seconds(frame.time_ns) < self._records[0].time

    def _accept_size(self, frame: Frame) -> bool:
        """Note the frame's size, and say whether it has changed. Only a camera or a stream may change its size."""
        before, self._size = self._size, (frame.width, frame.height)
        if before is None:
            return False
        change = "the frame size changed from {}x{} to {}x{}".format(*before, *self._size)
        if not self.source.endless:
            raise SourceError(f"{change} at frame {frame.index} of {self.source.name}; the records before it are kept")
        logger.warning("%s", change)
        return True

    def _handle_no_signal(self) -> None:
        now = time.monotonic()
        if self._heard_at is None:
            self._heard_at = now - POLL_S
        silent_s = now - self._heard_at
        if silent_s < max(NO_SIGNAL_AFTER_S, 2 / self.source.frame_rate):
            return
        if self._silence_reported_at is None:
            logger.warning("no signal from %s", self.source.name)
        elif now - self._silence_reported_at < NO_SIGNAL_EVERY_S and not self.dispatcher.inbox.waiting:
            return
        self._silence_reported_at = now
        # The record's time is the start of this wait, because the next frame may have been captured during the wait.
        index, time_s = self._last_frame
        time_s = round(time_s + silent_s - POLL_S, 3) if self._size else 0.0
        self._report_no_signal(index, max(time_s, self._records[0].time) if self._records else time_s)

    def _wait_for_viewer(self, frame: Frame) -> None:
        if not self.meter.frames and not self.expects_target:
            logger.info("waiting on the first frame for a target: choose one on the page")
            while not (self.targets.trackers or self._playback.started or self.stopping):
                self.notifier.alive()
                self.outputs.preview(frame)
                time.sleep(PREVIEW_EVERY_S)
                self.dispatcher.serve(frame)
            self.source.restart_clock()
        elif self._playback.paused:
            # A change of the targets lets one frame pass, so that the page shows it.
            revision = self.targets.revision
            while self._playback.holds and self.targets.revision == revision and not self.stopping:
                self.notifier.alive()
                time.sleep(PREVIEW_EVERY_S)
                self.dispatcher.serve(frame)
            self._playback.count_frame()
            self.source.restart_clock()
        if not self.source.live:
            now = time.monotonic()
            period_s = min(self._seconds(frame.time_ns) - self._last_frame[1], LONGEST_SHOWN_S)
            self._played_until = max(now, self._played_until + period_s)
            while not self.stopping and (left_s := self._played_until - time.monotonic()) > 0:
                time.sleep(min(left_s, POLL_S))

    def _describe_run(self) -> dict[str, Any]:
        latest = {record.id: record._asdict() for record in self._records}
        return {
            "version": __version__,
            "log_version": LOG_VERSION,
            "source": self.source.name,
            "size": self._size,
            "method": self.targets.settings.method,
            # A target that was chosen since the last frame has no record yet.
            "targets": [latest.get(target_id, {"id": target_id}) for target_id in self.targets.trackers],
            "statistics": msgspec.to_builtins(self.statistics()),
            **({"steering": self._steering.describe()} if self._steering else {}),
        }
