import re

import pytest
import serial

from edge_tracker.cli.checks import CHECKS, installation, machine, outputs, run_check
from edge_tracker.cli.checks.finding import Outcome, Patient
from edge_tracker.config import load_settings
from edge_tracker.sources.camera import BUSY, CameraFault
from edge_tracker.sources.stream import StreamCamera
from tests.camera_rig import run_in_rig
from tests.sources.footage import PASSWORD, StreamServer
from tests.support import free_port, run_command
from tools.rigs.broker import Broker
from tools.rigs.serial_port import SerialPeer


def check(name, is_service=False, **settings):
    return run_check(name, Patient(load_settings(None, settings), is_service))


def outcomes(output):
    return {name: outcome for outcome, name in re.findall(r"^(ok|FAIL|skip) +(\w+)", output, re.MULTILINE)}


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "MODEL_FILE", tmp_path / "model")
    return lambda model: (tmp_path / "model").write_text(f"Raspberry Pi {model} Model B Rev 1.0\0")


@pytest.fixture
def service(tmp_path, monkeypatch):
    """Sets what `systemctl is-active` answers."""
    monkeypatch.setattr(installation, "SETTINGS_FILE", tmp_path / "settings.toml")
    monkeypatch.setattr(installation, "LOG_FOLDER", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))

    def set_state(state):
        (tmp_path / "systemctl").write_text(f"#!/bin/sh\necho {state}\n")
        (tmp_path / "systemctl").chmod(0o755)

    return set_state


def test_all_is_well_with_a_stream_a_port_a_broker_and_a_page(tmp_path, state_folder):
    with StreamServer() as stream, SerialPeer(tmp_path) as peer, Broker(tmp_path) as broker:
        result = run_command(
            "doctor", "--source", stream.url, "--serial", peer.path, "--mqtt", broker.url(), "--web", 81
        )
    assert result.returncode == 0, result.stdout
    assert outcomes(result.stdout) == dict.fromkeys(CHECKS, "ok") | {"service": "skip", "rig": "skip"}
    assert "gives 320x240" in result.stdout
    assert re.search(r"speed +\d+\.\d\d ms a frame", result.stdout)
    assert f"http://127.0.0.1:81/#token={(state_folder / 'web-token').read_text()}" in result.stdout
    assert PASSWORD not in result.stdout + result.stderr


def test_each_fault_is_named_and_the_other_checks_go_on(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EDGE_TRACKER_CACHE", str(tmp_path / "file" / "cache"))
    nobody = f"user:{PASSWORD}@127.0.0.1:{free_port()}"
    flags = "--source", f"http://{nobody}/video", "--serial", tmp_path / "tty", "--mqtt", f"mqtt://{nobody}"
    result = run_command("doctor", "camera", "port", "broker", "cache", "system", *flags)
    assert result.returncode == 1
    assert outcomes(result.stdout) == dict.fromkeys(["camera", "port", "broker", "cache"], "FAIL") | {"system": "ok"}
    for advice in ("Connection refused", "plug the adapter in", "name a writable folder in EDGE_TRACKER_CACHE"):
        assert advice in result.stdout
    assert PASSWORD not in result.stdout
    assert result.stderr == ""


def test_a_laptop_with_nothing_set_has_nothing_to_mend():
    assert {check(name).outcome for name in ("camera", "port", "broker", "web")} == {Outcome.SKIP}


def test_the_real_picamera2_is_tried(tmp_path):
    doctor = "doctor", "camera", "--source", "picamera"
    result = run_in_rig("python3", "-m", "tools.camera_rig.run", "translation", *doctor, cwd=tmp_path)
    assert "ok    camera   picamera gives 640x480" in result.stdout, result.stderr


def test_a_wrong_golden_hash_fails(monkeypatch):
    monkeypatch.setattr("edge_tracker.validation.golden.check_golden", lambda methods: dict.fromkeys(methods, False))
    finding = check("golden", tracker={"method": "scale-space"})
    assert (finding.outcome, finding.text) == (Outcome.FAIL, "tracks differ from their golden hashes: scale-space")


@pytest.mark.parametrize(
    ("state", "fix"), [("active", None), ("activating", "journalctl"), ("inactive", "enable --now")]
)
def test_the_services_state(service, state, fix):
    service(state)
    finding = check("service", is_service=True)
    assert finding.outcome is (Outcome.FAIL if fix else Outcome.OK)
    assert fix is None or fix in finding.fix


@pytest.mark.parametrize(
    ("state", "last_row", "outcome"),
    [("active", "tracking", Outcome.OK), ("active", "no_signal", Outcome.FAIL), ("inactive", "tracking", Outcome.FAIL)],
)
def test_a_busy_camera_is_no_fault_while_the_service_gets_its_frames(
    service, monkeypatch, tmp_path, state, last_row, outcome
):
    def refuse(_):
        raise CameraFault(f"it is {BUSY}")

    monkeypatch.setattr(StreamCamera, "open", refuse)
    (tmp_path / "track.csv").write_text(f"frame,time,id,state,x\n0,0.0,1,no_signal,\n1,0.1,1,{last_row},\n")
    service(state)
    assert check("camera", source={"name": f"rtsp://127.0.0.1:{free_port()}"}).outcome is outcome


@pytest.mark.parametrize(("state", "outcome"), [("active", Outcome.OK), ("inactive", Outcome.FAIL)])
def test_a_busy_port_is_no_fault_while_the_service_runs(service, tmp_path, state, outcome):
    service(state)
    with SerialPeer(tmp_path) as peer, serial.Serial(peer.path, exclusive=True):
        assert check("port", serial={"port": peer.path}).outcome is outcome


@pytest.mark.parametrize(("model", "fix"), [("5", "name /dev/ttyAMA0"), ("4", "boot/uart.txt")])
def test_a_gpio_port_that_is_not_set_up_names_the_boot_settings(board, tmp_path, monkeypatch, model, fix):
    board(model)
    monkeypatch.setattr(outputs, "_GPIO_PORTS", [str(tmp_path / "serial0")])
    assert fix in check("port", serial={"port": str(tmp_path / "serial0")}).fix


def test_a_login_console_on_the_port_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "KERNEL_OPTIONS", tmp_path / "cmdline")
    (tmp_path / "cmdline").write_text("console=ttyS0,115200 console=tty1 rootwait")
    (tmp_path / "serial0").symlink_to(tmp_path / "ttyS0")
    assert "do_serial_cons 1" in check("port", serial={"port": str(tmp_path / "serial0")}).fix
