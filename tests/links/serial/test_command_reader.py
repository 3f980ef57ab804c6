from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.commands import (
    Calibrate,
    Command,
    Delete,
    Detections,
    Forget,
    Learn,
    Load,
    Pause,
    Reply,
    Resume,
    Save,
    SaveRecording,
    Select,
    Status,
    Turn,
)
from edge_tracker.errors import CommandError
from edge_tracker.links.serial.command_reader import CommandReader
from edge_tracker.links.serial.lines import reply_lines
from tools.rigs.serial_port import framed

COMMANDS = {
    "select,10,20,40.5,30": Select((10, 20, 40.5, 30)),
    "SELECT, -1, 2, 30, 40, 1": Select((-1, 2, 30, 40), add=True),
    "select,010,+20,040.,.5": Select((10, 20, 40, 0.5)),
    "select,1,2,3,4,,2,012": Select((1, 2, 3, 4), id=2, frame=12),
    "detections,12,,1,2,3,4,5,6,7,8": Detections(12, boxes=((1, 2, 3, 4), (5, 6, 7, 8))),
    "learn": Learn(),
    "learn,320,240": Learn((320, 240)),
    "learn,,,1": Learn(add=True),
    "forget": Forget(),
    "forget,2": Forget(2),
    "forget,002": Forget(2),
    "save,007": Save("007"),
    "save,Ball,3": Save("Ball", 3),
    "save,ball,,1": Save("ball", replace=True),
    "delete,ball": Delete("ball"),
    "load,null,1": Load("null", add=True),
    "status": Status(),
    "pause": Pause(),
    "resume": Resume(),
    "calibrate": Calibrate(),
    "turn,+.1,-0.25": Turn(0.1, -0.25),
    "turn,,1": Turn(down=1),
    "record": SaveRecording(),
}


def read(data):
    return CommandReader().feed(data)


def test_every_command_has_a_serial_form():
    assert read(b"".join(map(framed, COMMANDS))) == list(COMMANDS.values())
    assert {type(command) for command in COMMANDS.values()} == set(get_args(Command))


@given(st.integers(1, 40), st.sampled_from([b"\n", b"\r", b"\r\n", b" \n\n"]))
def test_line_endings_and_the_cutting_of_the_stream_do_not_matter(size, ending):
    stream, reader = b"".join(map(framed, COMMANDS)).replace(b"\n", ending), CommandReader()
    results = [result for at in range(0, len(stream), size) for result in reader.feed(stream[at : at + size])]
    assert results == list(COMMANDS.values())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"forget\n", "dollar sign"),
        (b"$forget\n", "bad checksum: this text needs " + framed("forget")[-5:-1].decode()),
        (b"$forget*0000\n", "bad checksum"),
        (framed("explode"), "unknown command; use select, learn"),
        (framed("select,1,2,3"), "length 4"),
        (framed("select,1,2,3,wide"), "not a number"),
        (framed("select,1,2,3,nan"), "box"),
        (framed("select,1,2,3,1e999"), "box"),
        (framed("forget,0"), ">= 1"),
        (framed("forget,null"), "not a number"),
        (framed("forget,1.5"), "id"),
        (framed("save"), "name"),
        (framed("status,1"), "too many"),
    ],
)
def test_a_refusal_names_its_cause(data, cause):
    (refusal,) = read(data)
    assert isinstance(refusal, CommandError) and cause in str(refusal)


def test_no_flipped_bit_makes_another_command():
    line = framed("forget,3")
    for at in range(len(line)):
        for bit in range(8):
            results = read(line[:at] + bytes([line[at] ^ 1 << bit]) + line[at + 1 :])
            assert all(isinstance(result, CommandError) or result == Forget(3) for result in results)


def test_an_endless_line_is_refused_once_and_at_once():
    reader = CommandReader()
    (refusal,) = reader.feed(b"$" + b"x" * 1024)
    assert "limit of 1024" in str(refusal)
    assert reader.feed(b"x" * 100_000 + framed("forget") + framed("status")) == [Status()]


def test_comments_echoes_and_noise_before_a_command_get_no_refusal():
    echo = b"".join(reply_lines(Reply(False, error="no")))
    assert read(b"# hello\n" + echo + b"\xf0\x00" + framed("status")) == [Status()]


@given(st.sampled_from(["select", "learn", "forget", "save", "load"]), st.text("0123456789,.-e nafié", max_size=30))
def test_any_arguments_give_one_command_or_one_refusal(word, arguments):
    (result,) = read(framed(f"{word},{arguments}"))
    assert isinstance(result, CommandError) or result.word == word
