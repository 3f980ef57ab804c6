"""What is kept of a rig between runs: its calibration, and where it was left."""

import hashlib
import logging
from pathlib import Path
from typing import Literal

import msgspec

from edge_tracker.config.folders import state_folder
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.source import SourceSettings
from edge_tracker.config.steer import Degrees, SteerSettings
from edge_tracker.steering.calibration import Calibration
from edge_tracker.storage.files import replaced_atomically

LARGEST_FILE_BYTES = 1 << 16

logger = logging.getLogger(__name__)


class StoredRig(msgspec.Struct, frozen=True):
    version: Literal[1] = 1
    calibration: Calibration | None = None
    position_deg: tuple[Degrees, Degrees] | None = None


def stored_rig_path(steer: SteerSettings, source: SourceSettings) -> Path:
    """A setting that changes how orders show in the picture gives another file, and so a new calibration."""
    rig = steer.rig, steer.channels, steer.i2c_bus, steer.i2c_address, steer.counts_per_degree
    simulated = steer.sim_takes, steer.sim_lens_deg, steer.sim_delay_ms, steer.sim_backlash_deg
    camera = hide_passwords(str(source.name)), source.camera, source.size, source.frame_rate
    key = repr((rig, simulated if steer.kind == "sim" else (), camera, source.full_view, source.flip))
    return state_folder() / "steering" / f"{steer.kind}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


def load_rig(path: Path) -> StoredRig:
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(file.read(LARGEST_FILE_BYTES), type=StoredRig)
    except FileNotFoundError:
        return StoredRig()
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        logger.warning("steering: the rig is calibrated afresh, since %s cannot be read: %s", path, error)
        return StoredRig()


def save_rig(path: Path, rig: StoredRig) -> None:
    try:
        with replaced_atomically(path) as file:
            file.write(msgspec.json.encode(rig))
    except OSError as error:
        logger.warning("steering: cannot store the calibration in %s: %s", path, error.strerror)
