"""The real command on real picamera2, from a painted target to a broker, a serial port and the log."""

import csv
import json
import math
import subprocess
from contextlib import contextmanager
from datetime import datetime

import pytest

from edge_tracker.simulator import load_scene
from tests.camera_rig import rig_command
from tests.support import wait_until
from tools.rigs.broker import Broker, Subscriber
from tools.rigs.serial_port import SerialPeer

SCENE_TEXT = """
frame_count = 90
[[things]]
x = 120
y = 140
width = 40
path = [{frame = 89, x = 300, y = 200}]
"""
FIRST_COMPILE_S = 400


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE_TEXT)
    return load_scene(str(tmp_path / "scene.toml"))


@contextmanager
def service(folder, *flags):
    """The scene stands still until the file `go` exists. The run ends with SIGTERM, and must end well."""
    rig = ["python3", "-m", "tools.camera_rig.run", "--wait-for=go", "--dead-while=dead", "--journal=journal"]
    command = rig_command(*rig, "scene.toml", "run", "picamera", "--log", "track.csv", *flags)
    with (
        (folder / "messages").open("w+") as messages,
        subprocess.Popen(command, cwd=folder, stderr=messages) as process,
    ):
        try:
            wait_until(lambda: rows(folder) or process.poll() is not None, FIRST_COMPILE_S)
            assert process.poll() is None
            yield
            process.terminate()
            # A process that takes 2 s ends itself with status 1.
            assert process.wait(30) == 0
        finally:
            process.kill()
            messages.seek(0)
            print(text := messages.read())
    assert "Traceback" not in text


def whole_lines(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []


def rows(folder):
    return list(csv.DictReader(whole_lines(folder / "track.csv")))


def box_of(row):
    return [float(row[side]) for side in "xywh"]


def last_state(folder):
    return rows(folder)[-1]["state"]


def test_the_same_track_reaches_the_broker_the_port_and_the_log(tmp_path, scene):
    with Broker(tmp_path) as broker, Subscriber(broker) as heard, SerialPeer(tmp_path) as peer:
        with service(tmp_path, "--box", "100,120,40,40", "--mqtt", broker.url(), "--serial", peer.path):
            wait_until(lambda: heard.json("unit/track") and peer.tracks())
            (tmp_path / "go").touch()
            wait_until(lambda: box_of(rows(tmp_path)[-1])[0] > 275)
        wait_until(lambda: heard.texts("unit/available")[-1] == "offline")
        messages, lines = heard.json("unit/track"), peer.tracks()

    logged = {int(row["frame"]): row for row in rows(tmp_path)}
    assert {row["state"] for row in logged.values()} == {"tracking"}
    painted = [json.loads(line) for line in whole_lines(tmp_path / "journal")]
    for row in logged.values():
        captured = datetime.fromisoformat(row["utc"]).timestamp()
        shown = min(painted, key=lambda capture: abs(capture["captured"] - captured))["shown"]
        x, y, w, h = box_of(row)
        assert math.dist((x + w / 2, y + h / 2), scene.box(shown).centre) < 3

    for message in messages:
        assert box_of(message) == box_of(logged[message["frame"]])
    for line in lines:
        assert [line.x, line.y, line.w, line.h] == pytest.approx(box_of(logged[line.frame]), abs=0.501)
    # A live link may skip a frame on a loaded machine, but not many.
    in_all_three = {message["frame"] for message in messages} & {line.frame for line in lines}
    moving = {frame for frame, row in logged.items() if 105 < box_of(row)[0] < 275}
    assert len(in_all_three & moving) >= 0.8 * len(moving) > 20


def test_a_camera_that_dies_shows_as_a_gap_and_comes_back(tmp_path, scene):
    with service(tmp_path, "--box", "100,120,40,40"):
        (tmp_path / "dead").touch()
        wait_until(
            lambda: "trying again" in (tmp_path / "messages").read_text() and last_state(tmp_path) == "no_signal"
        )
        (tmp_path / "dead").unlink()
        wait_until(lambda: last_state(tmp_path) == "tracking")
        (tmp_path / "dead").touch()
        wait_until(lambda: last_state(tmp_path) == "no_signal")

    logged = rows(tmp_path)
    states, times = [row["state"] for row in logged], [float(row["time"]) for row in logged]
    silence = states.index("no_signal")
    back = states.index("tracking", silence)
    assert times == sorted(times)
    assert times[silence] - times[silence - 1] < 2
    assert int(logged[back]["frame"]) - int(logged[silence]["frame"]) > 30
    assert logged[back]["id"] == "1"


def test_one_setting_each_turns_the_picture_and_names_the_lens(tmp_path, scene):
    with service(
        tmp_path, "--box", "500,320,40,40", "--set", "source.flip=both", "--set", "source.field_of_view_deg=90"
    ):
        (tmp_path / "go").touch()
        wait_until(lambda: last_state(tmp_path) == "tracking" and box_of(rows(tmp_path)[-1])[0] < 322)

    last = rows(tmp_path)[-1]
    angles = [math.degrees(math.atan(offset / 320)) for offset in (20, -40)]
    assert [float(last["pan_deg"]), float(last["tilt_deg"])] == pytest.approx(angles, abs=0.6)
