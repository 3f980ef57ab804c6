"""The published methods on real footage. The float twins are slow, so they run only with EDGE_TRACKER_FULL=1."""

import os

import numpy as np
import pytest

from edge_tracker import Tracker
from edge_tracker.config.source import SourceSettings
from edge_tracker.sources.folders import list_clips
from edge_tracker.sources.opening import open_source
from edge_tracker.validation.scores import Run

LEAST_SUCCESS = [
    ({"method": "histogram", "feature": "colour"}, 0.29),
    ({"method": "histogram", "feature": "gradient"}, 0.15),
    ({"method": "scale-space"}, 0.23),
]


def successes(clip, arithmetic):
    trackers = [Tracker(**options, arithmetic=arithmetic) for options, _ in LEAST_SUCCESS]
    with open_source(SourceSettings(name=str(clip))) as source:
        frames = iter(source)
        first = next(frames)
        rows = [[tracker.init(first, source.truth[0]) for tracker in trackers]]
        rows += [[tracker.update(frame) for tracker in trackers] for frame in frames]
    return [Run.of_tracks(tracks, source.truth).success() for tracks in zip(*rows, strict=True)]


def mean_successes(clips, arithmetic):
    return np.mean([successes(clip, arithmetic) for clip in list_clips(clips)], axis=0)


@pytest.fixture(scope="module")
def integer_successes(clips):
    return mean_successes(clips, "integer")


def test_each_method_reaches_its_least_success(integer_successes):
    assert (integer_successes >= [least for _, least in LEAST_SUCCESS]).all(), integer_successes


@pytest.mark.skipif(not os.environ.get("EDGE_TRACKER_FULL"), reason="slow: set EDGE_TRACKER_FULL=1")
def test_each_method_scores_as_its_float_twin_does(clips, integer_successes):
    assert mean_successes(clips, "float") == pytest.approx(integer_successes, abs=0.02)
