from pathlib import Path

import pytest

from edge_tracker.sources.recording import RecordingSource
from edge_tracker.validation.golden import GOLDEN
from tests.methods import METHODS, every_method
from tests.support import run_command
from tools.arm.findings import Findings
from tools.arm.instructions import KNOWN_COUNT
from tools.arm.neon import SCALAR_KERNEL, VECTOR_KERNELS, vector_arithmetic
from tools.arm.verdicts import MOST_INSTRUCTIONS, judge

pytestmark = pytest.mark.timeout(4200)

LOOP = ".LBB0_2:\n\tldr\tq1, [x0], #16\n\t{}\n\tsubs\tx1, x1, #8\n\tb.ne\t.LBB0_2\n"
MULTIPLY = "smlal\tv0.4s, v1.4h, v2.4h"


@pytest.fixture
def findings(arm_check):
    return Findings.load(arm_check.folder)


def test_the_command_passes_on_aarch64_with_bookworms_numpy(arm_check, findings, capsys):
    with capsys.disabled():
        print("\n" + arm_check.output)
    assert (findings.machine, findings.numpy) == ("aarch64", "1.24.2")
    assert arm_check.process.returncode == 0


def test_every_method_gives_its_golden_hash(findings):
    assert findings.hashes == {method: GOLDEN[method] for method in METHODS}


@pytest.mark.parametrize("kernel", VECTOR_KERNELS)
def test_a_hot_loop_compiles_to_neon(findings, kernel):
    assert findings.neon[kernel] and all(findings.neon[kernel])


def test_a_scalar_loop_does_not_pass_for_neon(findings):
    assert findings.neon[SCALAR_KERNEL] == [[]]


def test_instructions_are_counted_truly_for_every_method(findings):
    assert findings.known_loop == pytest.approx(KNOWN_COUNT, rel=0.01)
    assert all(findings.instructions[method]["tracking"] > 0 for method in METHODS)


def test_the_default_method_keeps_within_its_instructions(findings):
    assert all(findings.instructions["fused"][state] <= most for state, most in MOST_INSTRUCTIONS["fused"].items())


@every_method
def test_a_recording_from_the_middle_of_a_track_replays_here_to_the_bit(findings, method):
    with RecordingSource(Path(findings.recordings[method])) as source:
        assert source.recording.settings.method == method
        assert source.recording.targets and source.first_box()[0] > 60
    result = run_command("replay", findings.recordings[method])
    assert result.returncode == 0, result.stderr
    assert "identical" in result.stderr and "on aarch64" in result.stderr


@pytest.mark.parametrize(
    ("assembly", "found"),
    [
        (LOOP.format(MULTIPLY), ["smlal"]),
        (LOOP.format("madd\tw2, w3, w4, w2"), []),
        (LOOP.format("movi\tv0.2d, #0"), []),
        (f"\t{MULTIPLY}\n" + LOOP.format("nop") + f"\t{MULTIPLY}\n", []),
        (LOOP.format(MULTIPLY).replace("b.ne\t.LBB0_2", "b.ne\t.LBB0_21"), []),
    ],
    ids=["vector", "scalar", "only moves", "outside the loop", "no loop"],
)
def test_only_vector_arithmetic_in_a_loop_counts(assembly, found):
    assert vector_arithmetic(assembly) == found


@pytest.mark.parametrize(
    "fault",
    [
        {"hashes": {"histogram": GOLDEN["scale-space"]}},
        {"neon": {VECTOR_KERNELS[0]: [["mla"], []]}},
        {"neon": {VECTOR_KERNELS[0]: []}},
        {"neon": {SCALAR_KERNEL: [["mla"]]}},
        {"known_loop": KNOWN_COUNT // 2, "instructions": {"histogram": {"tracking": 1}}},
        {"recordings": {"histogram": "absent.etrec"}},
    ],
)
def test_each_fault_fails(fault):
    assert {verdict.passed for verdict in judge(Findings("aarch64", "1.24.2", **fault))} == {False}


@pytest.mark.parametrize(("count", "passes"), [(3_000_000, True), (3_000_001, False)])
def test_a_frame_over_its_limit_of_instructions_fails(count, passes):
    findings = Findings("aarch64", "1.24.2", known_loop=KNOWN_COUNT, instructions={"fused": {"tracking": count}})
    assert all(verdict.passed for verdict in judge(findings)) == passes
