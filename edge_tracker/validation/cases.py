"""What there is to validate: one case for each target in each source."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge_tracker.acquisition.targets import Targets
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.source import SourceSettings, rate_within_limits
from edge_tracker.config.tracker import TrackerSettings, tracker_settings
from edge_tracker.errors import BoxError, SettingError, SourceError, StorageError
from edge_tracker.frame import Frame
from edge_tracker.simulator import scene_names
from edge_tracker.sources.camera import is_url
from edge_tracker.sources.folders import list_clips
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.picamera import PICAMERA
from edge_tracker.sources.recording import RecordingSource, is_recording, tracked_box
from edge_tracker.sources.scene import LOOP_SUFFIX, PREFIX, SceneSource
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.sources.usb import is_video_device
from edge_tracker.storage.change import Correct, Remove
from edge_tracker.storage.frozen_target import FrozenTarget
from edge_tracker.storage.recording import RecordedStep
from edge_tracker.storage.recording_folder import recordings_in
from edge_tracker.track import Box
from edge_tracker.tracker import Tracker
from edge_tracker.validation.scores import ON_TARGET_OVERLAP, box_array, overlaps

_AS_THEY_ARE = SourceSettings()


class Moment(NamedTuple):
    frame: Frame
    start: Box | Tracker | None = None
    """In a case's first moment: the box to learn from this frame, or a tracker that is about to be given it."""
    truth: Box | None = None
    annotated: bool = False
    """If so, no true box means that the target is absent."""
    after_gap: bool = False


class Case(NamedTuple):
    name: str
    frame_count: int | None
    frame_rate: float
    moments: Callable[[], Iterator[Moment]]


def plan_cases(
    sources: Sequence[str], boxes: Sequence[Box], asked: TrackerSettings | None, reading: SourceSettings = _AS_THEY_ARE
) -> tuple[TrackerSettings, list[Case]]:
    """Opens every source once, so that a bad one is refused before any work. Recordings bring their own settings."""
    # The demo is the other scenes' events over again, and as long as four of them.
    given = sources or [PREFIX + name for name in scene_names() if name not in ("demo", "pan-tilt")]
    names = [name for source in given for name in _members(source)]
    recordings = [name for name in names if is_recording(Path(name))]
    if asked is None and recordings:
        with RecordingSource(Path(recordings[0])) as first:
            asked = first.recording.settings
    settings = msgspec.structs.replace(asked or tracker_settings(), arithmetic="integer")
    cases = []
    for name in names:
        if name in recordings and not boxes:
            cases += _recorded_cases(Path(name), settings)
        else:
            cases += _cases(SourceSettings(name, frame_rate=reading.frame_rate, levels=reading.levels), boxes)
    return settings, cases


def _members(name: str) -> list[str]:
    is_scene = name.startswith(PREFIX)
    if name.endswith(LOOP_SUFFIX) if is_scene else (name == PICAMERA or is_url(name) or is_video_device(name)):
        raise SettingError(f"{hide_passwords(name)} has no end: record it with run --record, and validate that")
    if is_scene or not name or not (path := Path(name)).is_dir():
        return [name]
    return [str(member) for member in (recordings_in(path) if is_recording(path) else list_clips(path)) or [path]]


def _cases(named: SourceSettings, boxes: Sequence[Box]) -> list[Case]:
    with open_source(named) as source:
        if not boxes and not any(source.truth or ()):
            raise SettingError(f"{source.name} has no ground truth to start from: give --box X,Y,W,H")
        count, rate = source.frame_count, rate_within_limits(source.frame_rate)
        if len(boxes) <= 1:
            return [Case(source.name, count, rate, partial(_moments, named, *boxes))]
        return [
            Case(f"{source.name}, box {number}", count, rate, partial(_moments, named, box))
            for number, box in enumerate(boxes, 1)
        ]


def _moments(named: SourceSettings, box: Box | None = None) -> Iterator[Moment]:
    with open_source(named) as source:
        truth, annotated_count, started = source.truth or (), _annotated_count(source, box), False
        for frame in source:
            true_box = truth[frame.index] if frame.index < len(truth) else None
            start = None if started else box or true_box
            started = started or start is not None
            annotated = frame.index < annotated_count
            if started:
                yield Moment(frame, start, true_box if annotated else None, annotated)
        if source.ended_early:
            raise SourceError(source.ended_early)


def _annotated_count(source: Source, box: Box | None) -> int:
    """How many frames from the first can be scored. None can if the box is not round the annotated target."""
    truth = source.truth
    if not truth or (box and overlaps(box_array([box]), box_array(truth[:1]))[0] <= ON_TARGET_OVERLAP):
        return 0
    if isinstance(source, SceneSource):
        return len(truth)
    # A file may stop early, often after its first row, so the rows after its last box say nothing.
    count = max(index for index, true_box in enumerate(truth) if true_box) + 1
    return count if count > 1 else 0


def _recorded_cases(path: Path, settings: TrackerSettings) -> list[Case]:
    frame_counts: dict[int, int] = {}
    with RecordingSource(path) as source:
        for step in _steps(source):
            for record in step.records:
                if record.id and step.frame:
                    frame_counts[record.id] = frame_counts.get(record.id, 0) + 1
    if not frame_counts:
        raise SettingError(f"the recording {path} holds no target: give --box X,Y,W,H")
    return [
        Case(
            f"{path}, target {target_id}",
            count,
            settings.frame_rate,
            partial(_recorded_moments, path, target_id, settings),
        )
        for target_id, count in frame_counts.items()
    ]


def _recorded_moments(path: Path, target_id: int, settings: TrackerSettings) -> Iterator[Moment]:
    """From the recorded state or command; where the state does not suit the settings, from the recorded box."""
    with RecordingSource(path) as source:
        start: Box | Tracker | None = None
        started = False
        if frozen := source.recording.targets.get(target_id):
            with suppress(StorageError):
                start = frozen.thaw(settings)
        for step in _steps(source):
            start = _made_in(step, target_id, settings) or start
            record = next((record for record in step.records if record.id == target_id), None)
            if record and step.frame:
                start = None if started else start or tracked_box(record)
                started = started or start is not None
                if started:
                    yield Moment(step.frame, start, after_gap=step.after_gap)


def _made_in(step: RecordedStep, target_id: int, settings: TrackerSettings) -> Box | Tracker | None:
    for change in step.changes:
        if change.id == target_id and not isinstance(change, Remove | Correct):
            targets = Targets(settings)
            with suppress(BoxError, StorageError):
                box = targets.apply(change, step.frame)
                return (
                    box if box and not change.seen_in else FrozenTarget.of(targets.trackers[target_id]).thaw(settings)
                )
    return None


def _steps(source: RecordingSource) -> Iterator[RecordedStep]:
    with suppress(EndOfSource):
        while True:
            yield source.read_step()
