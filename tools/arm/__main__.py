"""`python -m tools.arm`: start the emulated process, and judge what it finds."""

import os
import subprocess
import sys
from pathlib import Path

import click

from tools.arm.findings import PARTS, Findings
from tools.arm.verdicts import judge

HERE = Path(__file__).resolve().parent


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--out",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=HERE.parents[1] / ".build" / "arm",
    help="Where the findings, the machine code and the recordings go.  [default: .build/arm]",
)
def main(parts: tuple[str, ...], out: Path) -> None:
    """Check every method on an emulated Cortex-A53. All parts run unless some are named."""
    parts = parts or PARTS
    out.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"EDGE_TRACKER_STATE": str(out / "state")}
    if "instructions" in parts:
        environment["INSTRUCTION_LOG"] = str(out / "instructions.log")
    guest = subprocess.run([HERE / "python.sh", "-m", "tools.arm.guest", str(out), *parts], env=environment)
    if guest.returncode:
        raise click.ClickException(f"the emulated process ended with status {guest.returncode}")
    findings = Findings.load(out)
    verdicts = list(judge(findings))
    click.echo(f"On emulated {findings.machine}, with NumPy {findings.numpy}:")
    click.echo("\n".join(map(str, verdicts)))
    sys.exit(not all(verdict.passed for verdict in verdicts))


if __name__ == "__main__":
    main()
