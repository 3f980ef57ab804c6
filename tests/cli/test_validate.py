import json
import os
import pty
import shutil
import subprocess
import termios

import pytest
from click.testing import CliRunner

from edge_tracker.cli import main
from edge_tracker.config.tracker import METHOD_SETTINGS
from edge_tracker.core import tables
from edge_tracker.simulator import scene_names
from tests.small_clips import LENGTHS, write_small_clips
from tests.support import BUILD, COMMAND, ROOT, run_command


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_small_clips(tmp_path_factory.mktemp("clips"))


def validate(tmp_path, *arguments, **options):
    result = run_command("validate", *arguments, cwd=tmp_path, timeout=550, **options)
    path = tmp_path / "report" / "report.json"
    assert path.exists(), result.stderr
    report = json.loads(path.read_text())
    assert result.returncode == (0 if report["passed"] else 1)
    assert ("PASS" if report["passed"] else "FAIL") in result.stdout
    return report


def broken(report):
    return [check["name"] for check in report["checks"] if not check["passed"]]


@pytest.mark.parametrize("method", [method for method in METHOD_SETTINGS if method != "background"])
def test_each_method_keeps_the_tolerances_on_the_shipped_scenes(tmp_path, method):
    report = validate(tmp_path, "--method", method)
    assert broken(report) == []
    assert {source["name"] for source in report["sources"]} >= {f"sim:{name}" for name in scene_names()} - {
        "sim:demo",
        "sim:pan-tilt",
    }
    errors = report["quantisation"]["following"]
    assert 0 < errors["position_percent"]["median"] <= 0.1
    assert errors["position_percent"]["p99"] <= 1
    assert max(abs(errors[axis]["bias"]) for axis in ("x_px", "y_px")) < 0.02
    assert report["accuracy"]["integer"]["returns"] == 2


def test_the_background_method_keeps_the_tolerances(tmp_path):
    """Its twin works on the whole frame, and so is too slow for all the scenes."""
    report = validate(tmp_path, "sim:light", "--method", "background")
    assert broken(report) == [] and report["quantisation"]["following"]["position_percent"]["median"] > 0


def test_a_damaged_kernel_table_fails(tmp_path, folder, monkeypatch):
    contents = tables._contents()
    damaged = contents["epanechnikov_q15"].copy()
    damaged[100] ^= 1 << 4
    monkeypatch.setitem(contents, "epanechnikov_q15", damaged)
    result = CliRunner().invoke(main, ["validate", str(folder / "short"), "--report", str(tmp_path)])
    assert result.exit_code == 1
    assert "table epanechnikov_q15, worst" in broken(json.loads((tmp_path / "report.json").read_text()))


def test_truncation_in_place_of_rounding_fails(tmp_path):
    """On a copy of the package with one line changed. It is always in one place, so that its kernels stay cached."""
    home = BUILD / "truncating"
    shutil.rmtree(home / "edge_tracker", ignore_errors=True)
    shutil.copytree(ROOT / "edge_tracker", home / "edge_tracker", ignore=shutil.ignore_patterns("__pycache__"))
    path = home / "edge_tracker" / "core" / "arithmetic.py"
    rounding = "(value + (1 << (bits - 1)) + (value >> 63)) >> bits"
    assert path.read_text().count(rounding) == 1
    path.write_text(path.read_text().replace(rounding, "value >> bits"))
    variables = {"PYTHONPATH": str(home), "EDGE_TRACKER_CACHE": str(home / "cache")}
    report = validate(tmp_path, "sim:translation", env=os.environ | variables)
    assert any(name.startswith("stage") for name in broken(report))


def test_a_folder_of_clips_gives_figures_for_each(tmp_path, folder):
    report = validate(tmp_path, folder)
    assert [(source["name"], source["frames"]) for source in report["sources"]] == [
        (str(folder / name), length) for name, length in LENGTHS.items()
    ]
    assert report["accuracy"]["float"]["success"] > 0.5


def test_a_bare_video_is_checked_for_each_box_and_has_no_accuracy(tmp_path, folder):
    report = validate(tmp_path, folder / "short" / "video.mp4", "--box", "38,48,24,24", "--box", "90,20,40,30")
    assert [source["frames"] for source in report["sources"]] == [20, 20]
    assert report["accuracy"] == {}


def test_a_recording_is_taken_up_with_its_own_settings_and_state(tmp_path):
    settings = "--method=histogram", "--set=tracker.feature=colour", "--set=record.seconds=1"
    assert run_command("run", "sim:translation", "--record", tmp_path / "kept", *settings).returncode == 0
    report = validate(tmp_path, tmp_path / "kept")
    assert (report["settings"]["method"], report["settings"]["feature"]) == ("histogram", "colour")
    assert 0 < report["frames"] < 120
    assert report["quantisation"]["following"]["frames"] == report["frames"]
    relearnt = validate(tmp_path, tmp_path / "kept", "--method=scale-space")
    assert relearnt["quantisation"]["following"]["frames"] == report["frames"] - 1


def test_a_recording_of_a_whole_run_gives_the_figures_of_its_source(tmp_path, folder):
    source = folder / "short" / "video.mp4", "--box=38,48,24,24", "--box=90,20,40,30"
    assert run_command("run", *source, "--record", tmp_path / "kept").returncode == 0
    direct, recorded = validate(tmp_path, *source), validate(tmp_path, max((tmp_path / "kept").iterdir()))
    assert [source["name"].rpartition(", ")[2] for source in recorded["sources"]] == ["target 1", "target 2"]
    assert recorded["quantisation"] == direct["quantisation"]


def test_a_terminal_shows_a_progress_bar(tmp_path, folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "validate", folder / "short"], stdout=subprocess.DEVNULL, stderr=theirs, cwd=tmp_path)
    assert b"0/20" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["nothing.mp4"], 1, "no such file"),
        (["sim:nothing"], 2, "named scenes"),
        (["sim:demo,loop"], 2, "has no end"),
        (["picamera"], 2, "has no end"),
        (["short/video.mp4"], 2, "give --box"),
        (["short", "--box", "900,900,20,20"], 2, "short: "),
    ],
)
def test_a_bad_source_gets_the_cause(tmp_path, folder, arguments, code, cause):
    result = run_command("validate", *arguments, "--report", tmp_path, cwd=folder)
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert not list(tmp_path.glob("report.*"))


def test_another_programs_report_is_not_replaced(tmp_path):
    (tmp_path / "report.html").write_text("<h1>Sales</h1>")
    result = run_command("validate", "--report", tmp_path)
    assert (result.returncode, "is not a report of this kind" in result.stderr) == (1, True)
    assert (tmp_path / "report.html").read_text() == "<h1>Sales</h1>"
