"""What `fused` takes for its target, and what it does not."""

import numpy as np
import pytest

from edge_tracker import State, Tracker
from edge_tracker.simulator import Camera, Key, Scene, Span, Thing, Wave
from edge_tracker.sources.scene import SceneBoxes
from edge_tracker.validation.scores import Run
from tests.methods import both_arithmetics, eventful_scene, follow, same_snapshots, started

seeds = pytest.mark.parametrize("seed", [1, 2, 3])


def run_of(scene, **options):
    return Run.of_tracks(follow(scene, method="fused", **options), SceneBoxes(scene))


@seeds
@both_arithmetics
def test_a_twin_that_was_in_view_is_not_taken_while_the_target_is_hidden(seed, arithmetic):
    target = Thing(x=150, y=300, path=[Key(80, 230, 320)], hidden=[Span(30, 59)])
    run = run_of(Scene([target, Thing(x=500, y=330, pattern_seed=0)], 80, seed=seed), arithmetic=arithmetic)
    assert not run.tracking[32:60].any()
    assert run.held[70:].all()


@seeds
@pytest.mark.parametrize("pattern", ["textured", "plain"])
def test_a_stranger_of_the_same_colours_is_not_taken_in_a_long_absence(seed, pattern):
    target = Thing(x=100, y=100, hidden=[Span(20, 500)])
    waves = [Wave(period=410, x=120), Wave(period=270, y=50)]
    stranger = Thing(x=420, y=390, pattern=pattern, waves=waves, hidden=[Span(0, 40)])
    assert not run_of(Scene([target, stranger], 500, seed=seed)).tracking[22:].any()


@pytest.mark.parametrize("scale", [0.8, 1.25])
def test_a_target_that_returns_at_another_size_is_found(scale):
    path = [Key(20, 150, 300, scale=1), Key(21, 480, 160, scale=scale)]
    run = run_of(Scene([Thing(x=150, y=300, path=path, hidden=[Span(20, 39)])], 90))
    assert run.held[70:].all()
    assert run.overlaps[-1] > 0.75


@pytest.mark.parametrize("pattern", ["textured", "plain"])
@pytest.mark.parametrize("hidden_frames", [1, 5, 15])
def test_a_target_that_is_soon_back_far_off_is_not_kept_out_as_an_impostor(pattern, hidden_frames):
    path, hidden = [Key(20, 60, 180), Key(21, 270, 60)], [Span(21, 20 + hidden_frames)]
    target = Thing(x=50, y=180, width=24, height=24, pattern=pattern, path=path, hidden=hidden)
    assert run_of(Scene([target], 70, seed=1, width=320, height=240)).held[60:].all()


@both_arithmetics
def test_a_target_that_vanishes_is_lost_at_once_and_keeps_its_size(arithmetic):
    tracks = follow(Scene([Thing(hidden=[Span(20, 40)])], 30), method="fused", arithmetic=arithmetic)
    assert [track.state for track in tracks[19:24]] == ["tracking", *["coasting"] * 3, "lost"]
    assert {track.box[2:] for track in tracks[19:]} == {tracks[19].box[2:]}


@both_arithmetics
def test_a_target_that_fades_out_of_view_is_followed_in_doubt_until_no_sign_is_left(arithmetic):
    scene = Scene([Thing(x=580, y=200, path=[Key(100, 680, 200)])], 100, seed=1)
    tracks = follow(scene, method="fused", arithmetic=arithmetic)
    assert sum(track.state == State.COASTING for track in tracks) > 10
    assert tracks[-1].state == State.LOST


def test_nothing_is_learnt_while_lost():
    scene, tracker, models = eventful_scene(), started(eventful_scene(), method="fused"), []
    for index in range(1, scene.frame_count):
        if tracker.update(scene.frame(index)).state == State.LOST:
            models.append({name: part for name, part in tracker.snapshot().items() if name.startswith("model")})
    assert len(models) > 10
    assert all(same_snapshots(models[0], model) for model in models)


def test_what_an_earlier_frame_left_in_the_scratch_space_does_not_count():
    scene, random = eventful_scene(), np.random.default_rng(1)
    tracker, other = started(scene, method="fused"), Tracker("fused")
    for index in range(1, scene.frame_count):
        other.restore(started(scene, (0, 0, *random.integers(4, 240, 2).tolist()), method="fused").snapshot())
        other.update(random.integers(0, 256, (scene.height, scene.width, 3), np.uint8))
        other.restore(tracker.snapshot())
        assert other.update(scene.frame(index)) == tracker.update(scene.frame(index))
        assert same_snapshots(other.snapshot(), tracker.snapshot())


@both_arithmetics
def test_a_target_that_bolts_from_rest_in_a_blur_is_not_lost(arithmetic):
    target = Thing(x=100, y=240, width=16, height=16, path=[Key(10, 100, 240), Key(22, 484, 240)])
    tracks = follow(Scene([target], 22, seed=1, camera=Camera(shutter=0.45)), method="fused", arithmetic=arithmetic)
    assert State.LOST not in {track.state for track in tracks}
    assert tracks[-1].box.centre == pytest.approx((452, 240), abs=8)
