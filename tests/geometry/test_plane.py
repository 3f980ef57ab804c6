import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.errors import SettingError
from edge_tracker.geometry.plane import Plane

CORNERS = [(0, 0), (100, 0), (100, 80), (0, 80)]


def seen(x, y, tilt=0.9, turn=0.3):
    """A pinhole camera 180 cm from the middle of the floor."""
    place = complex(x - 50, y - 40) * np.exp(1j * turn)
    depth = 180 - place.imag * np.sin(tilt)
    return 320 + 600 * place.real / depth, 240 + 600 * place.imag * np.cos(tilt) / depth


def known(places, **camera):
    return [(*seen(*place, **camera), *place) for place in places]


def test_two_points_give_scale_and_direction():
    plane = Plane.through([(100, 100, 0, 0), (100, 300, 50, 0)])
    assert plane.place(100, 200) == pytest.approx((25, 0))
    assert plane.place(60, 100) == pytest.approx((0, 10))


@given(st.floats(0, 1.3), st.floats(-3, 3), st.floats(0, 100), st.floats(0, 80))
def test_four_points_undo_any_slant(tilt, turn, x, y):
    plane = Plane.through(known(CORNERS, tilt=tilt, turn=turn))
    pixel = seen(x, y, tilt, turn)
    assert plane.place(*pixel) == pytest.approx((x, y), abs=1e-4)
    assert plane.places(np.array([complex(*pixel)]))[0] == pytest.approx(complex(x, y), abs=1e-4)


def test_a_grid_marked_by_hand_and_a_long_corridor_are_accepted():
    points = np.array(known([(x, y) for x in (0, 50, 100) for y in (0, 40, 80)]))
    points[:, :2] += np.random.default_rng(1).normal(0, 1, (9, 2))
    assert Plane.through(points.tolist()).place(*seen(30, 30)) == pytest.approx((30, 30), abs=0.5)
    corridor = Plane.through([(10, 200, 0, 0), (630, 200, 300, 0), (630, 210, 300, 5), (10, 210, 0, 5)])
    assert corridor.place(320, 205) == pytest.approx((150, 2.5))


def test_the_sky_has_no_place():
    plane = Plane.through([(300, 200, 0, 10), (340, 200, 1, 10), (500, 400, 1, 0), (140, 400, 0, 0)])
    assert plane.place(320, 100) is None
    assert np.isnan(plane.places(np.array([320 + 100j]))[0])


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (known(CORNERS[:1]), "fix no plane"),
        (known(CORNERS[:3]), "fix no plane"),
        ([(5, 5, 0, 0), (5, 5, 1, 0)], "same place in the picture"),
        ([(5, 5, 1, 0), (50, 5, 1, 0)], "same place in the world"),
        (known([(0, 0), (30, 0), (60, 0), (90, 0)]), "one line"),
        (known([(0, 0), (50, 0), (100, 0), (0, 80)]), "one line"),
        (known([*CORNERS[:3], CORNERS[0]]), "one place"),
        ([(0, 0, 0, 0), (200, 1, 1, 0), (400, 0, 1, 1), (0, 300, 0, 1)], "in the picture"),
        ([(0, 0, 1, 1), (200, 0, 1, 1), (200, 200, 1, 1), (0, 200, 1, 1)], "in the world"),
        ([(0, 0, 0, 0), (400, 0, 1, 0), (380, 300, 0, 1), (0, 300, 1, 1)], "swapped"),
        ([*known(CORNERS), (*seen(50, 40), 60, 40)], "disagree"),
        ([*known([*CORNERS, (20, 50), (80, 30)]), (*seen(50, 20), 50, 40)], "without point 7"),
    ],
)
def test_points_that_fix_no_plane_or_disagree_are_refused(points, reason):
    with pytest.raises(SettingError, match=reason):
        Plane.through(points)
