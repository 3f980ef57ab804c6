"""The doctor's checks. Each imports its own libraries, so that a broken one fails alone."""

from collections.abc import Callable

from edge_tracker.cli.checks.camera import check_camera
from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.cli.checks.machine import check_service, check_system
from edge_tracker.cli.checks.opencv import check_opencv
from edge_tracker.cli.checks.outputs import check_broker, check_port, check_web
from edge_tracker.cli.checks.rig import check_rig
from edge_tracker.cli.checks.tracker import check_cache, check_golden, check_speed
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import EdgeTrackerError

CHECKS: dict[str, Callable[[Patient], Finding]] = {
    "system": check_system,
    "opencv": check_opencv,
    "service": check_service,
    "camera": check_camera,
    "port": check_port,
    "broker": check_broker,
    "rig": check_rig,
    "cache": check_cache,
    "golden": check_golden,
    "speed": check_speed,
    "web": check_web,
}


def run_check(name: str, patient: Patient) -> Finding:
    try:
        return CHECKS[name](patient)
    except EdgeTrackerError as error:
        return Finding(Outcome.FAIL, hide_passwords(str(error)))
    except ImportError as error:
        return Finding(Outcome.FAIL, f"a library will not load: {error}", "install edge-tracker again")
