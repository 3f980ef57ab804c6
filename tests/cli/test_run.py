import json
import os
import pty
import signal
import socket
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress

import cv2
import pytest

from edge_tracker.config import Settings
from edge_tracker.tracker import warm_up
from tests.runtime.scripts import box_at, frames, read_rows
from tests.support import COMMAND, run_command, wait_until

BOX = ",".join(map(str, box_at(0)))
CAMERA_LIKE = "sim:translation,loop", "--realtime"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    warm_up(Settings().tracker)


@pytest.fixture
def clip(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (320, 240))
    for frame in frames(0, 40):
        writer.write(frame.to_bgr())
    writer.release()
    return tmp_path / "clip.avi"


@contextmanager
def running(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with subprocess.Popen([*COMMAND, "run", *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_rows(path, count):
    wait_until(lambda: path.exists() and len(read_rows(path)) >= count, timeout=60)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "edge_tracker", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in ("demo", "run", "validate", "simulate", "replay", "doctor"))
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and not imported & {"numba", "cv2", "aiohttp", "paho", "matplotlib"}


def test_a_video_gives_a_log_a_video_and_a_summary_and_is_never_overwritten(clip, tmp_path):
    before = clip.read_bytes()
    result = run_command("run", clip, "--box", BOX, "--log", tmp_path / "log.csv", "--video", clip)
    assert (result.returncode, result.stdout) == (0, "")
    assert "target 1 at 44,64,32,32 is" in result.stderr and "40 frames in" in result.stderr
    assert float(read_rows(tmp_path / "log.csv")[39]["x"]) == pytest.approx(box_at(39)[0], abs=8)
    assert clip.read_bytes() == before and "clip.0001.avi" in result.stderr
    assert cv2.VideoCapture(str(tmp_path / "clip.0001.avi")).get(cv2.CAP_PROP_FRAME_COUNT) == 40


def test_a_settings_file_alone_will_do_and_piped_records_are_json_lines(clip, tmp_path):
    (tmp_path / "run.toml").write_text(f'[source]\nname = "{clip}"\n[targets]\nboxes = ["{BOX}", {list(box_at(0, 1))}]')
    result = run_command("run", "--config", tmp_path / "run.toml", "--set", "source.field_of_view_deg=90")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(record["frame"], record["id"]) for record in records] == [(n, i) for n in range(40) for i in (1, 2)]
    assert records[0]["pan_deg"] == pytest.approx(-32.005, abs=0.001)


def test_the_first_box_comes_from_the_first_frame_with_ground_truth(tmp_path):
    for frame in frames(0, 4):
        cv2.imwrite(str(tmp_path / f"{frame.index}.png"), frame.to_bgr())
    (tmp_path / "groundtruth.txt").write_text("NaN,NaN,NaN,NaN\n" + "46,64,32,32\n" * 3)
    records = [json.loads(line) for line in run_command("run", tmp_path).stdout.splitlines()]
    assert [(record["state"], record["x"]) for record in records[:2]] == [("idle", None), ("tracking", 46)]


def test_a_video_that_ends_early_keeps_its_records_and_says_so(clip):
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    result = run_command("run", clip, "--box", BOX)
    assert 10 < len(result.stdout.splitlines()) < 40 and "the records so far are kept" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "no source"),
        (["missing.mp4", "--box", BOX], 1, "no such file"),
        (["sim:translation", "--box", "1,2,3"], 2, "four numbers"),
        (["sim:translation", "--box", "900,900,20,20"], 2, "outside"),
        (["sim:translation", "--set", "tracker.colour=1"], 2, "unknown setting tracker.colour"),
        (["sim:translation", "--config", "missing.toml"], 2, "missing.toml"),
        (["sim:translation", "rtsp://me:hunter2@camera.invalid"], 2, "me:***@"),
    ],
)
def test_a_wrong_call_names_its_cause_and_leaves_no_file(tmp_path, arguments, status, message):
    result = run_command("run", *arguments, "--log", "log.csv", "--video", "out.mp4", cwd=tmp_path)
    assert result.returncode == status and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_the_run_quietly():
    with running("sim:translation,loop") as process:
        assert json.loads(process.stdout.readline())["frame"] == 0
        process.stdout.close()
        assert process.wait(30) == 0
        assert len(process.stderr.read().splitlines()) == 1  # That line is the verdict.


def test_a_terminal_gets_a_progress_bar_and_no_records():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    with running("sim:translation", stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"/120 [" in shown and b"120 frames in" in shown and b'"frame"' not in shown


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_run_with_all_flushed_and_systemd_told(tmp_path, number, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"edge-tracker-test-{os.getpid()}-{number}"
        systemd.bind(f"\0{name}")
        systemd.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        outputs = "--log", tmp_path / "log.csv", "--video", tmp_path / "out.mp4", "--record", tmp_path / "kept"
        with running(*CAMERA_LIKE, *outputs) as process:
            notices = [systemd.recv(99) for _ in range(4)]
            assert notices[1:] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            process.send_signal(number)
            # A run that has not closed its outputs within 2 s is ended with the status 1.
            assert process.wait(30) == 0
            messages = process.stderr.read().decode()
        assert b"STOPPING=1" in iter(lambda: systemd.recv(99), b"")
    assert f"stopped after {len(read_rows(tmp_path / 'log.csv'))} frames" in messages
    assert cv2.VideoCapture(str(tmp_path / "out.mp4")).read()[0]
    assert "identical" in run_command("replay", tmp_path / "kept").stderr


def test_a_signal_ends_a_run_that_waits_for_an_unread_pipe():
    with running("sim:translation,loop", *["--box", "300,220,40,40"] * 16, pipesize=4096) as process:
        process.stdout.readline()
        time.sleep(1.5)  # This only makes it likely that the run is waiting. The test holds either way.
        process.terminate()
        assert process.wait(30) == 0
        assert b"did not reach standard output" in process.stderr.read()


def test_p1_after_a_kill_the_log_is_whole_and_the_target_is_looked_for_again(tmp_path, state_folder):
    arguments = *CAMERA_LIKE, "--log", tmp_path / "log.csv", "--set", "targets.remember=true"
    with running(*arguments, "--box", "300,220,40,40"):
        wait_for_rows(tmp_path / "log.csv", 5)
        wait_until(lambda: list(state_folder.glob("last-targets/*.json")))
    assert (tmp_path / "log.csv").read_text().endswith("\n")
    with running(*arguments, "--set", "targets.from_truth=false"):
        wait_for_rows(tmp_path / "log.0001.csv", 1)
        wait_until(lambda: any(row["state"] == "tracking" for row in read_rows(tmp_path / "log.0001.csv")))
    assert {row["id"] for row in read_rows(tmp_path / "log.0001.csv")} == {"1"}


def test_replay_says_whether_the_records_are_the_same(clip, tmp_path):
    options = "--method", "histogram", "--set", "tracker.feature=colour", "--set", "record.seconds=0.5"
    run_command("run", clip, "--box", BOX, "--record", tmp_path / "kept", *options)
    (path,) = (tmp_path / "kept").iterdir()
    same = run_command("replay", path)
    assert same.returncode == 0 and "identical" in same.stderr
    other = run_command("replay", path, "--method", "scale-space")
    assert other.returncode == 1 and "first at frame" in other.stderr
    foreign = run_command("replay", clip)
    assert foreign.returncode == 1 and "not an edge-tracker recording" in foreign.stderr
