"""The loop closed through a VISCA camera, and every way in which that camera must be stopped."""

import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from edge_tracker.config.steer import SteerSettings
from edge_tracker.simulator.rig import Mechanics
from edge_tracker.steering.drivers import visca
from edge_tracker.steering.drivers.choosing import make_driver
from edge_tracker.steering.motors import RealMotors
from tests.steering.visca_camera import CameraStream, ViscaCamera
from tests.support import COMMAND, run_command, wait_until
from tools.rigs.broker import Broker, Subscriber
from tools.rigs.serial_port import SerialPeer
from tools.steering.trial import Bench, Course, Setup

STOP_WITHIN_S = 0.3
TRIES = 5
"""A busy machine can delay any one stop, but it cannot make one early. So the quickest of several is judged."""
COMPILING_S = 400
TURN_FOR_EVER = """
import sys, time
from edge_tracker.config.steer import SteerSettings
from edge_tracker.steering.drivers.choosing import make_driver
from edge_tracker.steering.motors import RealMotors
motors = RealMotors(make_driver(SteerSettings(sys.argv[1])))
motors.start((0, 0))
while True:
    motors.send((1, 0))
    time.sleep(0.03)
"""


class WiredBench(Bench):
    """Every order and report crosses the wire, while the camera keeps the bench's time."""

    def __init__(self, camera, driver):
        super().__init__(Setup(mechanics=Mechanics(takes_speeds=True)))
        self.rig, self._camera, self._driver, camera.clock = camera.rig, camera, driver, lambda: self.now_s
        driver.open()
        self.controller.connect(driver.speed_steps, (0, 0))

    def steer(self, view, sighting, angles):
        self.controller.look(self.now_s, view)
        self._await(self._driver.poll)
        order = self.controller.order(self.now_s, self.now_s, 1, sighting, self._await(self._driver.poll))
        self._await(lambda: self._driver.move(order or (0, 0)))

    def _await(self, action):
        heard, result = self._camera.heard, action()
        while self._camera.heard == heard:
            time.sleep(0.0002)
        return result


@pytest.mark.parametrize(("wire", "knows_position"), [("udp", True), ("sony", True), ("pty", True), ("udp", False)])
def test_a_camera_calibrates_and_follows(wire, knows_position, monkeypatch):
    monkeypatch.setattr(visca, "ASK_EVERY_S", 0)
    with ViscaCamera(wire) as camera, closing(make_driver(SteerSettings(camera.name))) as driver:
        camera.knows_position = knows_position
        bench = WiredBench(camera, driver)
        assert bench.calibrate()
        trace = bench.follow(Course(lambda time_s: (100 + 200 * time_s, -50), 2.5))
        assert abs(trace.errors[-15:]).max() < 15


def quickest_stop_s(camera, turning, upset):
    """`turning` is a context in which the camera turns, and `upset` is given what that yields."""
    quickest = float("inf")
    for _ in range(TRIES):
        with turning() as subject:
            wait_until(lambda: camera.moving)
            began = time.monotonic()
            upset(subject)
            wait_until(lambda: not camera.moving)
        if (quickest := min(quickest, camera.stopped_at - began)) < STOP_WITHIN_S:
            break
    return quickest


@pytest.mark.parametrize(
    ("wire", "number"),
    [("udp", signal.SIGUSR1), ("udp", signal.SIGSTOP), ("sony", signal.SIGKILL), ("pty", signal.SIGSTOP)],
)
def test_the_camera_stops_when_its_process_is_killed_or_suspended(wire, number):
    @contextmanager
    def turning():
        with subprocess.Popen([sys.executable, "-c", TURN_FOR_EVER, camera.name]) as process:
            try:
                yield process
            finally:
                process.kill()

    with ViscaCamera(wire) as camera:
        assert quickest_stop_s(camera, turning, lambda process: process.send_signal(number)) < STOP_WITHIN_S


def test_the_camera_stops_when_orders_cease_even_with_no_dead_mans_switch(monkeypatch):
    @contextmanager
    def turning():
        wait_until(lambda: motors.send((5, 0)) or camera.moving)
        motors.send((5, 0))
        yield

    monkeypatch.setattr(visca.DeadMan, "arm", lambda *_: None)
    with ViscaCamera("udp") as camera:
        motors = RealMotors(make_driver(SteerSettings(camera.name)))
        motors.start((0, 0))
        assert quickest_stop_s(camera, turning, lambda _: None) < STOP_WITHIN_S
        motors.close(time.monotonic() + 5)


def test_the_command_steers_a_streaming_camera_and_stops_it_when_it_must(tmp_path):
    def steering():
        return heard.ask({"command": "status"})["details"]["steering"]

    def calibrated():
        """On a busy machine the picture may stutter too much, and a user would then ask again."""
        if (state := steering()["state"]) == "uncalibrated":
            heard.ask({"command": "calibrate"})
        time.sleep(0.1)
        return state == "following"

    def turns():
        """A stutter in the picture cancels a turn, so this too may have to be asked again."""
        heard.ask({"command": "pause"})
        wait_until(lambda: not camera.moving)
        heard.ask({"command": "turn", "right": 0.3 if camera.angles()[0] < 10 else -0.3})
        time.sleep(0.2)
        return camera.moving

    @contextmanager
    def turning():
        stream.frozen = False
        wait_until(turns)
        yield

    with (
        ViscaCamera("udp") as camera,
        CameraStream(camera) as stream,
        Broker(tmp_path) as broker,
        Subscriber(broker) as heard,
        SerialPeer(tmp_path) as peer,
        (tmp_path / "messages").open("w") as messages,
    ):
        flags = "--steer", camera.name, "--mqtt", broker.url(), "--serial", peer.path, "--box", "220,70,40,40"
        process = subprocess.Popen([*COMMAND, "run", stream.url, *flags], stderr=messages)
        try:
            wait_until(lambda: heard.texts("unit/track") and peer.tracks(), COMPILING_S)
            wait_until(calibrated, 60)
            wait_until(lambda: stream.error_px() < 8 and not camera.moving)

            assert peer.ask("pause").ok and steering()["state"] == "paused"
            assert peer.ask("turn,-0.1,0").ok
            wait_until(lambda: stream.error_px() > 20)
            assert heard.ask({"command": "resume"})["ok"]
            wait_until(lambda: stream.error_px() < 8)

            assert quickest_stop_s(camera, turning, lambda _: heard.ask({"command": "pause"})) < STOP_WITHIN_S
            assert quickest_stop_s(camera, turning, lambda _: setattr(stream, "frozen", True)) < STOP_WITHIN_S
            wait_until(lambda: "no signal" in (tmp_path / "messages").read_text())
            assert "no picture" in heard.ask({"command": "turn", "right": 0.3})["error"]
            with turning():
                process.terminate()
            assert process.wait(10) == 0
            assert not camera.moving
        finally:
            process.kill()
            process.wait()
            print((tmp_path / "messages").read_text())
    assert "Traceback" not in (tmp_path / "messages").read_text()


def test_the_doctor_finds_a_camera_without_moving_it_and_names_a_silent_one():
    with ViscaCamera("udp") as camera:
        result = run_command("doctor", "rig", "--steer", camera.name)
        assert (result.returncode, set(camera.drives)) == (0, {(0, 0)})
        assert "answers at pan 0°, tilt 0°; it calibrates itself" in result.stdout
        camera.unplugged = True
        result = run_command("doctor", "rig", "--steer", camera.name)
        assert result.returncode == 1
        assert "does not answer" in result.stdout
