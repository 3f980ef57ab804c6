"""Accuracy of the integer methods on real footage. `tools/benchmark` gives the same figures."""

from collections import defaultdict

import pytest

from edge_tracker import Tracker
from edge_tracker.validation.protocols import TESTS, ClipSet, figures
from edge_tracker.validation.scores import Run

# The default's success when it was last measured. Raise it with each gain.
RECORDED_SUCCESS = 0.594
LARGEST_DROP = 0.02

PUBLISHED = {
    "histogram with colour": {"method": "histogram", "feature": "colour"},
    "histogram with gradient": {"method": "histogram", "feature": "gradient"},
    "scale-space": {"method": "scale-space"},
}
AT_LEAST = [
    ("histogram with colour", "success", 0.29),
    ("histogram with gradient", "success", 0.15),
    ("scale-space", "success", 0.23),
    ("default", "success", 0.56),
    ("default", "four-way", 0.56),
    ("default", "cutaway recovered", 0.70),
    ("default", "cover recovered", 0.65),
    ("default", "cutaway true claims", 0.90),
    ("default", "cover true claims", 0.90),
]
AT_MOST = [("cutaway false claims", 0.10), ("cover false claims", 0.20), ("astray", 0.10)]

pytestmark = pytest.mark.timeout(1800)


def follow(clip, options):
    tracker = Tracker(**options)
    return Run.of_tracks(
        [tracker.init(clip.frames[0], clip.truth[0]), *map(tracker.update, clip.frames[1:])], clip.truth
    )


@pytest.fixture(scope="module")
def measured(clips):
    clip_set, runs = ClipSet(clips), defaultdict(lambda: defaultdict(list))
    for path in clip_set.lengths:
        for name, clip in clip_set.passes(path, TESTS):
            for tracker, options in ({"default": {}} | (PUBLISHED if name == "forwards" else {})).items():
                runs[tracker][name].append(follow(clip, options))
    return {tracker: figures(passes) for tracker, passes in runs.items()}


@pytest.mark.parametrize(("tracker", "figure", "bar"), AT_LEAST)
def test_a_score_reaches_its_bar(measured, tracker, figure, bar):
    assert measured[tracker][figure] >= bar


@pytest.mark.parametrize(("figure", "bar"), AT_MOST)
def test_the_default_seldom_claims_a_target_that_it_does_not_have(measured, figure, bar):
    assert measured["default"][figure] <= bar


def test_the_defaults_success_has_not_dropped(measured):
    assert measured["default"]["success"] >= RECORDED_SUCCESS - LARGEST_DROP
