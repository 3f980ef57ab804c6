"""The half that runs under emulation, in one process since starting is slow. Arguments: FOLDER PART..."""

import platform
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge_tracker.cli import main as edge_tracker
from edge_tracker.engines.methods import MODULES
from edge_tracker.validation.golden import track_hash
from tools.arm import instructions, neon
from tools.arm.findings import Findings

STARTED = time.monotonic()


def examine(folder: Path, parts: Sequence[str]) -> Findings:
    # The kernels are found first, so that a wrong name fails early.
    kernels = neon.find_kernels([*neon.VECTOR_KERNELS, neon.SCALAR_KERNEL])
    findings = Findings(platform.machine(), np.__version__)
    for method in MODULES:  # The other parts need the compiled kernels too.
        _announce(f"compiling or loading {method}")
        hashed = track_hash(method)
        if "golden" in parts:
            findings.hashes[method] = hashed
    if "neon" in parts:
        for name, kernel in kernels.items():
            _announce(f"reading the machine code of {name}")
            assemblies = neon.assemblies(kernel)
            (folder / f"{name}.s").write_text("".join(assemblies))
            findings.neon[name] = [neon.vector_arithmetic(assembly) for assembly in assemblies]
    if "instructions" in parts:  # They are counted before the recorder starts any thread.
        _announce("counting instructions")
        findings.known_loop = instructions.count_known_loop()
        findings.instructions = instructions.count_frames(MODULES) | instructions.count_unattended()
    if "replay" in parts:
        findings.recordings = {method: _record(method, folder) for method in MODULES}
    _announce("done")
    return findings


def _record(method: str, folder: Path) -> str:
    _announce(f"recording {method}")
    recordings = tempfile.mkdtemp(prefix=f"{method}-", dir=folder)
    options = ["--method", method, "--record", recordings, "--set", "record.seconds=0.5"]
    if status := edge_tracker(
        ["run", "sim:translation", *options, "--log", f"{recordings}/run.csv"], standalone_mode=False
    ):
        sys.exit(status)
    return str(max(Path(recordings).glob("*-exit.etrec")))


def _announce(step: str) -> None:
    print(f"{time.monotonic() - STARTED:5.0f} s  {step}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    examine(out, sys.argv[2:]).save(out)
