import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.frame import Frame
from edge_tracker.links.web.pictures import Picture
from edge_tracker.links.web.viewers import GONE_AFTER_S, MOST_VIEWERS, STALLED_AFTER_S, Viewers

FRAME_BYTES = 64


def add_picture(viewers):
    picture = Picture(Frame.from_image(np.zeros((8, 8), np.uint8)), 960, (), {}, {})
    viewers.add(picture)
    return picture.key


@given(st.lists(st.integers(0, MOST_VIEWERS - 2), max_size=60), st.integers(2, 20))
def test_the_pool_keeps_its_bound_and_the_frozen_picture(turns, room):
    viewers = Viewers(room * FRAME_BYTES)
    dragging = viewers.admit("dragging", 0)
    dragging.shown, dragging.frozen = add_picture(viewers), True
    for turn in turns:
        viewer = viewers.admit(str(turn), 0)
        viewer.shown, viewer.sent = viewer.sent, add_picture(viewers)
        assert viewers.kept_bytes <= room * FRAME_BYTES
        assert viewers.find(dragging.shown) and viewers.find(viewer.sent)


def test_a_viewer_holds_two_pictures_until_it_is_gone():
    viewers = Viewers()
    viewer = viewers.admit("phone", 0)
    viewer.shown = add_picture(viewers)
    viewer.sent = add_picture(viewers)
    for _ in range(10):
        add_picture(viewers)
    viewers.forget_the_gone(GONE_AFTER_S - 1)
    assert viewers.kept_bytes == 3 * FRAME_BYTES
    viewers.forget_the_gone(GONE_AFTER_S)
    assert viewers.kept_bytes == FRAME_BYTES


def test_a_full_house_admits_a_viewer_only_in_place_of_a_stalled_one():
    viewers = Viewers()
    first, *others = (viewers.admit(str(name), name / 100) for name in range(MOST_VIEWERS))
    assert viewers.admit("late", 1) is None
    assert viewers.admit("0", 2) is first
    late = viewers.admit("late", STALLED_AFTER_S + 1)
    assert viewers.watching(STALLED_AFTER_S) == [first, *others[1:], late]
