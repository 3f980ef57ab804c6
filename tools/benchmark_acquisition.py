"""The figures of docs/unattended.md. Run it as `python -m tools.benchmark_acquisition PART`."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from edge_tracker import Frame, Track, Tracker
from edge_tracker.commands import Detections, Select
from edge_tracker.errors import BoxError, CommandError
from edge_tracker.geometry.boxes import overlap
from edge_tracker.sources.folders import list_clips
from edge_tracker.validation.protocols import Clip, read_clip
from edge_tracker.validation.scores import ON_TARGET_OVERLAP, SUCCESS_THRESHOLDS, Run
from tools.rigs import fixed_camera as rig

BOX_EVERY, BOX_LATE = 15, 6
DRAG_FROM, DRAG_FRAMES = 10, 60


@click.group()
def main() -> None:
    cv2.setNumThreads(1)


def workloads() -> dict[str, tuple[Callable[[Frame], Any], Sequence[Frame]]]:
    """Each is a call, and the frames to give it. The first 40 frames have been given already."""
    busy, empty = (list(rig.busy_scene(count).frames()) for count in (8, 0))
    arena, waiting, tracker = rig.Unit({**rig.ARENA, "acquire.most": 8}, busy), rig.Unit(rig.MOTION), Tracker()
    tracker.init(busy[0], rig.busy_scene().box(0))
    for index in range(40):
        tracks, _, _ = arena.step(busy[index]), waiting.step(empty[index]), tracker.update(busy[index])
    if [track.state for track in tracks.values()] != ["tracking"] * 8:
        raise click.ClickException("the background method does not hold its 8 targets")
    return {
        "background, 8 targets": (arena.step, busy[40:]),
        "waiting for motion": (waiting.step, empty[40:]),
        "default method, 1 target": (tracker.update, busy[40:]),
    }


@main.command()
def speed() -> None:
    """CPU time for a frame of 640 × 480, beside OpenCV's MOG2 with connected components."""
    loads, times_ms = workloads(), defaultdict(list)
    frames = list(rig.busy_scene().frames())
    for name, images in ("grey", [frame.y for frame in frames]), ("BGR", [frame.to_bgr() for frame in frames]):
        subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        for image in images[:40]:
            subtractor.apply(image)
        loads[f"MOG2 and components, {name}"] = (
            lambda image, subtractor=subtractor: cv2.connectedComponentsWithStats(subtractor.apply(image)),  # type: ignore[misc]
            images[40:],
        )
    for first in range(0, 50, 10):  # They take turns, so that a change in the machine's pace hits all.
        for name, (call, inputs) in loads.items():
            for image in inputs[first : first + 10]:
                start_ns = time.thread_time_ns()
                call(image)
                times_ms[name].append((time.thread_time_ns() - start_ns) / 1e6)
    for name, times in times_ms.items():
        click.echo(f"{name:30}{statistics.mean(times):7.3f} ms")


@main.command()
@click.option("--seeds", default=5)
def arena(seeds: int) -> None:
    """Drawn mice with no box given: the share of frames that are tracked within 1.5 px and 5°."""
    for count, seed in [(1, 0), *((3, seed) for seed in range(seeds))]:
        tracking, pixels, degrees = rig.follow_mice(rig.wander(count, 900, seed))
        good, swapped = np.mean(tracking * (pixels <= 1.5) * (degrees <= 5)), np.sum(pixels[-1] > 20)
        click.echo(
            f"{count} mice, seed {seed}: {good:.3f}, doubt {1 - tracking.mean():.3f}, astray at the end {swapped}"
        )


@main.command()
@click.option("--seeds", default=6)
@click.option("--minutes", default=60.0, help="The length of the empty scene.")
def doors(seeds: int, minutes: float) -> None:
    """How soon visitors are taken, and whether anything else is."""
    for method in "fused", "background":
        results = [rig.delays_at_door(rig.door(seed, width=320), method) for seed in range(seeds)]
        delays = [delay for delays, _ in results for delay in delays]
        click.echo(f"{method}: {sum(ids for _, ids in results)} ids for {len(delays)} visitors, delays {delays}")
    scenes = {
        kind: [rig.weather(kind, seed=seed) for seed in range(seeds)] for kind in ("rain", "cloud", "leaves", "turns")
    }
    scenes["changing light"] = [rig.changing_light(max(round(1800 * minutes), 1), 0, width=160).frames()]
    for kind, runs in scenes.items():
        started = []
        for frames in runs:
            unit = rig.Unit(rig.ARENA)
            for frame in frames:
                unit.step(frame)
            started.append(unit.targets.next_id - 1)
        click.echo(f"{kind}: targets started {started}")


@main.command()
@click.argument("folder", type=Path)
def late(folder: Path) -> None:
    """On annotated clips: late true boxes from a detector, and a box that took 2 s to drag."""
    alone: list[Any] = []
    helped: list[Any] = []
    kept = {}
    for path in list_clips(folder):
        clip = read_clip(path)
        clip = clip._replace(frames=[Frame(one.planes, at, at * 10**9 // 30) for at, one in enumerate(clip.frames)])
        plain = _follow(clip, with_boxes=False)
        for scores, tracks in (alone, plain), (helped, _follow(clip, with_boxes=True)):
            scores.append(np.mean(Run.of_tracks(tracks, clip.truth).overlaps[:, None] > SUCCESS_THRESHOLDS))
        end = DRAG_FROM + 2 * DRAG_FRAMES
        if len(plain) > end and _is_held(plain[end], clip, end):
            kept[path.name] = _survives_drag(clip, end)
    click.echo(f"success alone {np.mean(alone):.3f}, with late boxes {np.mean(helped):.3f}")
    click.echo(f"of {len(kept)} clips that track well, a drag loses {[name for name in kept if not kept[name]]}")


def _follow(clip: Clip, with_boxes: bool) -> list[Track]:
    unit, tracks = rig.Unit({}), []
    for index, frame in enumerate(clip.frames):
        command: Any = Select(clip.truth[0]) if index == 0 else None  # type: ignore[arg-type]
        if with_boxes:
            unit.history.keep(1)
            if index > BOX_LATE and (index - BOX_LATE) % BOX_EVERY == 0 and (box := clip.truth[index - BOX_LATE]):
                command = Detections(clip.frames[index - BOX_LATE].index, start=False, boxes=(box,))
        try:
            tracks.append(unit.step(frame, command)[1])
        except BoxError:  # The true box has left the frame.
            tracks.append(unit.step(frame)[1])
    return tracks


def _survives_drag(clip: Clip, end: int) -> bool:
    """The page freezes, and its box arrives 60 frames later. The target must be held 60 frames after that."""
    unit, arrival, tracks = rig.Unit({}), DRAG_FROM + DRAG_FRAMES, {}
    with suppress(BoxError, CommandError):
        for index in range(DRAG_FROM, end + 1):
            unit.history.keep(10 if index < arrival else 0)
            command = Select(clip.truth[DRAG_FROM]) if index == arrival else None  # type: ignore[arg-type]
            tracks = unit.step(clip.frames[index], command, clip.frames[DRAG_FROM])
    return 1 in tracks and _is_held(tracks[1], clip, end)


def _is_held(track: Track, clip: Clip, index: int) -> bool:
    truth = clip.truth[index]
    return truth is not None and track.state == "tracking" and overlap(track.box, truth) > ON_TARGET_OVERLAP


if __name__ == "__main__":
    main()
