"""Runs trackers over clips, and times each update by the CPU's clock."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from edge_tracker import Frame, State
from edge_tracker.simulator import Scene, Span, Thing, Wave
from edge_tracker.sources.scene import SceneBoxes
from edge_tracker.validation.protocols import Clip, ClipSet, figures
from edge_tracker.validation.scores import Flags, Floats, Run
from tools.comparison.entrants import METHODS, Entrant

SMALL, LARGE = (640, 480), (1920, 1080)
SIZE_ROUNDS = 7


class TimedRun(NamedTuple):
    run: Run
    times_ms: Floats
    searching: Flags
    """For each update, whether it began or ended with the target lost."""


def follow(entrant: Entrant, clip: Clip) -> TimedRun:
    tracker = entrant.create()
    tracks, times_ns = [tracker.init(entrant.prepare(clip.frames[0]), clip.truth[0])], []
    for frame in clip.frames[1:]:
        image = entrant.prepare(frame)
        start_ns = time.process_time_ns()
        track = tracker.update(image)
        times_ns.append(time.process_time_ns() - start_ns)
        tracks.append(track)
    lost = np.array([track.state == State.LOST for track in tracks])
    return TimedRun(Run.of_tracks(tracks, clip.truth), np.array(times_ns) / 1e6, lost[1:] | lost[:-1])


def warm_up(entrants: Sequence[Entrant]) -> None:
    """So that no compiling, loading or first allocation is timed."""
    scene = Scene([Thing(hidden=[Span(5, 20)])], frame_count=25)
    clip = Clip(list(scene.frames()), SceneBoxes(scene))
    for entrant in entrants:
        follow(entrant, clip)


def measure_clips(
    entrants: Sequence[Entrant], clips: ClipSet, paths: Sequence[Path], tests: Collection[str]
) -> dict[str, dict[str, dict[str, TimedRun]]]:
    """By tracker, pass and clip. The trackers take turns on each clip, so a change in the machine's pace hits all."""
    results: dict[str, dict[str, dict[str, TimedRun]]] = {entrant.name: defaultdict(dict) for entrant in entrants}

    def measure(path: Path) -> None:
        for name, clip in clips.passes(path, tests):
            for entrant in entrants:
                # A slow peer would spend most of the run on the long cover, and none of them passes the short one.
                if name == "long cover" and entrant.name not in METHODS:
                    continue
                results[entrant.name][name][path.name] = follow(entrant, clip)

    for path in tqdm(paths, unit="clip", disable=None):
        measure(path)  # The work is in a function, so that one clip is freed before the next is decoded.
    return results


def summarise(passes: dict[str, dict[str, TimedRun]]) -> dict[str, float]:
    found = figures({name: [timed.run for timed in runs.values()] for name, runs in passes.items()})
    every_run = [timed for runs in passes.values() for timed in runs.values()]
    plain_runs = list(passes.get("forwards", {}).values()) or every_run
    if not plain_runs:
        return found
    times_ms = np.concatenate([timed.times_ms for timed in plain_runs])
    found["mean ms"] = float(np.median([timed.times_ms.mean() for timed in plain_runs if timed.times_ms.size]))
    found["median ms"], found["99th ms"] = np.percentile(times_ms, [50, 99]).tolist()
    searching_ms = np.concatenate([timed.times_ms[timed.searching] for timed in every_run])
    if searching_ms.size:
        ratios = np.percentile(searching_ms, [50, 99]) / found["median ms"]
        found["searching / median"], found["99th searching / median"] = ratios.tolist()
    return found


def measure_frame_sizes(entrants: Sequence[Entrant]) -> dict[str, float]:
    """The cost in a large frame over that in a small one, which is cut from the large one's corner."""
    target = Thing(waves=[Wave(period=120, x=130), Wave(period=60, y=40)])
    scene = Scene([target], width=LARGE[0], height=LARGE[1])
    large = Clip(list(scene.frames()), list(SceneBoxes(scene)))
    small = Clip([_corner(frame) for frame in large.frames], large.truth)
    ratios = {}
    for entrant in entrants:
        # Copying a large frame would empty the caches before each update; a camera's DMA does not.
        in_place = entrant._replace(prepare=lambda frame: frame)
        rounds = [[np.median(follow(in_place, clip).times_ms) for clip in (large, small)] for _ in range(SIZE_ROUNDS)]
        ratios[entrant.name] = float(np.median([large_ms / small_ms for large_ms, small_ms in rounds]))
    return ratios


def _corner(frame: Frame) -> Frame:
    width, height = SMALL
    planes = frame.y[:height, :width], frame.u[: height // 2, : width // 2], frame.v[: height // 2, : width // 2]
    buffer = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, width)
    return Frame.from_i420(buffer, width, height, frame.index, frame.time_ns)
