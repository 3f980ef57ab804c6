import random

import pytest

from edge_tracker.commands import Event, Reply
from edge_tracker.config.serial import SerialSettings
from edge_tracker.links.serial import SerialLink, lines
from edge_tracker.track import Record, State
from tests.links.scripted_loop import ScriptedLoop
from tests.support import wait_until
from tools.rigs.serial_port import SerialPeer, framed

LARGEST = Record(2**32 - 1, 0, 65535, State.TRACKING, -32767, -32767, 32767, 32767, 1.0)
SAMPLES = {
    lines.track_line(LARGEST, 9999): b"T,4294967295,9999,65535,1,-32767,-32767,32767,32767,100 fresh=0",
    lines.track_line(Record(70000, 0, 2, State.TRACKING, 1.4, -2, 30, 40, 0.5), 200): (
        b"T,70000,200,2,1,1,-2,30,40,50 fresh=1"
    ),
    lines.track_line(Record(9, 0, 1, State.LOST, confidence=0.07), 3): b"T,9,3,1,3,0,0,0,0,7 fresh=0",
    lines.heartbeat_line(LARGEST, 5, 16, 8192, 4608): b"H,4294967295,1,16,8192,4608",
    lines.event_line(Event("acquired", 100000, 0, 40000)): b"E,100000,40000,acquired",
    lines.reply_lines(Reply(True, "select", id=3, verdict="good"))[0]: b"R,1,3,1,select",
    lines.reply_lines(Reply(False, error="no, " * 20))[1]: b"M," + (b"no, " * 20)[:53],
}
STREAM, MEANINGS = b"".join(SAMPLES), list(SAMPLES.values())


def test_it_reads_every_kind_of_line(understood):
    assert understood(STREAM) == MEANINGS


@pytest.mark.parametrize("board", ["repeater"], indirect=True)
def test_it_reads_the_same_where_an_int_has_16_bits(board):
    for line in SAMPLES:
        board.send(line.replace(b",1", b",2", 1).replace(b"no", b"on", 1) + line)
        board.wait(25)
    assert board.look().sent.splitlines() == MEANINGS


def test_it_reads_what_the_link_writes_to_a_port(understood, tmp_path):
    with SerialPeer(tmp_path) as peer, ScriptedLoop(SerialLink(SerialSettings(peer.path)), live=False) as loop:
        loop.run(20)
        wait_until(lambda: len(peer.tracks()) == 20)
    heard = [line.split(b",") for line in understood(b"".join(line for line, _ in peer.lines))]
    assert [(int(line[1]), int(line[5])) for line in heard if line[0] == b"T"] == [(n, n) for n in range(20)]
    assert heard[0] == [b"H", b"0", b"1", b"1", b"640", b"480"]


def test_a_receiver_that_starts_at_any_byte_accepts_only_whole_lines(understood):
    starts = [at for at, byte in enumerate(STREAM) if byte == ord("$")]
    expected = [
        meaning for cut in range(len(STREAM)) for at, meaning in zip(starts, MEANINGS, strict=True) if at >= cut
    ]
    assert understood(b"".join(STREAM[cut:] for cut in range(len(STREAM)))) == expected


@pytest.mark.parametrize("line", SAMPLES)
def test_any_flipped_bit_or_lost_byte_costs_that_line_alone(understood, line):
    good, checked = next(iter(SAMPLES)), range(len(line) - 2)
    damaged = [line[:at] + bytes([line[at] ^ 1 << bit]) + line[at + 1 :] for at in checked for bit in range(8)]
    damaged += [line[:at] + line[at + 1 :] for at in checked] + [line[:at] for at in checked]
    assert understood(b"".join(bad + good for bad in damaged)) == [SAMPLES[good]] * len(damaged)


def test_noise_and_lines_of_other_shapes_are_passed_over(understood):
    noise = random.Random(1).randbytes(200_000) + b"$" + b"9" * 500 + b"\n"
    others = ["", "T", "T,1,2,3", "T,1,2,3,1,1x,2,3,4,5", "Z,1", "H,2,0,0,0,0,640,480", "M," + "x" * 70]
    assert understood(noise + b"".join(map(framed, others)) + STREAM) == MEANINGS
