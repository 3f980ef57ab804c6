"""The host's judgement of what the emulated process found."""

import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from edge_tracker.validation.golden import track_hash
from tools.arm.findings import Findings
from tools.arm.instructions import KNOWN_COUNT
from tools.arm.neon import SCALAR_KERNEL

COUNTER_TOLERANCE = 0.01  # The call into the known loop is counted with it.
MOST_INSTRUCTIONS = {"fused": {"tracking": 3_000_000, "coasting": 10_000_000, "lost": 10_000_000}}


class Verdict(NamedTuple):
    passed: bool
    part: str
    text: str

    def __str__(self) -> str:
        return f"{'ok' if self.passed else 'FAIL':6}{self.part:14}{self.text}"


def judge(findings: Findings) -> Iterator[Verdict]:
    for method, there in findings.hashes.items():
        here = track_hash(method)
        yield Verdict(there == here, "golden", f"{method}: {there} there, {here} here")
    for name, signatures in findings.neon.items():
        yield _judge_kernel(name, signatures)
    if findings.instructions:
        is_true = abs(findings.known_loop / KNOWN_COUNT - 1) < COUNTER_TOLERANCE
        yield Verdict(is_true, "instructions", f"a loop of {KNOWN_COUNT:,} counts as {findings.known_loop:,}")
        for method, medians in findings.instructions.items():
            counts = ", ".join(f"{median:,} {state}" for state, median in medians.items())
            limits = MOST_INSTRUCTIONS.get(method, {}).items()
            excess = "".join(f"; {state} is over {most:,}" for state, most in limits if medians.get(state, 0) > most)
            yield Verdict(is_true and not excess, "instructions", f"{method}, a frame: {counts}{excess}")
    for method, path in findings.recordings.items():
        command = [sys.executable, "-m", "edge_tracker", "replay", path]
        replay = subprocess.run(command, capture_output=True, text=True)
        yield Verdict(replay.returncode == 0, "replay", f"{method}: {replay.stderr.strip()}")


def _judge_kernel(name: str, signatures: list[list[str]]) -> Verdict:
    if not signatures:
        return Verdict(False, "neon", f"{name}: no method calls it")
    found = "; ".join(" ".join(arithmetic) or "no vector arithmetic" for arithmetic in signatures)
    if name == SCALAR_KERNEL:
        return Verdict(not any(signatures), "neon", f"{name}, the scalar control: {found}")
    return Verdict(all(signatures), "neon", f"{name}: {found}")
