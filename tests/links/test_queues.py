from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.commands import Event, Reply
from edge_tracker.links.queues import MOST_WAITING_NOTICES, Outbox
from edge_tracker.track import Record, State


def records(frame, targets):
    return [Record(frame, 0, target, State.TRACKING) for target in targets]


@given(st.lists(st.tuples(st.sets(st.integers(1, 5)), st.integers(0, 5))))
def test_each_record_is_sent_while_it_is_the_newest_or_counted_as_dropped(script):
    outbox, sent = Outbox(), 0
    for frame, (targets, room) in enumerate(script):
        outbox.put_records(records(frame, targets), 0)
        for _ in range(min(room, len(targets))):
            assert outbox.records.popleft().frame == frame
            sent += 1
    outbox.drop_all()
    assert sent + outbox.dropped == sum(len(targets) for targets, _ in script)


@given(st.integers(2, 16), st.lists(st.integers(0, 15), min_size=1))
def test_targets_take_turns(count, rooms):
    outbox, turns = Outbox(), Counter(dict.fromkeys(range(count), 0))
    for frame, room in enumerate(rooms):
        outbox.put_records(records(frame, range(count)), 0)
        turns.update(outbox.records.popleft().id for _ in range(room % count))
    assert max(turns.values()) - min(turns.values()) <= 1


def test_a_flood_of_replies_is_bounded_and_costs_no_event():
    outbox = Outbox()
    outbox.put_events([Event("lost", 1, 0)])
    for number in range(1000):
        outbox.put_reply(Reply(True, id=number))
    assert (len(outbox.events), len(outbox.replies), outbox.replies[-1].id) == (1, MOST_WAITING_NOTICES, 999)
    assert outbox.dropped == 1000 - MOST_WAITING_NOTICES
