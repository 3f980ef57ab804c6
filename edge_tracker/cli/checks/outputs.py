"""Checks of the serial port, the broker and the web page."""

import re
from contextlib import suppress
from pathlib import Path

from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.cli.checks.installation import service_state
from edge_tracker.cli.checks.machine import board_model
from edge_tracker.config.folders import state_folder
from edge_tracker.config.web import WebSettings
from edge_tracker.errors import FINDING_FIRMWARE

KERNEL_OPTIONS = Path("/proc/cmdline")
USUAL_WEB_PORT = 8080

_GPIO_PORTS = ("/dev/serial0", "/dev/ttyAMA0", "/dev/ttyS0")


def check_port(patient: Patient) -> Finding:
    from edge_tracker.links import serial

    settings = patient.settings.serial
    if settings.port is None:
        return Finding(Outcome.SKIP, "no serial port is set; name one with --serial")
    if fault := _boot_fault(Path(settings.port)):
        return fault
    problem = serial.check_port(settings)
    if problem is None:
        return Finding(Outcome.OK, f"{settings.port} opens at {settings.baud} baud")
    if "is in use" in problem and service_state() == "active":
        return Finding(Outcome.OK, f"{settings.port} is in use by the running service")
    return Finding(Outcome.FAIL, problem)


def _boot_fault(port: Path) -> Finding | None:
    model = board_model()
    is_pi_5 = "Pi 5" in model or "Compute Module 5" in model
    boot_settings = f"firmware_config/boot/uart{'-pi5' * is_pi_5}.txt"
    turn_on = f"append {boot_settings} to /boot/firmware/config.txt, and reboot ({FINDING_FIRMWARE})"
    if is_pi_5 and port.name == "serial0" and port.resolve().name != "ttyAMA0":
        return Finding(Outcome.FAIL, f"on a Pi 5, {port} is the debug header", f"name /dev/ttyAMA0, {turn_on}")
    if "Raspberry Pi" in model and str(port) in _GPIO_PORTS and not port.exists():
        return Finding(Outcome.FAIL, f"{port} is not turned on", turn_on)
    with suppress(OSError):
        if {port.name, port.resolve().name} & set(re.findall(r"console=(\w+)", KERNEL_OPTIONS.read_text())):
            fix = "run `sudo raspi-config nonint do_serial_cons 1`, and reboot"
            return Finding(Outcome.FAIL, f"the login console also uses {port}", fix)
    return None


def check_broker(patient: Patient) -> Finding:
    settings = patient.settings.mqtt
    if settings.url is None:
        return Finding(Outcome.SKIP, "no broker is set; name one with --mqtt")

    from edge_tracker.links import mqtt

    problem = mqtt.check_broker(settings)
    return Finding(Outcome.FAIL, problem) if problem else Finding(Outcome.OK, f"{settings.address} accepts us")


def check_web(patient: Patient) -> Finding:
    from edge_tracker.links.web.access import TOKEN_FILE, ready_link

    if patient.settings.web.listen is not None:
        return Finding(Outcome.OK, ready_link(patient.settings.web))
    if not patient.is_service and (state_folder() / TOKEN_FILE).is_file():
        link = ready_link(WebSettings(USUAL_WEB_PORT))
        return Finding(Outcome.SKIP, f"no page is set; that of `run --web {USUAL_WEB_PORT}` is {link}")
    return Finding(Outcome.SKIP, f'the page is off; listen = "0.0.0.0:{USUAL_WEB_PORT}" under [web] turns it on')
