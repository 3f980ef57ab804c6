"""The loop: take a frame, carry out the commands, track, publish."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.targets import Targets
from edge_tracker.commands import Command, PageCommand, Reply
from edge_tracker.config import Settings
from edge_tracker.frame import Frame
from edge_tracker.links.link import Health, Link, Statistics, Step
from edge_tracker.runtime.meter import Meter
from edge_tracker.runtime.outputs import Outputs
from edge_tracker.runtime.records import frame_records, no_signal_records, speed_steps, time_steps
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.stages.chain import make_stages
from edge_tracker.stages.fixed_camera import FixedCamera
from edge_tracker.track import Record, Track


class Loop(ABC):
    """This is the `Service` that links see. A subclass supplies the frames and changes, live or from a recording."""

    def __init__(
        self, source: Source, settings: Settings, links: Sequence[Link], acquirers: Sequence[Acquirer] = ()
    ) -> None:
        self.source, self.tracker_settings = source, settings.tracker
        self.targets = Targets(settings.tracker, watches_motion=settings.acquire.by == "motion")
        self.acquirers = acquirers
        self.stages = make_stages(source, settings)
        if background := self.targets.background:
            stage = FixedCamera(background, self.targets.trackers, is_method=bool(self.targets.shared_background))
            self.stages.by_name[stage.name] = stage
        self.outputs = Outputs(links, source.live)
        self.meter = Meter()
        self.stopping = False
        self.source_ended = False
        self._records: Sequence[Record] = ()
        self._first_time_ns: int | None = None
        self._speed_steps = speed_steps(settings.tracker.frame_rate)
        self._time_steps = time_steps(settings.tracker.frame_rate)

    def start(self) -> None:
        self.outputs.start(self)

    def run(self) -> None:
        """Run until the source ends, or until `stopping` is set."""
        try:
            while not self.stopping:
                self._advance()
        except EndOfSource:
            self.source_ended = True

    def close(self, timeout_s: float) -> list[str]:
        """Close the links and the source, and say what went wrong."""
        return self.outputs.close(timeout_s, self.acquirers, self.source.close)

    def submit(
        self, command: Command | PageCommand, reply_to: Callable[[Reply], None], seen_in: Frame | None = None
    ) -> None:
        reply_to(Reply(ok=False, command=command.word, error="this run takes no commands"))

    def keep_frames(self, seconds: float, lease_s: float) -> None:  # noqa: B027
        """A run that takes no commands has no use for them."""

    def statistics(self) -> Statistics:
        acquirers = {one.name: Health(not one.problem, 0, one.problem) for one in self.acquirers if one.name}
        return self.meter.statistics(self.outputs.health() | acquirers)

    @abstractmethod
    def _advance(self) -> None:
        """Wait for what comes next, and hand it to `_track` or `_report_no_signal`."""

    @abstractmethod
    def _change_targets(self, frame: Frame | None) -> None:
        """Apply the changes that precede this frame."""

    def _track(self, frame: Frame, after_gap: bool, shift: tuple[int, int] = (0, 0)) -> None:
        source = self.source
        captured_ns = frame.time_ns + source.clock_offset_ns if source.live else time.monotonic_ns()
        if after_gap:
            self.targets.resume()
        self.targets.see(frame)
        if shift != (0, 0):
            self.targets.shift(*shift)
        self._change_targets(frame)
        tracks = self.targets.update(frame)
        time_s = self._seconds(frame.time_ns)
        records = frame_records(frame, time_s, tracks, captured_ns if source.live else None, self._speed_steps)
        self.meter.count(records)
        self._finish_step(frame, tracks, records, captured_ns, after_gap, shift)

    def _report_no_signal(self, last_index: int, time_s: float) -> None:
        self._change_targets(None)
        records = no_signal_records(last_index, time_s, self.targets.trackers)
        self._finish_step(None, {}, records, time.monotonic_ns(), False)

    def _finish_step(
        self,
        frame: Frame | None,
        tracks: dict[int, Track],
        records: list[Record],
        captured_ns: int,
        after_gap: bool,
        shift: tuple[int, int] = (0, 0),
    ) -> None:
        edits = self.stages.take_edits()
        events = self.stages.apply(frame, tracks, records)
        if events and (markers := self.targets.markers):
            events = [replace(event, marker=markers.get(event.id or 0)) for event in events]
        changes = self.targets.take_changes()
        self._publish(
            Step(frame, records, events, self.targets.trackers, captured_ns, changes, after_gap, edits, shift)
        )
        for acquirer in self.acquirers:
            acquirer.observe(frame, tracks, self.targets)

    def _publish(self, step: Step) -> None:
        self._records = step.records
        self.outputs.publish(step)

    def _seconds(self, time_ns: int) -> float:
        if self._first_time_ns is None:
            self._first_time_ns = time_ns if self.source.first_time_ns is None else self.source.first_time_ns
        return round((time_ns - self._first_time_ns) * self._time_steps / 1_000_000_000) / self._time_steps
