"""From simulated frames, through the default tracker and its log, to the summary. `pytest -s` prints the figures."""

import cv2
import numpy as np
import pytest

from edge_tracker.frame import Frame
from edge_tracker.simulator import Background, Camera, Scene, Thing, Wave
from tests.analysis.logs import only_target
from tests.runtime.scripts import play

# The scene is a floor of 100 by 75 cm, seen from above. The slanted camera sees its far side at 0.6 of the near one.
CM_A_PIXEL = 100 / 640
FLOOR = np.float32([(0, 0), (640, 0), (640, 480), (0, 480)])
SEEN_AT = np.float32([(140, 70), (510, 80), (630, 440), (10, 420)])
SLANT = cv2.getPerspectiveTransform(FLOOR, SEEN_AT)


def seen(places):
    return cv2.perspectiveTransform(np.float64([places]), SLANT)[0]


def slanted_frames(scene):
    # OpenCV counts from the centre of the first pixel, and we count from its corner.
    shift = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    for index in range(scene.frame_count):
        frame = scene.frame(index)
        image = cv2.warpPerspective(frame.to_bgr(), np.linalg.inv(shift) @ SLANT @ shift, (640, 480))
        yield Frame.from_image(image, index, frame.time_ns)


def test_position_distance_and_time_in_a_zone_through_a_slanted_camera(tmp_path):
    waves = [Wave(period=200, x=240), Wave(period=133, y=160)]
    scene = Scene([Thing(width=40, waves=waves)], frame_count=400, background=Background("stone"), seed=3)
    truth = np.array([complex(*scene.box(index).centre) for index in range(scene.frame_count)])
    rim = truth[0] + 20 * np.exp(1j * np.linspace(0, 2 * np.pi, 90))
    outline = seen(np.column_stack([rim.real, rim.imag]))
    settings = {
        "world.points": np.hstack([SEEN_AT, FLOOR * CM_A_PIXEL]).tolist(),
        "zones.east": seen([(400, 0), (640, 0), (640, 480), (400, 480)]).tolist(),
        "log.path": str(tmp_path / "run.csv"),
    }
    run = play(
        slanted_frames(scene), settings, boxes=[[*outline.min(axis=0).tolist(), *np.ptp(outline, axis=0).tolist()]]
    )
    errors_cm = abs(np.array([complex(one.world_x, one.world_y) for one in run.records]) - truth * CM_A_PIXEL)
    target = only_target(tmp_path / "run.csv")
    distance = target.distance / (CM_A_PIXEL * abs(np.diff(truth)).sum())
    fine_x = np.interp(np.arange(0, len(truth) - 1, 0.01), np.arange(len(truth)), truth.real)
    time_in_zone = target.time_in("east") / ((fine_x > 400).sum() * 0.01 / scene.frame_rate)
    print(f"position {errors_cm.mean():.2f}%, at worst {errors_cm.max():.2f}% of the width")
    print(f"distance {distance - 1:+.2%}, time in the zone {time_in_zone - 1:+.2%}")
    assert errors_cm.max() < 0.5
    assert distance == pytest.approx(1, abs=0.02)
    assert time_in_zone == pytest.approx(1, abs=0.01)
    assert [event.event for event in run.events if event.zone] == ["entered", "left"] * 2


def test_a_still_target_in_noise_gathers_no_distance_in_a_minute(tmp_path):
    scene = Scene([Thing(x=80, y=60)], frame_count=1801, width=160, height=120, camera=Camera(noise=8))
    run = play(map(scene.frame, range(1801)), {"log.path": str(tmp_path / "run.csv")}, boxes=[tuple(scene.box(0))])
    steps = np.diff([complex(one.x + one.w / 2, one.y + one.h / 2) for one in run.records])
    target = only_target(tmp_path / "run.csv")
    print(f"distance {target.distance:.2f} px, where the steps sum to {abs(steps).sum():.0f} px")
    assert target.seen_s == 60 and target.distance < 1 < abs(steps).sum()
