"""Run a recording through the loop, and compare the records with the recorded ones."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from edge_tracker.config import Settings
from edge_tracker.engines.migration import VERSION_1_FINGERPRINTS
from edge_tracker.engines.storing import fingerprint
from edge_tracker.errors import BoxError, CommandError, FrameError, StorageError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Link, Step
from edge_tracker.runtime.lifecycle import run_to_the_end
from edge_tracker.runtime.loop import Loop
from edge_tracker.runtime.signals import die_on_interrupt
from edge_tracker.runtime.wiring import make_links
from edge_tracker.sources.recording import RecordingSource, tracked_box
from edge_tracker.stages.stage import CLOCK_COLUMNS
from edge_tracker.storage.change import Add, Remove, Restore
from edge_tracker.storage.frozen_target import freeze_all, state_checksum
from edge_tracker.track import Record
from edge_tracker.tracker import warm_up

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Comparison:
    made_by: str
    fields: Sequence[str]
    """The record fields that are compared."""
    another_core: bool = False
    steps: int = 0
    records: int = 0
    different_steps: int = 0
    first_difference: str | None = None
    complete: bool = False

    @property
    def identical(self) -> bool:
        return self.complete and not self.different_steps

    def add(self, recorded: Sequence[Record], replayed: Sequence[Record], same_state: bool) -> None:
        self.steps += 1
        self.records += len(recorded)
        hidden = None if same_state else "the records agree, but the tracker's inner state does not"
        if difference := _difference(recorded, replayed, self.fields) or hidden:
            self.different_steps += 1
            self.first_difference = self.first_difference or f"frame {recorded[0].frame}: {difference}"

    def __str__(self) -> str:
        if self.first_difference:
            count = f"{self.different_steps} of {self.steps} differ"
            difference = f"the replay differs, first at {self.first_difference} ({count})"
            if not self.another_core:
                return difference
            return (
                f"{difference}. It cannot match to the bit: it was recorded by {self.made_by} with another core, "
                "whose state or weights differ, so each target was learnt afresh from its recorded box"
            )
        if not self.complete:
            return f"the replay was stopped after {self.records} records"
        return f"the replay is identical: all {self.records} records match to the bit (recorded by {self.made_by})"


class ReplayLoop(Loop):
    source: RecordingSource

    def __init__(self, source: RecordingSource, settings: Settings, links: Sequence[Link]) -> None:
        super().__init__(source, settings, links)
        recording = source.recording
        method = recording.settings.method
        self._another_core = (recording.fingerprint or VERSION_1_FINGERPRINTS.get(method)) != fingerprint(method)
        fields = [name for name in Record._fields if name in recording.fields and name not in CLOCK_COLUMNS]
        self.comparison = Comparison(recording.made_by, fields, self._another_core)
        self._first_time_ns = recording.first_time_ns
        self._same_tracker = settings.tracker == recording.settings and not self._another_core
        self._checks_state = self._same_tracker and settings.tracker.arithmetic == "integer"
        self._restore_stages(recording.stages)
        # State from a different core is used only until the recording has a box to learn the target from.
        self._to_learn_afresh = set(recording.targets if self._another_core else ())
        for target_id, target in recording.targets.items():
            try:
                self.targets.trackers[target_id] = self.targets.thawed(target)
            except StorageError as error:
                self._learn_afresh(target_id, error)

    def _advance(self) -> None:
        step = self.source.read_step()
        self._restore_stages(step.edits)
        try:
            if step.frame:
                self._track(step.frame, step.after_gap, step.shift)
            else:
                self._report_no_signal(step.records[0].frame, step.records[0].time)
        except FrameError as error:
            raise self._damaged(error) from None

    def _change_targets(self, frame: Frame | None) -> None:
        for change in self.source.step.changes:
            if change.id is None or getattr(change, "replaces_all", False):
                self._to_learn_afresh.clear()
            if isinstance(change, Remove):
                self._to_learn_afresh.discard(change.id)
            elif self._another_core and (change.seen_in or not isinstance(change, Add)):
                self._to_learn_afresh.add(change.id)
            try:
                self.targets.apply(change, frame)
            except (BoxError, CommandError, StorageError) as error:
                if isinstance(change, Restore) and change.replaces_all:
                    self.targets.trackers.clear()
                self._learn_afresh(None if isinstance(change, Remove) else change.id, error)
        for record in self.source.step.records:
            if record.id and record.id in self._to_learn_afresh and (box := tracked_box(record)):
                with suppress(BoxError, CommandError):
                    self.targets.apply(Add(record.id, box), frame)
                    self._to_learn_afresh.remove(record.id)

    def _publish(self, step: Step) -> None:
        recorded = self.source.step
        checked = self._checks_state and recorded.state_checksum is not None
        same_state = not checked or recorded.state_checksum == state_checksum(freeze_all(step.trackers))
        self.comparison.add(recorded.records, step.records, same_state)
        self.comparison.complete = self.comparison.steps == self.source.recording.steps
        super()._publish(step)

    def _restore_stages(self, snapshots: Mapping[str, Any]) -> None:
        try:
            self.stages.restore(snapshots)
        except msgspec.ValidationError as error:
            raise self._damaged(error) from None

    def _learn_afresh(self, target_id: int | None, reason: Exception) -> None:
        if self._same_tracker:
            raise self._damaged(reason)
        if target_id:
            logger.info("target %d is learnt afresh from its recorded box: %s", target_id, reason)
            self._to_learn_afresh.add(target_id)

    def _damaged(self, reason: Exception) -> StorageError:
        made_by = self.source.recording.made_by
        return StorageError(f"the recording {self.source.name}, made by {made_by}, cannot be replayed: {reason}")


def replay_recording(source: RecordingSource, settings: Settings) -> Comparison:
    with die_on_interrupt():
        warm_up(settings.tracker)
    loop = ReplayLoop(source, settings, make_links(settings))
    run_to_the_end(loop)
    return loop.comparison


def _difference(recorded: Sequence[Record], replayed: Sequence[Record], fields: Sequence[str]) -> str | None:
    ids_then, ids_now = ([record.id for record in records if record.id] for records in (recorded, replayed))
    if ids_then != ids_now:
        return f"the targets were {ids_then}, and are now {ids_now}"
    for then, now in zip(recorded, replayed, strict=False):
        for name in fields:
            if (value_then := getattr(then, name)) != (value_now := getattr(now, name)):
                return f"{name} of target {then.id} was {value_then}, and is now {value_now}"
    return None
