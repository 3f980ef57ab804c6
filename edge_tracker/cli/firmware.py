"""`edge-tracker firmware`: write out `firmware_config/`, for those who have no clone."""

import logging
import shutil
from pathlib import Path

import click

from edge_tracker.errors import StorageError

logger = logging.getLogger(__name__)

PACKAGE = Path(__file__).parent.parent
BUNDLED = PACKAGE / "bundled"
"""A wheel keeps here what lies beside the package in a clone. pyproject.toml lists it."""


@click.command()
@click.option(
    "--out", metavar="DIR", type=Path, default="edge-tracker-firmware", show_default=True, help="A new folder."
)
def firmware(out: Path) -> None:
    """Write out the Pi installer and the Arduino sketch.

    DIR/firmware_config holds them, with the board settings, the boot settings and the systemd unit. The rest of DIR is
    this program's source, which the installer installs.
    """
    out, project = out.expanduser(), BUNDLED if BUNDLED.is_dir() else PACKAGE.parent
    try:
        if out.exists() and any(out.iterdir()):
            raise StorageError(f"{out} is not empty, and nothing in it is replaced: name a new folder with --out")
        shutil.copytree(PACKAGE, out / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__", BUNDLED.name))
        shutil.copytree(project / "firmware_config", out / "firmware_config")
        for name in "pyproject.toml", "README.md":
            shutil.copy(project / name, out)
    except OSError as error:
        raise StorageError(f"cannot write to {out}: {error.strerror or error}") from None
    logger.info("wrote %s; on a Pi, its install.sh sets up the service", out / "firmware_config")
