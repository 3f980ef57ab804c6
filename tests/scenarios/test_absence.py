"""The target goes, or the picture does."""

import gc
import tracemalloc

import numpy as np
import pytest

from edge_tracker.simulator import Cut, Key, Scene, Span, Thing, Wave
from tests.scenarios.following import FIND_FRAMES, FULL_LENGTH, WANDER, Following

EXITS = {"left": (-60, 200), "right": (700, 280), "top": (380, -60), "bottom": (260, 540)}
ENTRIES = {1: ((-30, 380), (200, 330)), 2: ((160, -30), (220, 170)), 3: ((110, 510), (150, 300))}


def leaving_and_returning(seed, frames_away):
    """Out on the right at 6 px a frame, and in again by another edge."""
    (x, y), (last_x, last_y) = ENTRIES[seed]
    back = 40 + frames_away
    path = [Key(45, 690, 200), Key(back - 1, x, y), Key(back + 2 * FIND_FRAMES, last_x, last_y)]
    return Thing(x=420, y=240, path=path, hidden=[Span(45, back - 1)]), back + 2 * FIND_FRAMES


@pytest.mark.parametrize("edge", EXITS)
def test_t1_t7_a_target_that_leaves_by_any_edge_is_given_up_and_every_number_stays_finite(seed, edge):
    following = Following(Scene([Thing(path=[Key(50, *EXITS[edge])])], frame_count=90, seed=seed))
    following.assert_finite()
    following.assert_held(0, 30)
    following.assert_loss_admitted()


def test_t2_a_target_that_comes_back_elsewhere_after_3_s_is_found(seed):
    target, frame_count = leaving_and_returning(seed, frames_away=90)
    following = Following(Scene([target], frame_count, seed=seed))
    following.assert_loss_admitted()
    following.assert_found_again()


def test_t3_an_unrelated_frame_lowers_confidence_and_tracking_goes_on(seed):
    following = Following(Scene([Thing(waves=WANDER)], 70, seed=seed, cuts=[Cut(35, 35, "elsewhere")]))
    assert following.confidence[35] < following.confidence[:35].min()
    following.assert_held(0, 35)
    following.assert_held(40)


def test_t4_size_and_memory_stay_bounded_through_1000_black_frames(seed):
    target = Thing(x=200, y=300, path=[Key(30, 280, 280), Key(1029, 460, 150), Key(1089, 380, 200)])
    held_bytes = []

    def measure(index, tracker):
        if index == 300:
            tracemalloc.start()
        if index in (500, 1000):
            gc.collect()
            sizes = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/edge_tracker/*")])
            held_bytes.append(sum(trace.size for trace in sizes.traces))
        if index == 1000:
            tracemalloc.stop()

    following = Following(Scene([target], 1090, seed=seed, cuts=[Cut(30, 1029)]), measure)
    following.assert_finite()
    sides = following.run.boxes[:, 2:]
    assert sides.min() > 20 and sides.max() < 80
    # The test itself keeps each frame's track, which is a few hundred bytes.
    assert held_bytes[1] - held_bytes[0] < 500 * 1000
    following.assert_loss_admitted()
    following.assert_found_again()


def test_t5_a_weak_look_alike_is_not_learnt_in_a_long_absence(seed):
    frames_away = 18_000 if FULL_LENGTH else 600
    target, frame_count = leaving_and_returning(seed, frames_away)
    # The same shape and size, with other markings in duller shades of the same colours.
    waves = [Wave(period=410, x=170), Wave(period=270, y=70)]
    look_alike = Thing(x=420, y=390, colour=(185, 95, 65), accent=(205, 175, 130), waves=waves)
    models = []

    def keep_model(index, tracker):
        if index in (70, 30 + frames_away):
            models.append(tracker.histograms())

    following = Following(Scene([target, look_alike], frame_count, seed=seed), keep_model)
    following.assert_loss_admitted()
    np.testing.assert_equal(*models)
    following.assert_found_again()
