"""Checks of the operating system and the service."""

import platform
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from edge_tracker import __version__
from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.cli.checks.installation import NAME, SEE_JOURNAL, SETTINGS_FILE, service_state
from edge_tracker.errors import FINDING_FIRMWARE

MODEL_FILE = Path("/sys/firmware/devicetree/base/model")


def board_model() -> str:
    """Give the board's name from the device tree, or an empty string on a PC."""
    with suppress(OSError):
        return MODEL_FILE.read_text().strip("\0\n")
    return ""


def check_system(_: Patient) -> Finding:
    system = platform.system()
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    text = f"{system} on {board_model() or platform.machine()}"
    if sys.maxsize < 2**32:
        return Finding(Outcome.FAIL, f"{text} is 32-bit, for which numba is not built", "install the 64-bit OS")
    versions = f"Python {platform.python_version()}, NumPy {version('numpy')}, numba {version('numba')}"
    return Finding(Outcome.OK, f"{text}; {NAME} {__version__}, {versions}")


def check_service(patient: Patient) -> Finding:
    state = service_state()
    if not patient.is_service:
        installing = f"on a Pi, firmware_config/install.sh sets it up ({FINDING_FIRMWARE})"
        advice = installing if state == "not installed" else "not checked here"
        return Finding(Outcome.SKIP, f"{state}; {advice}")
    if state == "active":
        return Finding(Outcome.OK, f"running, with {SETTINGS_FILE}")
    if state in ("activating", "failed"):
        return Finding(Outcome.FAIL, "it is still starting, or stops again and again", SEE_JOURNAL)
    return Finding(Outcome.FAIL, "it is not running", f"sudo systemctl enable --now {NAME}")
