"""A box is tracked, or refused with the reason."""

import math

import numpy as np
import pytest

from edge_tracker import State, Tracker
from edge_tracker.errors import BoxError
from edge_tracker.simulator import Key, Scene, Thing
from edge_tracker.validation.scores import box_array, centre_distances

IMPOSSIBLE = {
    "empty": (300, 220, 0, 0),
    "no height": (300, 220, 40, 0),
    "negative": (340, 260, -40, -40),
    "NaN position": (math.nan, 220, 40, 40),
    "NaN size": (300, 220, 40, math.nan),
    "infinite": (300, 220, math.inf, 40),
    "wholly outside": (700, 220, 40, 40),
    "wholly before the corner": (-50, -50, 40, 40),
}
AWKWARD = {
    "500 x 10": Thing(width=500, height=10, shape="rectangle", path=[Key(30, 335, 270)]),
    "1 x 1": Thing(x=320.5, y=240.5, width=1, shape="rectangle", pattern="plain", colour=(255, 255, 255)),
    "partly outside on the left": Thing(x=10, path=[Key(30, 70, 250)]),
    "partly outside at a corner": Thing(x=630, y=470, path=[Key(30, 580, 430)]),
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_t6_an_impossible_box_is_refused_with_the_reason(seed, name):
    with pytest.raises(BoxError, match=r"\w+ \w+ \w+"):
        Tracker().init(Scene(seed=seed).frame(0), IMPOSSIBLE[name])


@pytest.mark.parametrize("name", AWKWARD)
def test_t6_an_awkward_box_is_tracked_or_refused_with_the_reason(seed, name):
    scene, tracker = Scene([AWKWARD[name]], frame_count=31, seed=seed), Tracker()
    first, *rest = scene.frames()
    try:
        tracker.init(first, scene.box(0))
    except BoxError as error:
        assert len(str(error).split()) >= 3
        return
    tracks = [tracker.update(frame) for frame in rest]
    boxes = box_array(track.box for track in tracks)
    assert np.isfinite(boxes).all()
    assert tracks[-1].state == State.TRACKING
    assert centre_distances(boxes[-1:], box_array([scene.box(30)])) <= 10
