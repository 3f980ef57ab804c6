"""Steering as the loop sees it: a link that also tells the trackers how the camera has moved."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, get_args

import numpy as np

from edge_tracker.commands import Calibrate, Handlers, Pause, Request, Resume, SteeringCommand, Turn
from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import CommandError
from edge_tracker.frame import LARGEST_SIDE, Frame
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.sources.turning_scene import TurningScene
from edge_tracker.steering.calibration import WIDTH
from edge_tracker.steering.controller import Controller
from edge_tracker.steering.law import COAST_S, Sighting
from edge_tracker.steering.motors import Motors
from edge_tracker.steering.stored import StoredRig, load_rig, save_rig
from edge_tracker.storage.background import in_background
from edge_tracker.track import Record, State

STORE_EVERY_S = 60
"""A rig at rest has its place stored no more often than this, to spare the SD card."""


class SteeringLink(Link):
    name = "steering"

    def __init__(self, settings: SteerSettings, motors: Motors, path: Path, scene: TurningScene | None = None) -> None:
        """`path` is that of the stored calibration. `scene` is the source, if the rig is simulated."""
        self._settings, self._motors, self._path, self._scene = settings, motors, path, scene
        self._stored = load_rig(path)
        self._controller = Controller(settings, self._stored.calibration)
        self._connected, self._has_picture, self._stored_s = False, False, -np.inf
        self._saving: Future[None] | None = None
        self._unshifted_px = np.zeros(2)
        self._target, self._target_seen_s = 0, -np.inf

    def start(self, service: Service) -> None:
        self._source = service.source
        likely = self._stored.position_deg if self._settings.has_servos else None
        pan, tilt = np.clip(likely or self._settings.home_deg or (0, 0), *np.array(self._settings.limits_deg).T)
        self._motors.start((float(pan), float(tilt)))

    def view_shift(self, frame: Frame) -> tuple[int, int]:
        """Say how far the camera's own turning has moved the scene since the last frame, in whole pixels."""
        motors, controller = self._motors, self._controller
        was_connected, self._connected = self._connected, motors.ready
        if not self._connected:
            return 0, 0
        if not was_connected:
            lens = self._source.field_of_view_deg
            controller.connect(motors.speed_steps, motors.position, lens and lens[0])
        self._unshifted_px -= controller.look(self._captured_s(frame), frame) * frame.width / WIDTH
        right, down = (round(part) for part in self._unshifted_px.tolist())
        self._unshifted_px -= right, down
        return (right, down) if max(abs(right), abs(down)) <= LARGEST_SIDE else (0, 0)

    def publish(self, step: Step) -> None:
        motors, controller = self._motors, self._controller
        self._has_picture = step.frame is not None
        if step.frame is None or step.after_gap or not self._connected:
            controller.interrupt()
            motors.send(None)
            return
        captured_s = self._captured_s(step.frame)
        now_s = motors.now_s(captured_s)
        if controller.is_due(now_s):
            sighting = self._sighting(step.records, step.frame, captured_s)
            order = controller.order(now_s, captured_s, self._target, sighting, motors.reported)
            motors.send(order)
            is_new = controller.calibration and controller.calibration is not self._stored.calibration
            if is_new or (order is None and now_s - self._stored_s > STORE_EVERY_S):
                self._store(now_s)
        if self._scene:
            self._scene.held = controller.calibrating

    def handlers(self) -> Handlers:
        return dict.fromkeys(get_args(SteeringCommand), self._obey)

    def _obey(self, request: Request) -> None:
        command, controller = request.command, self._controller
        if isinstance(command, Pause):
            controller.pause()
        elif isinstance(command, Resume):
            controller.resume()
        elif isinstance(command, Calibrate):
            controller.calibrate()
        elif not self._connected:
            raise CommandError(f"the rig cannot turn: {self._motors.problem or 'it is not ready yet'}")
        elif not self._has_picture:
            raise CommandError("the rig cannot turn: the camera gives no picture")
        elif isinstance(command, Turn):
            controller.turn(command.right, command.down)
        self._motors.send(None)
        request.accept()

    def describe(self) -> dict[str, Any]:
        controller = self._controller
        position = self._motors.reported or controller.axes.position.tolist()
        return {
            "rig": self._settings.kind,
            "state": controller.activity if self._connected or controller.paused else "offline",
            "position_deg": [round(degrees, 2) for degrees in position] if self._connected else None,
            "problem": self.health().problem,
            **({"error_px": round(self._scene.error_px, 1)} if self._scene else {}),
        }

    def health(self) -> Health:
        problem = self._motors.problem or self._controller.problem
        return Health(problem is None, 0, problem)

    def close(self, deadline: float) -> None:
        self._motors.close(deadline)
        if self._connected:
            self._store(deadline)
        if self._saving:
            self._saving.result()

    def _store(self, now_s: float) -> None:
        """A servo's place is kept too, so that its first pulse after a power cut does not make it jump."""
        position = self._motors.position if self._settings.has_servos else None
        stored, earlier = StoredRig(1, self._controller.calibration or self._stored.calibration, position), self._saving

        def save() -> None:
            wait([earlier] if earlier else [])
            save_rig(self._path, stored)

        if stored != self._stored:
            self._stored, self._stored_s, self._saving = stored, now_s, in_background(save)

    def _captured_s(self, frame: Frame) -> float:
        return (frame.time_ns + (0 if self._scene else self._source.clock_offset_ns)) / 1e9

    def _sighting(self, records: Sequence[Record], frame: Frame, captured_s: float) -> Sighting | None:
        """Give the sighting of the followed target. Another takes its place once it is gone or long unseen."""
        tracked = {record.id: record for record in records if record.id and record.state is State.TRACKING}
        if self._target not in tracked:
            exists = any(record.id == self._target for record in records)
            if not exists or (tracked and captured_s - self._target_seen_s > COAST_S):
                self._target = min(tracked, default=records[0].id or 0)
        if not (record := tracked.get(self._target)):
            return None
        self._target_seen_s = captured_s
        corner, sides = np.array([[record.x, record.y], [record.w, record.h]], float)
        scale = WIDTH / frame.width
        return Sighting((corner + (sides - (frame.width, frame.height)) / 2) * scale, sides * scale)
