"""The two kinds of queue in which things wait for a slow or absent receiver. The caller holds a lock."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import TypeVar

from edge_tracker.commands import Event, Reply
from edge_tracker.track import Record

MOST_WAITING_NOTICES = 128

Item = TypeVar("Item")


class Backlog(deque[Item]):
    """Every item in its order, up to a limit."""

    limit = 1
    dropped = 0

    def is_full(self) -> bool:
        return len(self) >= self.limit

    def remove_oldest(self, count: int) -> None:
        for _ in range(min(count, len(self))):
            self.popleft()

    def drop_all(self) -> None:
        self.dropped += len(self)
        self.clear()


class Outbox:
    """The newest record of each target, and a queue each for events and replies."""

    def __init__(self) -> None:
        self.records: deque[Record] = deque()
        self.captured_ns = 0
        """The capture time of the waiting records, which all come from the newest frame."""
        self.events: deque[Event] = deque(maxlen=MOST_WAITING_NOTICES)
        self.replies: deque[Reply] = deque(maxlen=MOST_WAITING_NOTICES)
        self.dropped = 0
        self._last_line: Sequence[Record] = ()

    def __len__(self) -> int:
        return len(self.records) + len(self.events) + len(self.replies)

    def put_records(self, records: Sequence[Record], captured_ns: int) -> None:
        """A target that was still waiting keeps its place in the line, so that each gets its turn."""
        if self.records:
            self.dropped += len(self.records)
            newest = {record.id: record for record in records}
            in_turn = {old.id: newest[old.id] for old in (*self.records, *self._last_line) if old.id in newest}
            records = list((in_turn | newest).values())
            self.records.clear()
        self.records += records
        self.captured_ns, self._last_line = captured_ns, records

    def put_events(self, events: Iterable[Event]) -> None:
        for event in events:
            self.dropped += len(self.events) == MOST_WAITING_NOTICES
            self.events.append(event)

    def put_reply(self, reply: Reply) -> None:
        self.dropped += len(self.replies) == MOST_WAITING_NOTICES
        self.replies.append(reply)

    def drop_all(self) -> None:
        self.dropped += len(self)
        self.records.clear()
        self.events.clear()
        self.replies.clear()
