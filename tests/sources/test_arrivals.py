import time
from types import SimpleNamespace

import numpy as np
import pytest

from edge_tracker.sources import receiver
from edge_tracker.sources.arrivals import ArrivalClock
from edge_tracker.sources.timeline import Timeline
from tests.support import wait_until

MS = 1_000_000


@pytest.mark.parametrize(
    ("rate", "bunch", "burst"), [(30, 3, 0), (10, 3, 0), (60, 8, 0), (30, 1, 60), (1, 1, 0), (200, 1, 0)]
)
def test_c6_bunched_frames_get_even_times(rate, bunch, burst):
    clock, jitter = ArrivalClock(30), np.random.default_rng(0).uniform(0, 0.1, 400)
    sent = [max(index // bunch * bunch + bunch - 1, burst) + jitter[index // bunch] for index in range(400)]
    arrivals = (round(periods * 1e9 / rate) + index * 1000 for index, periods in enumerate(sorted(sent)))
    stamps = [clock.stamp_ns(arrival) + (clock.settle() if clock.is_held_up else 0) for arrival in arrivals]
    steps_s = np.diff(stamps) / 1e9
    assert steps_s.min() > 0.8 / max(rate, 30)
    assert steps_s[5 * bunch + burst :] == pytest.approx(1 / rate, rel=0.15)
    assert steps_s[200:].mean() == pytest.approx(1 / rate, rel=0.03)


@pytest.mark.parametrize(("backlog", "gap_s"), [(60, 0), (30, 1), (0, 2)])
def test_c7_a_silence_is_a_gap_only_as_far_as_no_backlog_follows(monkeypatch, backlog, gap_s):
    arrivals = [index * 100 * MS // 3 for index in range(10)] + [7000 * MS // 3] * (backlog + 1)
    monkeypatch.setattr(receiver, "time", SimpleNamespace(monotonic_ns=iter(arrivals + [0] * 100).__next__))
    packets = [SimpleNamespace(size=1, is_keyframe=False)] * len(arrivals)
    taking = receiver.Receiver(SimpleNamespace(demux=lambda _: packets, close=lambda: None), None, 30)
    wait_until(lambda: taking._has_stopped)
    taken = list(iter(taking.take, None))
    taking.close()
    times_s = [index / 30 + gap_s * (index >= 10) for index in range(len(arrivals))]
    assert [received.smoothed_ns / 1e9 for received in taken] == pytest.approx(times_s, abs=0.001)
    assert [received.due_ns / 1e9 for received in taken] == pytest.approx(times_s, abs=0.001)


def test_c7_a_backlog_shows_in_full():
    timeline = Timeline(30)
    for index in range(6000):
        arrival = 10**12 + index * 100 * MS // 3 + index * 10 * MS // 3
        place = timeline.place(arrival, index * 100 * MS // 3)
    assert (arrival - place.time_ns - place.clock_offset_ns) / 1e9 == pytest.approx(20, abs=0.1)


def test_c7_a_decoder_that_is_behind_skips_to_the_newest_key_frame(monkeypatch):
    monkeypatch.setattr(receiver, "LONGEST_WAIT_NS", 0)
    packets = [SimpleNamespace(size=1, is_keyframe=index % 10 == 0, index=index) for index in range(23)]
    unsent = iter(packets)
    taking = receiver.Receiver(SimpleNamespace(demux=lambda _: unsent, close=lambda: None), None, 30)
    wait_until(lambda: not unsent.__length_hint__())
    time.sleep(0.01)
    assert [received.packet.index for received in iter(taking.take, None)] == [20, 21, 22]
    taking.close()
