"""The demo: a scene goes through the production loop, and its records are scored against the truth."""

import time
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from edge_tracker.config import Settings
from edge_tracker.config.log import LogSettings
from edge_tracker.config.source import SourceSettings
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.config.video import VideoSettings
from edge_tracker.errors import EdgeTrackerError
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.runtime import run_service
from edge_tracker.simulator import Scene, load_scene
from edge_tracker.sources.scene import SceneBoxes
from edge_tracker.track import Box, State
from edge_tracker.tracker import Tracker
from edge_tracker.validation.scores import PRECISION_PX, Run

SCENE = "demo"
TIMED_FRAMES = 100


class Collector(Link):
    """Keeps the target's box for each frame; while it is lost, the last one that was reported."""

    name = "demo"

    def __init__(self) -> None:
        self.boxes: list[Box] = []
        self.tracking: list[bool] = []

    def start(self, service: Service) -> None:
        """It needs nothing of the service."""

    def publish(self, step: Step) -> None:
        record = step.records[0]
        sides = [side for side in (record.x, record.y, record.w, record.h) if side is not None]
        self.boxes.append(Box(*sides) if sides else self.boxes[-1])
        self.tracking.append(record.state is State.TRACKING)

    def health(self) -> Health:
        return Health()

    def close(self, deadline: float) -> None:
        """It holds nothing open."""


def run_demo(tracker: TrackerSettings, folder: Path) -> str:
    scene, collector, files_before = load_scene(SCENE), Collector(), set(folder.glob("demo*"))
    video, log = VideoSettings(str(folder / "demo.mp4")), LogSettings(str(folder / "demo.csv"))
    summary = run_service(Settings(SourceSettings(f"sim:{SCENE}"), tracker, video=video, log=log), [collector])
    if summary.stopped:
        raise EdgeTrackerError(f"the demo was {summary}")
    run, update_ms = Run.of(collector.boxes, collector.tracking, SceneBoxes(scene)), _update_ms(scene, tracker)
    recoveries = ", ".join("never" if frames is None else f"{frames} frames" for frames in run.recovery_frames())
    rows = {
        "scene": f"{scene.description} ({scene.frame_count} frames of {scene.width}x{scene.height})",
        "method": f"{tracker.method}, in {tracker.arithmetic} arithmetic",
        "success": f"{run.success():.2f} (mean overlap with the true box, while the target is in view)",
        "precision": f"{run.precision():.0%} of those frames are within {PRECISION_PX} px; "
        f"the median error is {np.nanmedian(run.errors_px):.1f} px",
        "false claims": f"{run.false_claims():.0%} of the {np.count_nonzero(~run.present)} frames without the target",
        "found again": f"{recoveries} after it came back into view",
        "speed": f"{update_ms:.2f} ms a frame for the tracker ({1000 / update_ms:,.0f} fps on one core)",
        "whole run": f"{summary.statistics.frames / summary.seconds:.0f} fps, with drawing the scene and the video",
        "written": ", ".join(map(str, sorted(set(folder.glob("demo*")) - files_before, key=lambda path: path.suffix))),
    }
    return "\n".join(f"{name:14}{text}" for name, text in rows.items())


def _update_ms(scene: Scene, settings: TrackerSettings) -> float:
    """Timed apart from the loop, whose time is mostly the simulator's and the encoder's."""
    tracker, times_ns = Tracker.from_settings(settings), []
    tracker.init(scene.frame(0), scene.box(0))
    for frame in islice(scene.frames(), 1, TIMED_FRAMES):
        start_ns = time.perf_counter_ns()
        tracker.update(frame)
        times_ns.append(time.perf_counter_ns() - start_ns)
    return median(times_ns) / 1e6
