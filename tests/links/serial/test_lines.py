from typing import get_args

from hypothesis import example, given
from hypothesis import strategies as st

from edge_tracker.commands import MOST_TARGETS, Command, Event, Reply
from edge_tracker.frame import LARGEST_SIDE
from edge_tracker.links.serial import lines
from edge_tracker.track import Record, State
from tools.rigs.serial_port import body_of

HUGE = st.integers(0, 2**70)
PIXELS = st.floats(-1e12, 1e12)
WORDS = [kind.__struct_config__.tag for kind in get_args(Command)]


def test_the_checksum_has_the_published_check_value():
    assert lines.checksum(b"123456789") == 0x29B1


def test_a_record_is_whole_numbers_and_a_lost_one_has_no_box():
    seen = Record(812, 27.0, 1, State.TRACKING, 301.6, -4.4, 41.2, 39.9, 0.874)
    assert body_of(lines.track_line(seen, 23)) == "T,812,23,1,1,302,-4,41,40,87"
    assert body_of(lines.track_line(Record(813, 27.1, 1, State.LOST, confidence=0.1), 23)) == "T,813,23,1,3,,,,,10"


@given(HUGE, HUGE, st.integers(1, 2**70), PIXELS, PIXELS, st.floats(0, 1e12), st.floats(0, 1))
@example(2**32 - 1, 10**9, 65535, -1e9, -1e9, 1e9, 1.0)
def test_every_line_is_under_64_bytes_at_any_values(frame, age_ms, target, x, y, size, confidence):
    record = Record(frame, 0, target, State.COASTING, x, y, size, size, confidence)
    for line in (
        lines.track_line(record, age_ms),
        lines.heartbeat_line(record, age_ms, MOST_TARGETS, LARGEST_SIDE, LARGEST_SIDE),
        lines.event_line(Event("no_signal", frame, 0, target)),
        *lines.reply_lines(Reply(False, max(WORDS, key=len), "x" * 200, target)),
    ):
        assert len(line) < 64 and body_of(line)


def test_counters_wrap_and_a_great_age_stays_great():
    record = Record(2**32 + 5, 0, 65536, State.LOST)
    assert body_of(lines.track_line(record, 65536 + 10)).startswith("T,5,9999,1,")


@given(st.text(min_size=1, max_size=400))
@example("no target 'a*0000\r\n$T,1,0,1,1,0,0,9,9,99'")
def test_no_text_can_break_out_of_its_reply(text):
    head, *pieces = map(body_of, lines.reply_lines(Reply(False, "load", text)))
    assert head == f"R,0,0,{len(pieces)},load"
    assert all(piece.startswith("M,") and piece.isprintable() for piece in pieces)
    assert all(sent in (meant, "?") for sent, meant in zip("".join(p[2:] for p in pieces), text, strict=True))
