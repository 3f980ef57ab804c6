"""The target rests, turns, comes back changed or stays away for long, or the camera changes to infrared."""

import numpy as np
import pytest

from edge_tracker import Frame, Tracker
from edge_tracker.simulator import Background, Key, Scene, Span, Thing
from edge_tracker.sources.scene import SceneBoxes
from edge_tracker.validation.scores import Run
from tests.scenarios.following import FIND_FRAMES, WANDER, Following

ANIMAL = {"width": 44, "height": 22, "pattern": "plain", "colour": (35, 35, 35)}
CARD = {"width": 64, "height": 36, "shape": "rectangle"}
# This is as bright as the usual background, so that only its colour shows it.
BAR = {"width": 66, "height": 26, "shape": "rectangle", "pattern": "plain", "colour": (30, 160, 60)}
PALE_FLOOR = Background("stone", colour=(170, 170, 165))
CHANGES = [{"angle": 40}, {"angle": 90}, {"angle": 160}, {"scale": 0.5}, {"scale": 2}]


def follow(frames, box, scene):
    tracker = Tracker()
    return Run.of_tracks([tracker.init(frames[0], box), *map(tracker.update, frames[1:])], SceneBoxes(scene))


def test_t16_a_loosely_boxed_target_that_rests_on_a_textured_ground_takes_its_box_with_it(seed):
    animal = Thing(x=300, y=240, path=[Key(80, 300, 240), Key(180, 450, 240)], **ANIMAL)
    scene = Scene([animal], 180, seed=seed, background=Background("stone"))
    run = follow(list(scene.frames()), (270, 222, 60, 36), scene)
    assert run.tracking[110:].all()
    assert run.errors_px[110:].max() < 11


def test_t16_a_target_that_turns_on_the_spot_and_moves_off_takes_its_box_with_it(seed):
    path = [Key(10, angle=0), Key(40, 300, 240, angle=90), Key(100, 300, 400)]
    Following(Scene([Thing(x=300, y=240, path=path, **ANIMAL)], 100, seed=seed, background=PALE_FLOOR)).assert_held()


def assert_found_after(change, looks, seed):
    path = [Key(20, 170, 300, angle=0, scale=1), Key(21, 480, 160, **change), Key(90, 440, 190)]
    target = Thing(x=150, y=300, path=path, hidden=[Span(20, 39)], **looks)
    following = Following(Scene([target], 80, seed=seed, background=PALE_FLOOR if looks is ANIMAL else Background()))
    following.assert_loss_admitted()
    following.assert_found_again()


@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("looks", [{}, CARD, ANIMAL, BAR], ids=["ball", "card", "animal", "bar"])
def test_t17_a_target_that_comes_back_turned_or_resized_is_found(seed, looks, change):
    assert_found_after(change, looks, seed)


@pytest.mark.parametrize("looks", [CARD, BAR], ids=["card", "bar"])
def test_t17_a_target_of_distinct_colours_is_found_when_it_is_both_turned_and_smaller(seed, looks):
    assert_found_after({"angle": 135, "scale": 0.7}, looks, seed)


def test_t18_a_target_that_was_hidden_for_30_s_is_found(seed):
    path = [Key(20, 190, 300), Key(919, 230, 280), Key(970, 330, 260)]
    scene = Scene([Thing(x=150, y=300, path=path, hidden=[Span(20, 919)])], 970, seed=seed)
    # Thirty drawn frames of the empty scene stand for the 900.
    empty = [scene.frame(index) for index in range(20, 50)]
    frames = [*map(scene.frame, range(20)), *empty * 30, *map(scene.frame, range(920, 970))]
    run = follow([Frame(frame.planes) for frame in frames], scene.box(0), scene)
    assert not run.tracking[25:920].any()
    assert run.held[920 + FIND_FRAMES :].all()


@pytest.mark.parametrize("order", ["to infrared", "and back"])
def test_t19_the_target_is_held_or_found_again_when_the_camera_changes_to_infrared(seed, order):
    scene, noise = Scene([Thing(waves=WANDER)], 100, seed=seed), np.random.default_rng(seed)

    def filmed(frame):
        """Infrared is grey, dim and noisy, and shows red things as pale. The change overexposes a few frames."""
        flash = 2.5 if 40 <= frame.index < 44 else 1
        if (frame.index >= 40) != (order == "to infrared"):
            return (frame.to_bgr() * float(flash)).clip(0, 255).astype(np.uint8)
        grey = frame.to_bgr() @ [0.05, 0.15, 0.5] * flash + noise.normal(0, 4, frame.y.shape)
        return grey.clip(0, 255).astype(np.uint8)

    run = follow([filmed(frame) for frame in scene.frames()], scene.box(0), scene)
    assert run.held[:40].all()
    assert run.held[44 + FIND_FRAMES :].all()


def test_t19_a_target_that_is_refused_at_first_in_infrared_is_not_kept_out_as_an_impostor(seed):
    target = Thing(x=300, width=44, pattern="plain", colour=(60, 200, 120), path=[Key(90, 330, 250)])
    scene, noise = Scene([target], 90, seed=seed), np.random.default_rng(seed)

    def infrared(frame):
        grey = frame.to_bgr() @ [0.05, 0.1, 0.45] * (2.5 if frame.index < 33 else 1) + noise.normal(0, 4, frame.y.shape)
        return grey.clip(0, 255).astype(np.uint8)

    frames = [frame if frame.index < 30 else infrared(frame) for frame in scene.frames()]
    assert follow(frames, scene.box(0), scene).held[33 + FIND_FRAMES :].all()
