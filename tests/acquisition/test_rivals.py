import math

from edge_tracker.commands import Select
from edge_tracker.simulator import Background, Key, Scene, Thing
from tests.methods import every_method
from tools.rigs.fixed_camera import Unit

TWINS = Scene(
    [
        Thing(x=60, y=100, width=32, path=[Key(25, x=160, y=120), Key(35, x=160, y=120), Key(60, x=260, y=60)]),
        Thing(
            x=260,
            y=140,
            width=32,
            pattern_seed=0,
            path=[Key(25, x=162, y=122), Key(35, x=162, y=122), Key(60, x=90, y=200)],
        ),
    ],
    frame_count=80,
    width=320,
    height=240,
    background=Background("plain"),
)


@every_method
def test_two_ids_never_claim_one_object_and_each_has_one_after_they_part(method):
    unit = Unit({"tracker.method": method, "targets.boxes": [tuple(TWINS.box(0, thing)) for thing in (0, 1)]})
    for frame in TWINS.frames():
        centres = [track.box.centre for track in unit.step(frame).values() if track.state == "tracking"]
        assert len(centres) < 2 or math.dist(*centres) > 8
    assert len(centres) == 2
    assert all(min(math.dist(centre, TWINS.box(79, thing).centre) for centre in centres) < 10 for thing in (0, 1))


def test_a_part_and_its_whole_are_both_tracked():
    scene = Scene([Thing(x=120, y=120, width=100, path=[Key(10, x=140)])], frame_count=10, width=320, height=240)
    unit = Unit({"targets.boxes": [tuple(scene.box(0))]})
    unit.step(scene.frame(0), Select((102, 102, 36, 36), add=True))
    assert [track.state for track in [unit.step(frame) for frame in scene.frames()][-1].values()] == ["tracking"] * 2
