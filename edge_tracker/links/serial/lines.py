"""The lines that the tracker sends: `$KIND,FIELD,...*CRC`. None is longer than `LONGEST_LINE`, whatever the values."""

import json
import re
from binascii import crc_hqx
from urllib.parse import quote

from edge_tracker.commands import Event, Reply
from edge_tracker.track import Record, State

VERSION = 1
LONGEST_LINE = 63
"""The length in bytes includes the line ending. An AVR's 64-byte ring buffer holds 63."""
LARGEST_AGE_MS = 9999
FRAME_MASK = 0xFFFF_FFFF
KINDS = (b"T", b"A", b"H", b"E", b"R", b"M")
STATE_CODES = {State.IDLE: 0, State.TRACKING: 1, State.COASTING: 2, State.LOST: 3, State.NO_SIGNAL: 4}

_TEXT_A_LINE = LONGEST_LINE - len("$M,*FFFF\r\n")
_LONGEST_ZONE = LONGEST_LINE - len("$E,4294967295,65535,entered,*FFFF\r\n")
_MOST_TEXT_LINES = 999
_UNSAFE_IN_TEXT = re.compile(r"[^ -~]|[$*]")


def checksum(body: bytes) -> int:
    """CRC-16/CCITT-FALSE of the bytes between `$` and `*`."""
    return crc_hqx(body, 0xFFFF)


def frame_line(body: bytes) -> bytes:
    return b"$%b*%04X\r\n" % (body, checksum(body))


def track_line(record: Record, age_ms: int) -> bytes:
    frame, _, target, state, x, y, w, h, confidence = record[:9]
    head = frame & FRAME_MASK, _age(age_ms), _id(target), STATE_CODES[state]
    percent = round(100 * (confidence or 0))
    if x is None or y is None or w is None or h is None:
        return frame_line(b"T,%d,%d,%d,%d,,,,,%d" % (*head, percent))
    box = _pixels(x), _pixels(y), _pixels(w), _pixels(h)
    return frame_line(b"T,%d,%d,%d,%d,%d,%d,%d,%d,%d" % (*head, *box, percent))


def aim_line(pan_us: int, tilt_us: int) -> bytes:
    return frame_line(b"A,%d,%d" % (pan_us, tilt_us))


def heartbeat_line(best: Record, age_ms: int, targets: int, width: int, height: int) -> bytes:
    fields = VERSION, best.frame & FRAME_MASK, _age(age_ms), STATE_CODES[best.state], targets, width, height
    return frame_line(b"H,%d,%d,%d,%d,%d,%d,%d" % fields)


def event_line(event: Event) -> bytes:
    zone = b"" if event.zone is None else b"," + _zone_name(event.zone)
    marker = b"" if event.marker is None or zone else b",%d" % event.marker
    return frame_line(b"E,%d,%d,%b%b" % (event.frame & FRAME_MASK, _id(event.id), event.event.encode(), zone or marker))


def reply_lines(reply: Reply) -> list[bytes]:
    """Give an `R` line, and then the reply's text, split into as many `M` lines as the `R` line says."""
    # Unlike msgspec's, this JSON is ASCII, so names in any script survive.
    details = json.dumps(reply.details, separators=(",", ":")) if reply.details else ""
    text = reply.error or reply.verdict or details
    safe = _UNSAFE_IN_TEXT.sub("?", text).encode()[: _MOST_TEXT_LINES * _TEXT_A_LINE]
    pieces = [b"M," + safe[start : start + _TEXT_A_LINE] for start in range(0, len(safe), _TEXT_A_LINE)]
    head = b"R,%d,%d,%d,%b" % (reply.ok, _id(reply.id), len(pieces), (reply.command or "").encode())
    return [frame_line(body) for body in (head, *pieces)]


def _zone_name(name: str) -> bytes:
    """A name that does not fit is cut, and ends in its checksum so that it still differs from the others."""
    text = quote(name, safe=" ").encode()
    return text if len(text) <= _LONGEST_ZONE else b"%b~%04X" % (text[: _LONGEST_ZONE - 5], checksum(name.encode()))


def _age(age_ms: int) -> int:
    return 0 if age_ms < 0 else min(age_ms, LARGEST_AGE_MS)


def _id(target: int | None) -> int:
    """The id 0 means no target, so ids wrap from 65535 to 1."""
    return 0 if target is None else (target - 1) % 0xFFFF + 1


def _pixels(value: float) -> int:
    whole = round(value)
    return whole if -32767 <= whole <= 32767 else 32767 if whole > 0 else -32767
