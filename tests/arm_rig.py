"""`python -m tools.arm`, run in the background in the rig that tools/arm/build.sh makes."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from tests.support import BUILD, ROOT


def why_unavailable():
    root = Path(os.environ.get("EDGE_TRACKER_ARM_RIG", BUILD / "arm-rig"))
    if not shutil.which("qemu-aarch64") or not (root / "opt/counter.so").exists():
        return "the ARM rig is not built: run `make test-tools`"
    return None


class ArmCheck:
    """At the lowest priority, so that tests which keep pace with a camera are not disturbed."""

    def __init__(self, folder):
        self.folder = folder
        command = ["nice", "-n", "19", sys.executable, "-m", "tools.arm", "--out", folder]
        with (folder / "output.txt").open("w") as output:
            self.process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output, process_group=0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    @property
    def output(self):
        return (self.folder / "output.txt").read_text()

    def finished(self):
        self.process.wait()
        assert (self.folder / "findings.json").exists(), self.output
        return self
