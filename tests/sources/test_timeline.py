import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.sources.timeline import Timeline

MS = 1_000_000
BOOT = 500_000 * MS


@pytest.mark.parametrize("stated_period", [20 * MS, None])
def test_dropped_frames_leave_gaps_in_the_numbers(stated_period):
    timeline = Timeline(frame_rate=30)
    for number in (number for number in range(200) if number % 10 != 9):
        stamp = BOOT + 20 * MS * number + number % 3 * MS
        assert timeline.place(stamp + 9 * MS, stamp, stated_period) == (number, stamp, 0)


def test_a_clock_that_starts_again_shows_as_a_gap():
    timeline = Timeline(frame_rate=50)
    for number in range(5):
        before = timeline.place(BOOT + 20 * MS * number, 20 * MS * number)
    timeline.interrupt()
    after = timeline.place(BOOT + 1080 * MS, 0)
    assert (after.number - before.number, after.time_ns - before.time_ns) == (50, 1000 * MS)


def test_uneven_arrivals_are_not_taken_for_drops():
    timeline = Timeline(frame_rate=30)
    assert [timeline.place(BOOT + time * MS).number for time in (0, 1, 2, 100, 101, 200)] == [0, 1, 2, 3, 4, 5]


def test_a_slow_foreign_clock_does_not_build_up_latency():
    timeline = Timeline(frame_rate=1)
    for second in range(20_000):
        arrival = BOOT + second * 1000 * MS
        place = timeline.place(arrival, second * 999_990_000)
    assert 0 <= arrival - place.time_ns - place.clock_offset_ns < 20 * MS


@given(st.lists(st.tuples(st.integers(0, 10**10), st.none() | st.integers(0, 10**12), st.booleans()), min_size=2))
def test_numbers_and_times_rise_whatever_the_stamps(events):
    timeline, arrival, places = Timeline(frame_rate=30), BOOT, []
    for wait, stamp, reopened in events:
        arrival += wait
        if reopened:
            timeline.interrupt()
        places.append(timeline.place(arrival, stamp))
        assert places[-1].time_ns + places[-1].clock_offset_ns <= arrival
    assert all(a.number < b.number and a.time_ns < b.time_ns for a, b in itertools.pairwise(places))
