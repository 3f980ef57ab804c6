"""What waits for a slow or absent receiver, in bounded memory."""

from collections import deque
from collections.abc import Iterable, Sequence

from edge_tracker.commands import Event, Reply
from edge_tracker.track import Record

MOST_WAITING_NOTICES = 128


class Outbox:
    """The newest record of each target, and a queue each for events and replies. The caller holds a lock."""

    def __init__(self) -> None:
        self.records: dict[int | None, Record] = {}
        self.captured_ns = 0
        """Of every waiting record, as they all come from the newest frame."""
        self.events: deque[Event] = deque(maxlen=MOST_WAITING_NOTICES)
        self.replies: deque[Reply] = deque(maxlen=MOST_WAITING_NOTICES)
        self.dropped = 0
        self._served: list[int | None] = []

    def __len__(self) -> int:
        return len(self.records) + len(self.events) + len(self.replies)

    def put_records(self, records: Sequence[Record], captured_ns: int) -> None:
        """A target that was still waiting keeps its place in the line, so that each gets its turn."""
        newest = {record.id: record for record in records}
        if self.records:
            self.dropped += len(self.records)
            order = (*self.records, *self._served)
            newest = {target: newest[target] for target in order if target in newest} | newest
        self.records, self.captured_ns, self._served = newest, captured_ns, []

    def put_events(self, events: Iterable[Event]) -> None:
        for event in events:
            self.dropped += len(self.events) == MOST_WAITING_NOTICES
            self.events.append(event)

    def put_reply(self, reply: Reply) -> None:
        self.dropped += len(self.replies) == MOST_WAITING_NOTICES
        self.replies.append(reply)

    def take_record(self) -> Record:
        self._served.append(next(iter(self.records)))
        return self.records.pop(self._served[-1])

    def drop_all(self) -> None:
        self.dropped += len(self)
        self.records.clear()
        self.events.clear()
        self.replies.clear()
