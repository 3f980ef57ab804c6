import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker import Box
from edge_tracker.validation.scores import Run, box_array, mean_of, overlaps

HERE = Box(0, 0, 10, 10)
THIRD = Box(5, 0, 10, 10)
FAR = Box(100, 0, 10, 10)
boxes = st.builds(Box, *[st.floats(-100, 100)] * 2, *[st.floats(0.1, 100)] * 2)


def test_overlap_is_intersection_over_union():
    others = [HERE, THIRD, Box(0, 0, 5, 5), Box(20, 20, 5, 5), Box(0, 0, 0, 0), None]
    assert overlaps(box_array([HERE] * 6), box_array(others)) == pytest.approx([1, 1 / 3, 1 / 4, 0, 0, 0])


@given(boxes, boxes)
def test_overlap_is_symmetric_and_a_share(first, second):
    there, back, same = overlaps(box_array([first, second, first]), box_array([second, first, first]))
    assert there == back
    assert 0 <= there <= 1
    assert 1 - 1e-9 < same <= 1


def test_success_is_the_mean_over_21_thresholds_of_the_share_that_exceeds_each():
    run = Run.of([HERE, THIRD, FAR], [True] * 3, [HERE] * 3)
    assert run.success() == pytest.approx((20 + 7 + 0) / (3 * 21))
    assert run.success_curve()[[0, 6, 7, 20]] == pytest.approx([2 / 3, 2 / 3, 1 / 3, 0])


def test_precision_counts_centres_within_20_px():
    assert Run.of([Box(12, 16, 10, 10), Box(12, 16.1, 10, 10)], [True] * 2, [HERE] * 2).precision() == 0.5


def test_claims_are_judged_by_where_the_target_is():
    run = Run.of([HERE, HERE, FAR, FAR, HERE, HERE, HERE], [1, 0, 1, 0, 1, 0, 0], [HERE] * 4 + [None] * 3)
    assert (run.true_claims(), run.astray(), run.false_claims()) == (1 / 2, 1 / 4, 1 / 3)
    assert run.success() == pytest.approx(20 / 21 / 2)


def test_time_to_recover_runs_from_each_return():
    truth = [HERE, None, HERE, HERE, HERE, None, HERE, None, HERE]
    assert Run.of([HERE] * 9, [1, 1, 0, 0, 1, 0, 0, 1, 1], truth).recovery_frames() == [2, None, 0]
    assert Run.of([HERE], [1], [HERE]).recovery_frames() == []


def test_a_figure_with_nothing_to_count_is_none_and_not_zero():
    with np.errstate(all="raise"):
        assert Run.of([HERE], [True], [HERE]).false_claims() is None
        assert Run.of([HERE], [True], [None]).success() is None
    assert mean_of([None, 0.5, 1.0]) == 0.75
