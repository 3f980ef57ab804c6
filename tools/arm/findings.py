"""What the emulated process hands to the host."""

from pathlib import Path
from typing import Self

import msgspec

PARTS = "golden", "neon", "instructions", "replay"


class Findings(msgspec.Struct):
    """The fields of a part that was not asked for stay empty."""

    machine: str
    numpy: str
    hashes: dict[str, str] = {}
    neon: dict[str, list[list[str]]] = {}  # It gives a kernel's vector arithmetic for each of its signatures.
    known_loop: int = 0
    instructions: dict[str, dict[str, int]] = {}
    recordings: dict[str, str] = {}

    def save(self, folder: Path) -> None:
        (folder / "findings.json").write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return msgspec.json.decode((folder / "findings.json").read_bytes(), type=cls)
