"""The check of the pan/tilt rig. It moves nothing."""

from contextlib import closing

from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.cli.checks.installation import service_state
from edge_tracker.cli.checks.outputs import check_port


def check_rig(patient: Patient) -> Finding:
    settings = patient.settings
    steer = settings.steer
    if steer.rig is None:
        return Finding(Outcome.SKIP, "no rig is set; name one with --steer")

    from edge_tracker.steering.drivers.choosing import make_driver
    from edge_tracker.steering.stored import load_rig, stored_rig_path

    if steer.kind == "sim":
        state = "the simulated rig needs no hardware"
    elif steer.kind == "serial" and settings.serial.port:
        port = check_port(patient)
        if port.outcome is Outcome.FAIL:
            return port
        state = port.text
    elif not steer.has_servos and patient.is_service and service_state() == "active":
        return Finding(Outcome.SKIP, f"the running service steers {steer.rig}; stop it to check the camera")
    else:
        try:
            with closing(make_driver(steer)) as driver:
                position = driver.open()
        except OSError as error:
            return Finding(Outcome.FAIL, f"{steer.rig} does not work: {error}")
        state = f"{steer.rig} answers" + (f" at pan {position[0]:.0f}°, tilt {position[1]:.0f}°" if position else "")
    calibration = load_rig(stored_rig_path(steer, settings.source)).calibration
    return Finding(Outcome.OK, f"{state}; {calibration or 'it calibrates itself at its first start'}")
