import numpy as np
import pytest

from edge_tracker.errors import SettingError
from edge_tracker.simulator import Background, Camera, Key, Light, Scene, Span, Thing
from tests.runtime.scripts import play
from tools.rigs import fixed_camera as rig
from tools.rigs.fixed_camera import ARENA, MOTION, Unit

WALKER = Thing(x=-30, y=120, width=30, height=50, path=[Key(35, x=-30), Key(95, x=350)])


def small(things, frame_count, **changes):
    return Scene(things, frame_count, 320, 240, **changes)


def started(frames, settings=ARENA):
    unit = Unit(settings)
    for frame in frames:
        unit.step(frame)
    return unit.targets.next_id - 1


@pytest.mark.parametrize(("method", "seed"), [("fused", 0), ("background", 1), ("histogram", 2), ("scale-space", 3)])
def test_each_visitor_is_taken_within_ten_frames(method, seed):
    delays, ids = rig.delays_at_door(rig.door(seed, visitors=2, width=320), method)
    assert len(delays) == 2 and max(delays) <= 10 and ids <= 2


@pytest.mark.parametrize("kind", ["rain", "cloud", "leaves", "turns"])
def test_weather_and_a_turning_camera_start_nothing(kind):
    assert started(rig.weather(kind)) == 0


def test_changing_light_and_noise_start_nothing():
    assert started(rig.changing_light(600, seed=1, width=160).frames()) == 0


def test_a_target_that_stays_lost_is_dropped_and_the_unit_waits():
    run = play(small([WALKER], 130).frames(), {**MOTION, "acquire.forget_after_s": 0.5}, boxes=[])
    assert [(event.event, event.id) for event in run.events] == [("acquired", 1), ("lost", 1)]
    assert run.records[0].state == run.records[-1].state == "idle"
    lost_s = [record.time for record in run.records if record.state == "lost"]
    assert 0.3 < lost_s[-1] - lost_s[0] < 0.6


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 1),
        ({"acquire.smallest_px": 45}, 0),
        ({"acquire.largest_px": 10}, 0),
        ({"acquire.zones": ["door"], "zones.door": [[0, 0], [320, 0], [320, 60], [0, 60]]}, 0),
        ({"acquire.zones": ["door"], "zones.door": [[100, 0], [140, 0], [140, 240], [100, 240]]}, 1),
    ],
)
def test_sizes_and_zones_limit_what_is_taken(settings, count):
    assert started(small([WALKER], 65).frames(), {**ARENA, **settings}) == count


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"acquire.by": "movement"}, "acquire.by must be motion, marker"),
        ({"acquire.zones": ["door"]}, "'door', which is no zone"),
        ({"acquire.smallest_px": 50, "acquire.largest_px": 40}, "must not exceed"),
        ({"acquire.most": 33}, "acquire.most"),
    ],
)
def test_bad_settings_are_refused(settings, reason):
    with pytest.raises(SettingError, match=reason):
        Unit(settings)


def test_a_thing_that_was_there_from_the_start_leaves_no_ghost():
    leaver = Thing(x=80, y=120, width=36, path=[Key(35, x=80), Key(75, x=240)])
    scene, unit = small([leaver], 80, background=Background("stone")), Unit({**ARENA, "acquire.most": 4})
    [(key, track)] = [unit.step(frame) for frame in scene.frames()][-1].items()
    assert key == 1 and track.box.centre == pytest.approx((240, 120), abs=3)
    assert len(unit.targets.background.blobs) == 1


@pytest.mark.parametrize("method", ["background", "fused"])
def test_a_resting_target_outlasts_the_model_and_a_jump_in_exposure(method):
    rester = Thing(x=-30, y=60, width=24, path=[Key(32, x=-30), Key(60, x=80)])
    light = [
        Light(100, brightness=1),
        Light(101, brightness=0.6),
        Light(150, brightness=0.6),
        Light(240, brightness=1.1),
    ]
    unit = Unit({**MOTION, "tracker.method": method})
    tracks = [unit.step(frame) for frame in Scene([rester], 260, 160, 120, light=light).frames()][60:]
    assert all(now.keys() == {1} and now[1].state == "tracking" for now in tracks)
    assert tracks[-1][1].box.centre == pytest.approx((80, 60), abs=2)


def test_a_camera_that_moves_is_reported_once():
    nobody = Thing(hidden=[Span(0, 80)])
    scene = small([nobody], 80, camera=Camera(path=[Key(35, x=0), Key(60, x=75)]))
    [event] = play(scene.frames(), ARENA, boxes=[]).events
    assert event.event == "camera_moved" and 35 < event.frame <= 42


def test_a_mouse_in_a_file_is_followed_from_the_first_frame_with_its_angle():
    tracking, pixels, degrees = rig.follow_mice(rig.wander(1, 200, seed=0))
    assert tracking.all() and pixels[1:].max() < 1 and degrees.max() < 3


@pytest.mark.parametrize("arithmetic", ["integer", "float"])
def test_mice_that_walk_over_each_other_keep_their_ids_and_show_doubt(arithmetic):
    steps = np.arange(0, 300, 5)[:, None]
    first = np.c_[170 + steps, 240 + 0 * steps, 0 * steps]
    second = np.c_[320 + 0.5 * (steps - 150), 240 + 0.866 * (steps - 150), 0 * steps + np.pi / 3]
    poses = np.stack([first, second], axis=1)
    tracking, pixels, _ = rig.follow_mice(np.concatenate([poses, poses[::-3]]), **{"tracker.arithmetic": arithmetic})[
        :, :60
    ]
    assert tracking[-10:].all() and pixels[-10:].max() < 1
    assert not tracking[30].all() and pixels[30].max() < 5
