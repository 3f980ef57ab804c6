"""The target is plain, changes, or has a double."""

import numpy as np
import pytest

from edge_tracker.simulator import Camera, Key, Light, Scene, Thing, Wave
from tests.scenarios.following import FIND_FRAMES, WANDER, Following

LIGHTS = {
    "halved": {"brightness": 0.5},
    "warmer": {"red": 1.15, "blue": 0.85},
    "cooler": {"red": 0.85, "blue": 1.15},
}
# Where the target and its identical twin each begin and end.
CROSSINGS = {
    "aslant": (((160, 220), (480, 260)), ((440, 90), (200, 390))),
    "head-on": (((200, 240), (440, 240)), ((440, 246), (200, 246))),
    "past a still target": (((320, 240), (320, 240)), ((160, 244), (480, 244))),
}
PLAIN_SIGHTS = {
    "white": {"things": [Thing(pattern="plain", colour=(255, 255, 255), waves=WANDER)]},
    "black": {"things": [Thing(pattern="plain", colour=(0, 0, 0), waves=WANDER)]},
    "monochrome": {"things": [Thing(waves=WANDER)], "camera": Camera(monochrome=True)},
}


@pytest.mark.parametrize("pattern", ["textured", "plain"])
@pytest.mark.parametrize("layer", [1, -1], ids=["in front", "behind"])
@pytest.mark.parametrize("crossing", CROSSINGS)
def test_t8_a_crossing_object_of_the_same_colour_does_not_take_the_track_unnoticed(seed, pattern, layer, crossing):
    target, other = (
        Thing(x=x, y=y, pattern=pattern, pattern_seed=0, path=[Key(80, *end)], layer=level)
        for ((x, y), end), level in zip(CROSSINGS[crossing], (0, layer), strict=True)
    )
    following = Following(Scene([target, other], 81, seed=seed))
    following.assert_held(0, 25)
    wrong = following.run.tracking & ~following.run.on_target
    assert not wrong.any(), f"tracking the wrong thing in frames {np.flatnonzero(wrong)}"


@pytest.mark.parametrize("change", LIGHTS)
def test_t9_the_target_is_held_or_found_again_after_a_sudden_change_of_light(seed, change):
    light = [Light(29, brightness=1, red=1, blue=1), Light(30, **LIGHTS[change])]
    following = Following(Scene([Thing(waves=WANDER)], 90, seed=seed, light=light))
    following.assert_held(0, 30)
    following.assert_held(30 + FIND_FRAMES)


@pytest.mark.parametrize("sight", PLAIN_SIGHTS)
def test_t11_a_target_without_colour_is_tracked(seed, sight):
    Following(Scene(seed=seed, **PLAIN_SIGHTS[sight])).assert_held()


def test_t12_the_size_follows_a_plain_ball_that_grows_threefold_and_shrinks(seed):
    path = [Key(90, scale=3), Key(180, scale=1)]
    ball = Thing(pattern="plain", colour=(245, 125, 25), path=path, smooth=True, waves=[Wave(period=190, x=70, y=30)])
    following = Following(Scene([ball], 190, seed=seed))
    following.assert_held()
    size_errors = following.run.boxes[:, 2:] / following.run.truth[:, 2:] - 1
    assert np.abs(size_errors).max() <= 0.15
