"""One retained topic for each zone, which says whether any target is in it."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from edge_tracker.geometry.zone import NAME_SEPARATOR
from edge_tracker.track import Record

Message = tuple[str, bytes]


def zone_topic(name: str) -> str:
    """Under the prefix. The encoding keeps `/`, `+` and `#` from meaning anything to the broker."""
    return f"zone/{quote(name, safe='')}"


class ZoneTopics:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.removed: tuple[str, ...] = ()
        """The zones that have been taken away during this run."""
        self.is_due = bool(self.names)
        self._cells: list[str | None] = []
        self._sent: dict[str, bytes] = {}

    def change_zones(self, names: Iterable[str]) -> None:
        before, self.names = self.names, tuple(names)
        self.removed = tuple(name for name in (*self.removed, *before) if name not in self.names)
        self.is_due = True

    def note(self, records: Sequence[Record]) -> None:
        if self.names and (cells := [record.zones for record in records]) != self._cells:
            self._cells, self.is_due = cells, True

    def send_all_again(self) -> None:
        self._sent = dict.fromkeys(self._sent, b"?")
        self.is_due = bool(self.names or self._sent)

    def take_changes(self) -> list[Message]:
        occupied = {name for cell in self._cells if cell for name in cell.split(NAME_SEPARATOR)}
        return self._change_to({name: b"ON" if name in occupied else b"OFF" for name in self.names})

    def take_clearings(self) -> list[Message]:
        return self._change_to({})

    def _change_to(self, wanted: dict[str, bytes]) -> list[Message]:
        """An empty payload clears a retained topic."""
        sent, self._sent, self.is_due = self._sent, wanted, False
        payloads = dict.fromkeys(sent, b"") | wanted
        return [(zone_topic(name), payload) for name, payload in payloads.items() if payload != sent.get(name)]
