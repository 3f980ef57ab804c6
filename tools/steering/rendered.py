"""One closed-loop run as `run sim:SCENE --steer sim` makes it: rendered frames, the real tracker, real calibration."""

import tempfile
from pathlib import Path

import numpy as np

from edge_tracker.config import Settings
from edge_tracker.config.steer import SteerSettings
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.runtime.service import prepare_loop
from edge_tracker.simulator import Key, Scene, Thing
from edge_tracker.sources.turning_scene import TurningScene
from edge_tracker.steering.link import SteeringLink
from edge_tracker.steering.motors import SimulatedMotors
from tools.steering.trial import BOX, HALF_VIEW, Course, Setup, Trace


class _Watcher(Link):
    name = "watcher"

    def __init__(self, source: TurningScene) -> None:
        self.rows: list[tuple[float, ...]] = []
        self._source = source

    def start(self, service: Service) -> None:
        """It needs nothing of the loop."""

    def publish(self, step: Step) -> None:
        if step.frame and not self._source.held:
            time_s = len(self.rows) / self._source.frame_rate
            self.rows.append((time_s, *self._source.offset_px, *self._source.rig.angles(step.frame.time_ns / 1e9)))

    def health(self) -> Health:
        return Health()

    def close(self, deadline: float) -> None:
        """It holds nothing open."""


def scene_of(course: Course, setup: Setup) -> Scene:
    count = round(course.seconds * setup.frame_rate)
    places = [(HALF_VIEW + course.path(frame / setup.frame_rate)).tolist() for frame in range(count)]
    path = [Key(frame, x, y) for frame, (x, y) in enumerate(places)]
    things = [Thing(path=path, width=float(BOX[0]), height=float(BOX[1]))]
    if course.pillar:
        left, right = course.pillar
        x, y = (HALF_VIEW + np.array([(left + right) / 2, 0])).tolist()
        things.append(
            Thing(x, y, width=right - left, height=600, shape="rectangle", pattern="plain", colour=(120, 90, 70))
        )
    width, height = (2 * HALF_VIEW).tolist()
    return Scene(things, count, width, height, setup.frame_rate, setup.seed)


def follow_rendered(setup: Setup, course: Course) -> Trace:
    steer = SteerSettings(
        "sim",
        sim_takes="speeds" if setup.mechanics.takes_speeds else "positions",
        sim_lens_deg=setup.lens_deg,
        sim_delay_ms=setup.mechanics.delay_s * 1000,
    )
    source = TurningScene(scene_of(course, setup), steer)
    watcher = _Watcher(source)
    with tempfile.TemporaryDirectory() as folder:
        steering = SteeringLink(steer, SimulatedMotors(source.rig), Path(folder, "rig.json"), source)
        loop = prepare_loop(source, Settings(steer=steer), [watcher], steering=steering)
        loop.start()
        loop.run()
        loop.close(10)
    return Trace.of(watcher.rows)
