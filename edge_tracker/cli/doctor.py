"""`edge-tracker doctor`: check this machine, and name the fix for each fault."""

from collections.abc import Sequence
from pathlib import Path

import click

from edge_tracker.cli.checks import CHECKS, run_check
from edge_tracker.cli.checks.finding import Outcome, Patient
from edge_tracker.cli.checks.installation import SETTINGS_FILE, become_the_service, is_installed_copy
from edge_tracker.cli.options import settings_from_flags, settings_options

_COLOURS = {Outcome.OK: "green", Outcome.FAIL: "red", Outcome.SKIP: None}


@click.command(epilog=f"The checks are {', '.join(CHECKS)}.")
@click.argument("checks", metavar="[CHECK]...", nargs=-1, type=click.Choice(list(CHECKS)))
@settings_options
@click.option("--source", metavar="SOURCE", help="The camera, stream or file to try.")
@click.option("--serial", metavar="PORT", help="The serial port to try. Opening it resets many Arduinos.")
@click.option("--mqtt", metavar="URL", help="The broker to try.")
@click.option("--web", metavar="[HOST:]PORT", help="Show the link to a page that is served here.")
@click.option("--steer", metavar="RIG", help="The pan/tilt rig to try. Nothing moves.")
@click.option("--all-methods", is_flag=True, help="Check the golden hashes of all methods, not only the chosen one.")
def doctor(
    checks: Sequence[str],
    config: Path | None,
    method: str | None,
    assignments: Sequence[str],
    source: str | None,
    serial: str | None,
    mqtt: str | None,
    web: str | None,
    steer: str | None,
    all_methods: bool,
) -> None:
    """Check this machine, and name the fix for each fault.

    All checks run unless some are named. On a Pi where the service is installed, run this with sudo: it then works as
    the service's user, with the service's settings.
    """
    as_service = is_installed_copy() and (config is None or config.absolute() == SETTINGS_FILE)
    if as_service:
        become_the_service()
    flags = {"source.name": source, "serial.port": serial, "mqtt.url": mqtt, "web.listen": web, "steer.rig": steer}
    settings = settings_from_flags(SETTINGS_FILE if as_service else config, method, assignments, flags)
    patient = Patient(settings, as_service, all_methods)

    has_failed = False
    for name in checks or CHECKS:
        finding = run_check(name, patient)
        has_failed |= finding.outcome is Outcome.FAIL
        click.echo(f"{click.style(f'{finding.outcome:<5}', _COLOURS[finding.outcome])} {name:<8} {finding.text}")
        if finding.fix:
            click.echo(f"{'':<15}fix: {finding.fix}")
    raise SystemExit(int(has_failed))
