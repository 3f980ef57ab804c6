import json
import subprocess
import sys

import pytest

from tests.small_clips import write_small_clips
from tests.support import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_small_clips(tmp_path_factory.mktemp("clips"))


def benchmark(*arguments):
    """Without the script that installs OpenCV's contrib build: meanShift is in the plain one too."""
    command = [sys.executable, "-m", "tools.comparison", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_it_scores_and_times_our_method_beside_a_peer(folder, tmp_path):
    trackers = "--tracker=histogram-colour", "--tracker=histogram-colour-bgr", "--tracker=meanshift"
    result = benchmark(folder, *trackers, "--test=four-way", "--test=absence", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    figures = json.loads((tmp_path / "results.json").read_text())["figures"]
    ours, peer = figures["histogram-colour"], figures["meanShift"]
    assert min(ours["success"], ours["four-way"], figures["histogram-colour-bgr"]["success"]) > 0.5
    assert peer["cutaway false claims"] == 1
    assert ours["speed / meanShift"] == pytest.approx(peer["mean ms"] / ours["mean ms"])
    assert f"{ours['success']:.3f}" in result.stdout
    assert "meanShift" in (tmp_path / "accuracy-against-speed.svg").read_text()


def test_an_unknown_clip_is_named(folder, tmp_path):
    result = benchmark(folder, "--clip=thrid", "--out", tmp_path)
    assert result.returncode == 2
    assert "no clip called thrid" in result.stderr
