import csv
import re
from itertools import groupby

import cv2
import pytest

from edge_tracker.simulator import load_scene
from tests.support import run_command


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Run in a folder that already holds a file of the video's name."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "demo-output").mkdir()
    (folder / "demo-output" / "demo.mp4").write_text("mine")
    result = run_command("demo", cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "demo-output", result.stdout


def test_it_prints_accuracy_and_speed(demo):
    _, printed = demo
    assert float(re.search(r"success +([\d.]+)", printed)[1]) > 0.6
    assert float(re.search(r"speed +([\d.]+) ms", printed)[1]) > 0


def test_it_leaves_a_whole_video_and_replaces_nothing(demo):
    folder, printed = demo
    assert (folder / "demo.mp4").read_text() == "mine"
    assert "demo-output/demo.0001.mp4" in printed
    video = cv2.VideoCapture(str(folder / "demo.0001.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == load_scene("demo").frame_count


def test_a_target_that_comes_back_keeps_its_id(demo):
    rows = list(csv.DictReader((demo[0] / "demo.csv").read_text().splitlines()))
    assert {row["id"] for row in rows} == {"1"}
    states = [state for state, _ in groupby(row["state"] for row in rows if row["state"] != "coasting")]
    assert states[-3:] == ["tracking", "lost", "tracking"]
    assert float(rows[-1]["x"]) == pytest.approx(load_scene("demo").box(len(rows) - 1).x, abs=10)
