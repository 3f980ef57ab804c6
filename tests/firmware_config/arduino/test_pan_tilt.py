"""The sketch as compiled for an Uno, on a simulated ATmega328P."""

import pytest

from edge_tracker.commands import Learn
from edge_tracker.links.serial import lines
from edge_tracker.links.serial.command_reader import CommandReader
from edge_tracker.track import Record, State

CENTRED = 1500, 1500


def track(x=560, y=40, state=State.TRACKING, age_ms=20, target=1):
    return lines.track_line(Record(1, 0, target, state, x - 20, y - 20, 40, 40, 0.9), age_ms)


def heartbeat(width=640, height=480):
    return lines.heartbeat_line(Record(1, 0, 1, State.TRACKING), 20, 1, width, height)


def play(board, line, times=5, gap_ms=30):
    for _ in range(times):
        board.send(line)
        board.wait(gap_ms)
    return board.look()


def test_it_brings_the_target_to_the_centre(board):
    board.send(heartbeat())
    pixels_a_microsecond, look = 0.93, board.look()
    for _ in range(45):
        x = 560 + (look.pan_us - 1500) * pixels_a_microsecond
        y = 40 - (look.tilt_us - 1500) * pixels_a_microsecond
        look = play(board, track(x, y), times=1)
    assert (x, y) == pytest.approx((320, 240), abs=7)
    assert look.led


@pytest.mark.parametrize(
    "line",
    [
        track(age_ms=201),
        track(age_ms=70_000),
        track(state=State.COASTING),
        lines.track_line(Record(1, 0, 1, State.LOST), 20),
        track().replace(b"540", b"541"),
        heartbeat(),
        b"\n",
    ],
    ids=["late", "very late", "coasting", "lost", "damaged", "heartbeats alone", "silence"],
)
def test_it_holds_still_without_fresh_records(board, line):
    board.send(heartbeat())
    moving = play(board, track())
    held = play(board, line, times=8)
    assert held[:2] == moving[:2] != CENTRED
    assert moving.led and not held.led
    assert play(board, track()).pan_us < held.pan_us


def test_it_holds_still_on_a_line_that_was_held_up_half_way(board):
    board.send(heartbeat() + track()[:20])
    board.wait(300)
    assert play(board, track()[20:], times=1)[:2] == CENTRED


def test_it_holds_still_until_it_knows_the_size_of_the_picture(board):
    assert play(board, track())[:2] == CENTRED


def test_the_largest_picture_overflows_nothing_and_the_servos_stay_within_their_limits(board):
    board.send(heartbeat(8192, 8192))
    assert play(board, track(x=30000, y=30000), times=6, gap_ms=100)[:2] == (1000, 2000)


def test_it_keeps_to_one_target_until_that_has_gone(board):
    board.send(heartbeat())
    assert play(board, track(320, 240) + track(target=2))[:2] == CENTRED
    board.wait(1000)
    assert play(board, track(target=2)).pan_us < 1500


def test_a_bouncing_button_sends_one_command_that_the_tracker_accepts(board):
    for down in (True, False, True, False, True, True, False):
        board.button(down)
        board.wait(5)
    assert CommandReader().feed(board.look().sent) == [Learn()]
