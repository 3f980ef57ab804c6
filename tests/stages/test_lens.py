import math
from types import SimpleNamespace

import pytest

from edge_tracker.runtime.records import frame_records
from edge_tracker.stages.lens import LensAngles
from edge_tracker.track import Box, State, Track
from tests.runtime.scripts import frames


@pytest.mark.parametrize(
    ("centre", "pan", "tilt"),
    [((160, 120), 0, 0), ((320, 0), 45, 30), ((0, 240), -45, -30), ((240, 120), math.degrees(math.atan(0.5)), 0)],
)
def test_c4_angles_follow_the_arctangent(centre, pan, tilt):
    frame, track = frames(0, 1)[0], Track(Box(centre[0] - 5, centre[1] - 5, 10, 10), State.TRACKING, 1.0, (0.0, 0.0))
    tracks = {1: track, 2: track._replace(state=State.LOST)}
    records = frame_records(frame, 0.0, tracks, None)
    LensAngles(SimpleNamespace(field_of_view_deg=(90, 60))).apply(frame, tracks, records)
    assert (records[0].pan_deg, records[0].tilt_deg) == pytest.approx((pan, tilt), abs=0.001)
    assert (records[1].pan_deg, records[1].tilt_deg) == (None, None)
