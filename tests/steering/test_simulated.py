"""The whole loop on rendered scenes, with the real tracker."""

import json
import re

import numpy as np
import pytest

from edge_tracker import Tracker
from edge_tracker.cli.run import run
from edge_tracker.errors import SettingError
from edge_tracker.simulator import Camera, Key, Scene, Thing
from edge_tracker.simulator.rig import Mechanics
from tests.support import run_command
from tools.steering.cases import CASES
from tools.steering.rendered import follow_rendered
from tools.steering.trial import Setup

SCENE = """
frame_count = 60
width = 320
height = 240
[[things]]
x = 220
y = 90
path = [{ frame = 40, x = 420, y = 120 }]
"""


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE)
    return f"sim:{tmp_path / 'scene.toml'}"


def last_error_px(result):
    return float(re.search(r"steering error: .* last ([\d.]+) px", result.stderr)[1])


@pytest.mark.parametrize(("name", "lens_deg", "takes_speeds"), [("step", 20, True), ("pillar", 66, False)])
def test_pictures_confirm_the_model(name, lens_deg, takes_speeds):
    setup = Setup(lens_deg, Mechanics(takes_speeds, 0.12))
    course = CASES[name].course(setup.px_per_degree)
    trace = follow_rendered(setup, course)
    assert all(figure.measure(trace, course) < figure.bar for figure in CASES[name].figures)


def test_it_calibrates_once_keeps_the_target_follows_and_replays_to_the_bit(scene, tmp_path, state_folder):
    command = "run", scene, "--steer", "sim", "--set", "source.flip=both"
    first = run_command(*command, "--record", tmp_path / "recordings", "--log", "-")
    assert "calibrated: pan turns the view left" in first.stderr
    assert {json.loads(line)["state"] for line in first.stdout.splitlines()} <= {"tracking", "coasting"}
    assert last_error_px(first) < 15
    replay = run_command("replay", tmp_path / "recordings")
    assert "the replay is identical" in replay.stdout + replay.stderr

    second = run_command(*command)
    assert "calibrated" not in second.stderr
    assert len(second.stdout.splitlines()) == 60
    assert last_error_px(second) < 15

    (stored,) = (state_folder / "steering").iterdir()
    stored.write_text(stored.read_text()[:40])
    third = run_command(*command)
    assert "cannot be read" in third.stderr and "calibrated:" in third.stderr


def test_a_picture_with_no_texture_is_named_once_and_nothing_moves(tmp_path):
    blank = SCENE + 'hidden = [{ first = 0, last = 59 }]\n[background]\npattern = "plain"\n'
    (tmp_path / "blank.toml").write_text(blank.replace("path =", "# path ="))
    result = run_command("run", f"sim:{tmp_path / 'blank.toml'}", "--steer", "sim", "--box", "10,10,40,40")
    assert result.stderr.count("too little texture") == 1
    assert "mean 67.1 px, worst 67.1 px" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--steer", "servo"], "steer.rig must be sim, serial"),
        (["--steer", "visca://camera:99999"], "steer.rig must be"),
        (["--steer", "sim", "--method", "background"], "needs a fixed camera"),
        (["--steer", "serial"], "add --serial PORT"),
        (["--steer", "pwm"], "needs a live camera"),
        (["--steer", "pwm", "--set", "steer.pan_limits_deg=-120,0"], "within ±90"),
        (["--steer", "sim", "--set", "steer.home_deg=0,-50"], "within the limits"),
    ],
)
def test_a_wrong_setting_is_named(scene, arguments, advice):
    with pytest.raises(SettingError, match=advice):
        run.main([scene, *arguments], standalone_mode=False)


@pytest.mark.parametrize("arithmetic", ["integer", "float"])
def test_a_tracker_that_is_told_of_a_turn_sees_a_target_that_never_moved(arithmetic):
    scene = Scene([Thing(x=200, y=100)], 6, 320, 240, camera=Camera(path=[Key(2, 0, 0), Key(3, 120, -60)]))
    tracker = Tracker(arithmetic=arithmetic)
    tracker.init(scene.frame(0), scene.box(0))
    for index in range(1, 6):
        tracker.shift(*((-120, 60) if index == 3 else (0, 0)))
        track = tracker.update(scene.frame(index))
        assert track.state == "tracking"
        assert track.box.centre == pytest.approx(scene.box(index).centre, abs=3)
        assert np.hypot(*track.velocity) < 60

    tracker.shift(-8000, 8000)
    Tracker(arithmetic=arithmetic).restore(tracker.snapshot())
    with pytest.raises(SettingError, match="whole numbers"):
        tracker.shift(1.5, 0)
