"""The target is very fast, very slow or still."""

import math

import numpy as np
import pytest

from edge_tracker.simulator import Camera, Key, Scene, Thing, Wave
from edge_tracker.validation.scores import centres
from tests.scenarios.following import FULL_LENGTH, Following

DOTS = {
    "red laser, 4 px": (4, (255, 50, 50)),
    "green laser, 6 px": (6, (70, 255, 70)),
    "white LED, 8 px": (8, (255, 255, 255)),
}


def steps_px(boxes):
    return np.hypot(*np.diff(centres(boxes), axis=0).T)


@pytest.mark.timeout(3600)
def test_t10_a_still_target_in_noise_neither_jitters_nor_drifts(seed):
    scene = Scene([Thing(x=301.3, y=222.6)], 100_000 if FULL_LENGTH else 2000, seed=seed, camera=Camera(noise=6))
    following = Following(scene)
    run = following.run
    following.assert_held()
    jitter_px = math.sqrt(centres(run.boxes).var(axis=0).sum())
    assert jitter_px < 0.2
    assert run.errors_px.max() <= 1
    assert np.abs(run.boxes[:, 2:] / run.truth[:, 2:] - 1).max() <= 0.03


def test_t13_a_blurred_plain_ball_waved_at_60_px_a_frame_is_held(seed):
    waves = [Wave(period=24, x=232, phase=90), Wave(period=60, y=70, phase=90)]
    ball = Thing(pattern="plain", colour=(245, 125, 25), waves=waves)
    run = Following(Scene([ball], 120, seed=seed, camera=Camera(shutter=0.5))).run
    assert 60 <= steps_px(run.truth).max() < 61
    assert run.held.mean() >= 0.95


@pytest.mark.parametrize("dot", DOTS)
def test_t14_a_dot_at_10_px_a_frame_is_held(seed, dot):
    width, colour = DOTS[dot]
    circle = [Wave(period=100, x=160), Wave(period=100, y=160, phase=90)]
    thing = Thing(width=width, pattern="plain", colour=colour, waves=circle)
    run = Following(Scene([thing], 120, seed=seed, camera=Camera(shutter=0.1))).run
    assert steps_px(run.truth).min() >= 10
    # Overlap says little of a box this small, so the test is that the centre lies on the dot, give or take a pixel.
    assert (run.tracking & (run.errors_px <= width / 2 + 1)).mean() >= 0.95


def test_t15_a_creep_of_a_twentieth_of_a_pixel_a_frame_is_followed_smoothly(seed):
    following = Following(Scene([Thing(x=300, y=240, path=[Key(400, 316, 228)])], 401, seed=seed))
    run = following.run
    assert steps_px(run.truth) == pytest.approx(0.05, abs=1e-4)
    following.assert_held()
    assert run.errors_px.max() <= 0.5
    # A track that sticks and then jumps can stay within half a pixel too.
    assert steps_px(run.boxes).max() <= 0.25
