"""Real picamera2 on libcamera's virtual camera, in the root that tools/camera_rig/build.sh makes."""

import os
import subprocess
from pathlib import Path

from tests.support import BUILD, ROOT, missing


def require_camera_rig():
    root = Path(os.environ.get("EDGE_TRACKER_CAMERA_RIG", BUILD / "camera-rig"))
    if not (root / "opt/frames/0.jpg").exists():
        missing("the camera rig is not built: run `make test-tools`")
    if os.geteuid() != 0:
        missing("the camera rig needs root")


def rig_command(*command):
    """The current folder keeps its path inside."""
    require_camera_rig()
    return [ROOT / "tools/camera_rig/enter.sh", *map(str, command)]


def run_in_rig(*command, cwd):
    return subprocess.run(rig_command(*command), cwd=cwd, capture_output=True, text=True, timeout=500)
