"""Commands from a serial port: `$WORD,ARGUMENT,...*CRC`, with the arguments in the order of the command's fields."""

import re
from itertools import islice
from typing import Any, get_args

import msgspec

from edge_tracker.commands import LARGEST_COMMAND_BYTES, Command, parse_command
from edge_tracker.errors import CommandError
from edge_tracker.links.serial.lines import KINDS, checksum

_FIELDS = {kind.__struct_config__.tag: kind.__struct_fields__ for kind in get_args(Command)}
_NUMBERS_IN = {"box": 4, "at": 2}
_LINE_END = re.compile(rb"[\r\n]")


class CommandReader:
    """This turns bytes, however they are split between reads, into commands and refusals."""

    def __init__(self) -> None:
        self._line = b""
        self._skipping = False

    def feed(self, data: bytes) -> list[Command | CommandError]:
        results: list[Command | CommandError] = []
        for number, piece in enumerate(_LINE_END.split(data)):
            if number:
                try:
                    if command := read_line(self._line):
                        results.append(command)
                except CommandError as refusal:
                    results.append(refusal)
                self._line, self._skipping = b"", False
            if not self._skipping:
                self._line += piece
            if len(self._line) > LARGEST_COMMAND_BYTES:
                results.append(CommandError(f"the command is over the limit of {LARGEST_COMMAND_BYTES} bytes"))
                self._line, self._skipping = b"", True
        return results


def read_line(line: bytes) -> Command | None:
    """Give the line's command, or None for a blank line, a `#` comment or an echo of ours, which get no reply."""
    line = line.strip()
    if not line or line.startswith(b"#"):
        return None
    # Noise from a board that resets may come before the `$`.
    _, dollar, framed = line.rpartition(b"$")
    if not dollar:
        raise CommandError("a command starts with a dollar sign")
    body, _, given = framed.partition(b"*")
    if body[1:2] == b"," and body[:1] in KINDS:
        return None
    if given.upper() != (expected := b"%04X" % checksum(body)):
        raise CommandError(f"bad checksum: this text needs {expected.decode()}")
    return _command(*(part.strip() for part in body.decode(errors="replace").split(",")))


def _command(word: str, *arguments: str) -> Command:
    word = word.lower()
    if word not in _FIELDS:
        raise CommandError(f"unknown command; use {', '.join(_FIELDS)}")
    fields: dict[str, Any] = {"command": word}
    remaining = iter(arguments)
    for name in _FIELDS[word]:
        values = list(remaining if name == "boxes" else islice(remaining, _NUMBERS_IN.get(name, 1)))
        if not any(values):
            continue
        if name == "boxes":
            fields[name] = [[_number(value, name) for value in values[at : at + 4]] for at in range(0, len(values), 4)]
        elif name in _NUMBERS_IN:
            fields[name] = [_number(value, name) for value in values]
        else:
            fields[name] = _number(values[0], name) if name in ("id", "frame", "right", "down") else values[0]
    if any(remaining):
        raise CommandError(f"too many arguments for {word}")
    try:
        command = msgspec.convert(fields, Command, strict=False)
    except msgspec.ValidationError as error:
        raise CommandError(f"bad command: {str(error).replace('$.', '')}") from None
    # Going through JSON gives the command the same checks as on the other links, which refuse "nan" and "inf".
    return parse_command(msgspec.json.encode(command))


def _number(text: str, name: str) -> float:
    """Read a number. This accepts more than JSON does, because firmware often pads numbers with zeros."""
    try:
        return float(text)
    except ValueError:
        raise CommandError(f"bad command: {text!r} in {name} is not a number") from None
