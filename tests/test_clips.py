"""Accuracy of the integer methods on real footage. `tools/benchmark` gives the same figures."""

from collections import defaultdict

import pytest

from edge_tracker import Tracker
from edge_tracker.validation.protocols import TESTS, ClipSet, figures
from edge_tracker.validation.scores import Run

# Each figure as it was last measured. It may get worse by the margin, and no more; record each gain here.
MARGIN = 0.02
HIGHER_IS_BETTER = {
    ("default", "success"): 0.656,
    ("default", "four-way"): 0.647,
    ("default", "cutaway recovered"): 0.844,
    ("default", "cutaway true claims"): 0.980,
    ("default", "cover recovered"): 0.844,
    ("default", "cover true claims"): 0.991,
    ("default", "long cover recovered"): 0.844,
    ("default", "long cover true claims"): 0.991,
    ("histogram with colour", "success"): 0.396,
    ("histogram with gradient", "success"): 0.252,
    ("scale-space", "success"): 0.286,
    ("tap", "median overlap"): 0.634,
}
LOWER_IS_BETTER = {
    ("default", "astray"): 0.013,
    ("default", "cutaway false claims"): 0.027,
    ("default", "cover false claims"): 0.023,
    ("default", "long cover false claims"): 0.031,
}
PUBLISHED = {
    "histogram with colour": {"method": "histogram", "feature": "colour"},
    "histogram with gradient": {"method": "histogram", "feature": "gradient"},
    "scale-space": {"method": "scale-space"},
}

pytestmark = pytest.mark.timeout(1800)


def follow(clip, options):
    tracker = Tracker(**options)
    return Run.of_tracks(
        [tracker.init(clip.frames[0], clip.truth[0]), *map(tracker.update, clip.frames[1:])], clip.truth
    )


def measure(clips):
    clip_set, runs = ClipSet(clips), defaultdict(lambda: defaultdict(list))
    for path in clip_set.lengths:
        for name, clip in clip_set.passes(path, TESTS):
            for tracker, options in ({"default": {}} | (PUBLISHED if name == "forwards" else {})).items():
                runs[tracker][name].append(follow(clip, options))
    found = {(tracker, name): figure for tracker, passes in runs.items() for name, figure in figures(passes).items()}
    return found | {("tap", "median overlap"): clip_set.tap_overlap()}


@pytest.fixture(scope="module")
def measured(clips):
    return measure(clips)


@pytest.mark.parametrize("figure", HIGHER_IS_BETTER, ids=", ".join)
def test_a_score_has_not_dropped(measured, figure):
    assert measured[figure] >= HIGHER_IS_BETTER[figure] - MARGIN


@pytest.mark.parametrize("figure", LOWER_IS_BETTER, ids=", ".join)
def test_the_default_seldom_claims_a_target_that_it_does_not_have(measured, figure):
    assert measured[figure] <= LOWER_IS_BETTER[figure] + MARGIN
