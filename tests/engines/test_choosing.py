import pytest

from edge_tracker.simulator import Background, Scene, Thing
from edge_tracker.track import Weakness
from tests.methods import BY_COLOUR, METHODS, both_arithmetics, each_of, started

# The `background` method does not judge a target by its looks.
OTHERS = [method for method in METHODS if method not in ("histogram", "background")]
each_method = each_of([BY_COLOUR[0], *({"method": method} for method in OTHERS)])


@each_method
@both_arithmetics
def test_a_distinct_target_is_good(options, arithmetic):
    assert str(started(Scene([Thing()]), **options, arithmetic=arithmetic).verdict) == "good"


@each_method
def test_a_dot_is_too_small(options):
    assert Weakness.TOO_SMALL in started(Scene([Thing(width=6)]), **options).verdict.weaknesses


@each_method
@both_arithmetics
@pytest.mark.parametrize("box", [(60, 60, 60, 60), (400, 300, 40, 40), (200, 100, 30, 50)], ids=str)
def test_a_patch_of_wall_is_like_its_surroundings(options, arithmetic, box):
    tracker = started(Scene([Thing()], background=Background("stone")), box, **options, arithmetic=arithmetic)
    assert Weakness.LIKE_SURROUNDINGS in tracker.verdict.weaknesses


@each_method
@both_arithmetics
def test_a_twin_across_the_frame_is_a_look_alike(options, arithmetic):
    scene = Scene([Thing(x=100, y=100), Thing(x=520, y=380, pattern_seed=0)])
    assert started(scene, **options, arithmetic=arithmetic).verdict.weaknesses == (Weakness.LOOK_ALIKE,)
