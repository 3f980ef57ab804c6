import cv2
import numpy as np
import pytest

from edge_tracker.links.serial.lines import event_line
from tests.runtime.scripts import SCENE, play
from tools.rigs.fixed_camera import timed

GROUND = SCENE.replace(things=SCENE.things[1:]).frame(0).y


def marked(index, markers, blur=0):
    """Each marker is 48 pixels wide, and moves right by 2 pixels a frame from its row's left end."""
    image = GROUND.copy()
    for row, (dictionary, number) in enumerate(markers):
        picture = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(dictionary), number, 48)
        image[30 + 80 * row :, 30 + 2 * index :][:64, :64] = np.pad(picture, 8, constant_values=255)
    return timed(cv2.blur(image, (blur, 3)) if blur else image, index)


@pytest.mark.parametrize("dictionary", [cv2.aruco.DICT_4X4_50, cv2.aruco.DICT_APRILTAG_36h11, cv2.aruco.DICT_6X6_250])
def test_a_marker_starts_a_target_that_is_held_while_it_cannot_be_read(dictionary):
    frames = [marked(index, [(dictionary, 7)], blur=15 * (8 <= index < 16)) for index in range(20)]
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(dictionary))
    assert not detector.detectMarkers(frames[10].y)[0]
    run = play(frames, {"acquire.by": "marker"}, boxes=[])
    assert [(event.event, event.id, event.marker) for event in run.events] == [("acquired", 1, 7)]
    assert b",acquired,7*" in event_line(run.events[0])
    for record in run.records:
        assert record.x == pytest.approx(38 + 2 * record.frame, abs=5 if 8 <= record.frame < 16 else 1)
    assert run.records[7].vx == pytest.approx(60, abs=10)


def test_only_the_named_marker_is_taken_and_each_marker_has_its_own_id():
    frames = [marked(index, [(cv2.aruco.DICT_4X4_50, 3), (cv2.aruco.DICT_4X4_50, 9)]) for index in range(4)]
    named = play(frames, {"acquire.by": "marker:9", "acquire.most": 2}, boxes=[])
    assert [event.marker for event in named.events] == [9] and named.records[-1].y == pytest.approx(118, abs=1)
    both = play(frames, {"acquire.by": "marker", "acquire.most": 4}, boxes=[])
    assert sorted(event.marker for event in both.events) == [3, 9]
