import re
import shlex
import subprocess
import sys

import pytest

from edge_tracker.cli.checks import installation
from edge_tracker.cli.run import run
from edge_tracker.config import load_settings
from tests.support import ROOT, require_tool

FOLDER = ROOT / "firmware_config"
UNIT = (FOLDER / "edge-tracker.service").read_text()
KEYS = dict(re.findall(r"^(\w+)=(.*)$", UNIT, re.MULTILINE))


@pytest.mark.parametrize("board", ["zero2w", "pi4", "pi5"])
def test_a_boards_settings_load_as_shipped_and_with_every_example_on(board, tmp_path):
    path = FOLDER / "settings" / f"{board}.toml"
    shipped = load_settings(path, {})
    assert (shipped.source.name, shipped.web.listen) == ("picamera", None)
    assert shipped.log.keep_mb

    (tmp_path / "all.toml").write_text(re.sub(r"^# (?=\w+ = )", "", path.read_text(), flags=re.MULTILINE))
    examples = load_settings(tmp_path / "all.toml", {})
    assert examples.web.listen == "0.0.0.0:8080"
    assert examples.serial.port == ("/dev/ttyAMA0" if board == "pi5" else "/dev/serial0")
    assert examples.record.folder.startswith(str(installation.STATE_FOLDER))


def private_run_folder():
    """As root, systemd-analyze leaves a file in /run. Where mounting is allowed, it gets a /run of its own."""
    prefix = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /run && exec "$0" "$@"']
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def analyze(folder, text, *arguments):
    """The program is not installed here, and systemd checks that it exists."""
    unit = folder / "edge-tracker.service"
    unit.write_text(text.replace(KEYS["ExecStart"].split()[0], sys.executable))
    program = require_tool("systemd-analyze")
    command = [*private_run_folder(), program, *arguments, unit]
    return subprocess.run(command, capture_output=True, text=True)


def test_systemd_accepts_the_unit_and_would_refuse_a_misspelt_key(tmp_path):
    verify = "verify", "--recursive-errors=no"
    result = analyze(tmp_path, UNIT, *verify)
    assert result.returncode == 0, result.stderr
    assert analyze(tmp_path, UNIT.replace("WatchdogSec", "WatchdogSecs"), *verify).returncode != 0


def test_systemd_rates_the_unit_as_hardened(tmp_path):
    result = analyze(tmp_path, UNIT, "security", "--offline=true", "--threshold=30")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_unit_the_command_and_the_doctor_agree():
    program, subcommand, *arguments = shlex.split(KEYS["ExecStart"])
    options = run.make_context(subcommand, arguments).params
    assert program == f"{installation.PROGRAM_FOLDER}/bin/edge-tracker"
    assert options["config"] == installation.SETTINGS_FILE
    assert options["log"] == f"{installation.LOG_FOLDER}/track.csv"
    assert {KEYS[key] for key in ("User", "StateDirectory", "CacheDirectory", "LogsDirectory")} == {installation.NAME}
    assert (KEYS["Type"], KEYS["Restart"]) == ("notify", "always")
    assert int(KEYS["WatchdogSec"]) > 0


def test_shell_scripts_pass_shellcheck():
    scripts = [FOLDER / "install.sh", ROOT / ".ci/run", ROOT / "tools/benchmark", *ROOT.glob("tools/**/*.sh")]
    result = subprocess.run([require_tool("shellcheck"), *scripts], capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == 0, result.stdout
