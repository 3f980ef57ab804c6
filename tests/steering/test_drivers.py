"""One contract for every driver, each against its own far end, and then what is particular to one."""

import logging
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from edge_tracker.config.serial import SerialSettings
from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import LinkError
from edge_tracker.links.serial import SerialLink
from edge_tracker.steering import motors as motors_module
from edge_tracker.steering.drivers import serial as serial_driver
from edge_tracker.steering.drivers.choosing import make_driver
from edge_tracker.steering.motors import RealMotors
from tests.steering.fake_hardware import PI_4, PI_5_FAN, FakePca9685, FakeSysfs, degrees_of
from tests.steering.visca_camera import WIRES, ViscaCamera
from tests.support import wait_until
from tools.rigs.serial_port import SerialPeer


class Arduino:
    def __init__(self, peer):
        self._peer = peer

    unplugged = property(fset=lambda self, pulled: self._peer.unplug() if pulled else self._peer.plug())

    def angles(self):
        return degrees_of([int(pulse) for pulse in aims[-1]]) if (aims := self._peer.fields("A")) else None


@pytest.fixture(params=["pwm", "pca9685", "serial", *WIRES])
def rig(request, tmp_path, monkeypatch):
    """A driver, its far end, and `obeyed()`, which gives the order that the far end last took."""
    monkeypatch.setattr(motors_module, "ENGAGING_S", 0)
    monkeypatch.setattr(motors_module, "RETRY_S", 0.05)
    monkeypatch.setattr(serial_driver, "BOOT_S", 0)
    if request.param in WIRES:
        with ViscaCamera(request.param) as camera, closing(make_driver(SteerSettings(camera.name))) as driver:
            yield SimpleNamespace(driver=driver, end=camera, obeyed=lambda: camera.steps if camera.moving else None)
    elif request.param == "serial":
        with SerialPeer(tmp_path) as peer:
            link, board = SerialLink(SerialSettings(peer.path)), Arduino(peer)
            link.start(SimpleNamespace(source=SimpleNamespace(live=True), stopping=False))
            wait_until(lambda: link.health().ok)
            yield SimpleNamespace(driver=make_driver(SteerSettings("serial"), [link]), end=board, obeyed=board.angles)
            link.close(time.monotonic() + 1)
    else:
        end = FakeSysfs(tmp_path, monkeypatch) if request.param == "pwm" else FakePca9685(monkeypatch)
        yield SimpleNamespace(driver=make_driver(SteerSettings(request.param)), end=end, obeyed=end.angles)


def send_until_obeyed(rig, send, order):
    wait_until(lambda: send(order) or rig.obeyed() == pytest.approx(order, abs=0.25))


def test_opening_moves_nothing_and_each_order_arrives_as_given(rig):
    rig.driver.close()
    rig.driver.open()
    rig.driver.stop()
    rig.driver.poll()
    assert rig.obeyed() is None
    for order in (12, -7), (-20, 0), (0, 20), (-1, -1):
        send_until_obeyed(rig, rig.driver.move, order)
    rig.driver.close()
    rig.driver.close()
    expected = None if rig.driver.speed_steps else pytest.approx((-1, -1), abs=0.25)
    wait_until(lambda: rig.obeyed() == expected)


def test_a_rig_that_stops_answering_gets_one_message_and_resumes(rig, caplog):
    motors = RealMotors(rig.driver)
    motors.start((0, 0))
    try:
        send_until_obeyed(rig, motors.send, (5, 3))
        caplog.clear()
        rig.end.unplugged = True
        wait_until(lambda: motors.problem and not motors.ready)
        time.sleep(0.4)
        assert len([record for record in caplog.records if record.levelno >= logging.WARNING]) == 1
        rig.end.unplugged = False
        wait_until(lambda: motors.ready and not motors.problem)
        send_until_obeyed(rig, motors.send, (-4, 2))
    finally:
        motors.close(time.monotonic() + 5)


@pytest.mark.parametrize("rig", ["pwm", "pca9685"], indirect=True)
def test_servos_that_were_left_running_are_taken_over_where_they_are(rig):
    assert rig.driver.open() is None
    rig.driver.move((30, -12))
    rig.driver.close()
    assert rig.driver.open() == pytest.approx((30, -12), abs=0.25)


@pytest.mark.parametrize(
    ("devices", "channels", "advice"), [([PI_5_FAN], (0, 1), "pwm.txt"), ([PI_4], (2, 3), "below 2")]
)
def test_pwm_names_the_fix(tmp_path, monkeypatch, devices, channels, advice):
    FakeSysfs(tmp_path, monkeypatch, devices)
    with pytest.raises(LinkError, match=advice):
        make_driver(SteerSettings("pwm", channels=channels)).open()


@pytest.mark.parametrize(("setting", "advice"), [({"i2c_bus": 3}, "do_i2c"), ({"i2c_address": 0x41}, "at 0x41")])
def test_the_pca9685_names_the_fix(monkeypatch, setting, advice):
    FakePca9685(monkeypatch)
    with pytest.raises(LinkError, match=advice):
        make_driver(SteerSettings("pca9685", **setting)).open()


@pytest.mark.parametrize("rig", ["pca9685"], indirect=True)
def test_a_pca9685_is_set_up_again_after_a_dip_in_its_power(rig):
    motors = RealMotors(rig.driver)
    motors.start((0, 0))
    send_until_obeyed(rig, motors.send, (5, 3))
    rig.end.reset()
    send_until_obeyed(rig, motors.send, (6, 3))
    motors.close(time.monotonic() + 5)


@pytest.mark.parametrize("rig", WIRES, indirect=True)
def test_a_visca_stop_is_repeated_until_it_is_taken_and_then_no_more(rig):
    rig.driver.open()
    send_until_obeyed(rig, rig.driver.move, (-9, -4))
    wait_until(lambda: rig.driver.move((-9, -4)) or max(rig.driver.poll()) < -1)
    rig.end.drives_to_lose = 8
    wait_until(lambda: rig.driver.stop() or (rig.driver.poll() and not rig.end.moving))
    for _ in range(30):
        rig.driver.stop()
        rig.driver.poll()
        time.sleep(0.01)
    assert rig.end.drives.count((0, 0)) < 20


def test_sonys_replies_are_taken_on_the_cameras_own_port_number():
    with ViscaCamera("sony", host="127.0.0.2") as camera, closing(make_driver(SteerSettings(camera.name))) as driver:
        assert driver.open() == (0, 0)
        assert camera.sender == ("127.0.0.1", camera.port)
