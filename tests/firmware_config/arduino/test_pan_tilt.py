"""The sketch as compiled for an Uno, on a simulated ATmega328P."""

import subprocess

import pytest

from edge_tracker.commands import Learn
from edge_tracker.links.serial import lines
from edge_tracker.links.serial.command_reader import CommandReader
from edge_tracker.steering.stored import load_rig
from edge_tracker.track import Record, State
from tests.support import COMMAND, wait_until
from tools.rigs.serial_port import SerialPeer

NO_PULSES = 0, 0
COMPILING_S = 400


def track(x=560, y=40, state=State.TRACKING):
    return lines.track_line(Record(1, 0, 1, state, x - 20, y - 20, 40, 40, 0.9), 20)


def heartbeat():
    return lines.heartbeat_line(Record(1, 0, 1, State.TRACKING), 20, 1, 640, 480)


def play(board, line, times=5, gap_ms=30):
    for _ in range(times):
        board.send(line)
        board.wait(gap_ms)
    return board.look()


def test_it_gives_no_pulses_until_it_is_aimed_whatever_the_target_does(board):
    board.send(heartbeat())
    look = play(board, track())
    assert look[:2] == NO_PULSES
    assert look.led
    assert not play(board, track(state=State.COASTING), times=8).led


def test_it_obeys_the_products_own_bytes_and_then_holds(board, tmp_path, state_folder):
    (tmp_path / "scene.toml").write_text(
        "frame_count = 100000\nwidth = 160\nheight = 120\n[[things]]\nx = 80\ny = 60\n"
    )
    with SerialPeer(tmp_path) as peer:
        flags = "--realtime", "--serial", peer.path, "--steer", "serial", "--set", "steer.home_deg=9,-18"
        with subprocess.Popen([*COMMAND, "run", f"sim:{tmp_path / 'scene.toml'}", *flags]) as process:
            try:
                wait_until(lambda: sum(line.startswith(b"$A") for line, _ in peer.lines) > 4, COMPILING_S)
            finally:
                process.terminate()
    sent = [line for line, _ in peer.lines]
    first = next(place for place, line in enumerate(sent) if line.startswith(b"$A"))
    aims = [tuple(map(int, fields)) for fields in peer.fields("A")]
    assert aims[0] == (1600, 1300) != aims[-1]
    (stored,) = (state_folder / "steering").iterdir()
    assert load_rig(stored).position_deg == pytest.approx([(pulse - 1500) * 0.09 for pulse in aims[-1]], abs=1.5)
    obeyed = []
    for line in sent[max(first - 5, 0) :]:
        look = play(board, line, times=1, gap_ms=1)
        obeyed += [look[:2]] * line.startswith(b"$A")
    assert obeyed == aims
    assert play(board, b"\n", gap_ms=100)[:2] == aims[-1]


@pytest.mark.parametrize(
    "line",
    [lines.aim_line(1800, 1200).replace(b"18", b"19", 1), lines.aim_line(2501, 1500), lines.aim_line(1500, 0)],
    ids=["damaged", "too long", "too short"],
)
def test_it_holds_still_on_a_bad_aiming_line(board, line):
    assert play(board, lines.aim_line(500, 2500), times=1)[:2] == (500, 2500)
    assert play(board, line, times=1)[:2] == (500, 2500)


def test_it_holds_still_on_a_line_that_was_held_up_half_way(board):
    line = lines.aim_line(1800, 1200)
    board.send(line[:8])
    board.wait(300)
    assert play(board, line[8:], times=1)[:2] == NO_PULSES


@pytest.mark.parametrize("board", ["released"], indirect=True)
def test_the_released_sketch_still_steers_by_itself_and_skips_aiming_lines(board):
    board.send(heartbeat())
    pixels_a_microsecond, look = 0.93, board.look()
    for _ in range(45):
        x = 560 + (look.pan_us - 1500) * pixels_a_microsecond
        y = 40 - (look.tilt_us - 1500) * pixels_a_microsecond
        look = play(board, track(x, y) + lines.aim_line(2000, 2000), times=1)
    assert (x, y) == pytest.approx((320, 240), abs=7)
    assert look.led


def test_a_bouncing_button_sends_one_command_that_the_tracker_accepts(board):
    for down in (True, False, True, False, True, True, False):
        board.button(down)
        board.wait(5)
    assert CommandReader().feed(board.look().sent) == [Learn()]
