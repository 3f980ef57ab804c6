import csv

import numpy as np
import pytest

from edge_tracker.simulator import load_scene, scene_names
from edge_tracker.sources.folders import open_folder
from tests.support import run_command

SCENE = """
width = 160
height = 120
frame_count = 12
camera = { drop_every = 5, noise = 0 }
[[things]]
x = 50
y = 60
path = [{ frame = 11, x = 100.5 }]
hidden = [{ first = 6, last = 7 }]
"""


@pytest.fixture
def scene_file(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(SCENE)
    return path


@pytest.mark.parametrize(("flags", "mean_error"), [((), 5), (("--images",), 0.5)])
def test_the_clip_reads_back_as_the_scene_with_its_truth(tmp_path, scene_file, flags, mean_error):
    assert run_command("simulate", scene_file, "--out", tmp_path / "clip", *flags).returncode == 0
    scene = load_scene(tmp_path / "clip" / "scene.toml")
    with open_folder(tmp_path / "clip") as clip:
        for read, box, frame in zip(clip, clip.truth, scene.frames(), strict=True):
            assert np.abs(read.y.astype(int) - frame.y).mean() < mean_error
            assert box == (None if frame.index in (6, 7) else pytest.approx(scene.box(frame.index), abs=1e-4))
    rows = list(csv.DictReader((tmp_path / "clip" / "truth.csv").read_text().splitlines()))
    assert [(row["frame"], float(row["visibility"])) for row in rows[3:6]] == [("3", 1), ("5", 1), ("6", 0)]


@pytest.mark.parametrize("name", ["video.mp4", "groundtruth.txt", "scene.toml"])
def test_a_users_file_is_never_replaced(tmp_path, scene_file, name):
    (tmp_path / name).write_text("mine")
    result = run_command("simulate", scene_file, "--out", tmp_path)
    assert result.returncode == 1
    assert f"{name} exists already" in result.stderr
    assert (tmp_path / name).read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {name, scene_file.name}


def test_a_bad_scene_or_folder_gets_the_cause(tmp_path, scene_file):
    result = run_command("simulate", "demo", "--out", scene_file)
    assert (result.returncode, "cannot write a clip" in result.stderr) == (1, True)
    scene_file.write_text(SCENE.replace("hidden", "hiden"))
    result = run_command("simulate", scene_file, "--out", tmp_path / "clip")
    assert (result.returncode, "unknown field `hiden`" in result.stderr) == (2, True)
    assert not (tmp_path / "clip").exists()


def test_the_named_scenes_are_listed():
    assert [line.split()[0] for line in run_command("simulate", "--list").stdout.splitlines()] == scene_names()
