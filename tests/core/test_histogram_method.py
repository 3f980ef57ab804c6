import math

import numpy as np
import pytest

from edge_tracker import State, Tracker
from edge_tracker.simulator import Background, Camera, Key, Scene, Thing
from tests.methods import both_arithmetics, follow, started

PLAIN = Background("plain")
COLOUR = {"method": "histogram", "feature": "colour"}


def overlap(first, second):
    return np.sqrt(first * second).sum()


@both_arithmetics
@pytest.mark.parametrize(
    ("feature", "step"), [("gradient", 4), ("gradient", 8), ("gradient", 16), ("colour", 8), ("both", 8)]
)
def test_each_feature_follows_a_patterned_target_at_a_fixed_size(feature, step, arithmetic):
    scene = Scene([Thing(x=200, y=200, path=[Key(30, x=260, y=170)])], frame_count=30, background=PLAIN)
    last = follow(scene, method="histogram", feature=feature, gradient_step=step, arithmetic=arithmetic)[-1]
    assert math.dist(last.box.centre, scene.box(29).centre) < (2 if feature == "colour" else 8)
    assert last.box[2:] == (40, 40)


@pytest.mark.parametrize(("step", "levels"), [(4, 64), (8, 32), (16, 16)])
def test_a_ramp_fills_the_one_gradient_bin_that_the_formula_names(step, levels):
    scene, (y, x) = Scene([Thing()]), np.mgrid[:12, :12]
    tracker = started(scene, method="histogram", gradient_step=step)
    tracker.init((100 + 12 * x - 9 * y).astype(np.uint8), (2, 2, 8, 8))
    shares = tracker.histograms()["gradient"].reshape(levels, levels)
    assert shares[(255 - 9) // 2 // step, (255 + 12) // 2 // step] == 1


@both_arithmetics
@pytest.mark.parametrize("scale", [0.75, 1.3])
def test_the_adaptive_size_follows_a_target_whose_box_holds_some_background(scale, arithmetic):
    scene = Scene([Thing(width=40, pattern="plain", path=[Key(40, scale=scale)])], frame_count=60, background=PLAIN)
    last = follow(scene, (290, 210, 60, 60), **COLOUR, size="adaptive", arithmetic=arithmetic)[-1]
    assert last.box.w == last.box.h == pytest.approx(60 * scale, rel=0.12)


@both_arithmetics
@pytest.mark.parametrize("feature", ["gradient", "both"])
def test_a_blank_wall_does_not_pass_for_a_plain_target(feature, arithmetic):
    wall = np.full((120, 160), 60, np.uint8)
    first = np.random.default_rng(1).integers(40, 80, wall.shape, np.uint8)
    first[40:80, 60:100] = 220
    tracker = Tracker(method="histogram", feature=feature, arithmetic=arithmetic)
    tracker.init(first, (60, 40, 40, 40))
    assert tracker.update(first).state == State.TRACKING
    assert State.TRACKING not in [tracker.update(wall).state for _ in range(10)]


def test_background_correction_centres_a_loose_box_on_the_target():
    scene, errors = Scene([Thing(pattern="plain")], frame_count=10, background=PLAIN), []
    for correction in True, False:
        last = follow(scene, (298, 210, 60, 60), **COLOUR, background_correction=correction, update_below=0)[-1]
        errors.append(math.dist(last.box.centre, (320, 240)))
    assert errors[0] < 6 < errors[1]


@both_arithmetics
def test_the_update_is_guarded_and_the_original_method_can_be_had(arithmetic):
    def view(cover_width):
        cover = Thing(width=cover_width, height=60, shape="rectangle", pattern="plain", colour=(20, 40, 230))
        return Scene([Thing(pattern="plain"), cover], background=PLAIN, camera=Camera(noise=0))

    def model_after(cover_width, **options):
        clear = Scene([Thing(pattern="plain")], background=PLAIN, camera=Camera(noise=0))
        tracker = started(clear, **COLOUR, arithmetic=arithmetic, **options)
        first = tracker.histograms()["colour"]
        tracker.update(view(cover_width).frame(0))
        return overlap(first, tracker.histograms()["colour"])

    assert model_after(1) == pytest.approx(1)  # Here ρ is above `update_below`.
    assert 0.98 < model_after(8) < 0.9999  # The model is blended.
    assert model_after(20) == pytest.approx(1)  # Here ρ is below `update_above`.
    assert model_after(20, model_blend=1, update_above=0) < 0.7  # What hides the target replaces it.
