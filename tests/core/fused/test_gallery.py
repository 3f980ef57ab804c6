"""What `fused` remembers of its target's looks, and of the impostors that a search refused."""

import numpy as np
import pytest

from edge_tracker.core.fused import gallery
from edge_tracker.core.records import new_record, state_type
from edge_tracker.core.tables import new_tables
from edge_tracker.engines.snapshots import float_layout, float_snapshot, take_snapshot
from edge_tracker.parameters.architecture import DESCRIPTOR
from edge_tracker.parameters.tuning import GALLERY_SIZE, IMPOSTOR_FRAMES, IMPOSTORS
from edge_tracker.reference.fused import gallery as twin

TABLES = new_tables()
SAME, OTHER = 0.05, 0.7  # A look lies closer than the first to itself, and farther than the second from any other.


def random_looks(count, seed=1):
    vectors = np.random.default_rng(seed).normal(size=(count, DESCRIPTOR))
    return np.rint(vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * 2**12).astype(np.int16)


def impostor_distance(refused, look, cursor):
    return gallery.impostor_distance_q16(refused, TABLES, look, cursor) / 2**16


@pytest.mark.parametrize("lag", [0, 2])
def test_the_gallery_holds_the_first_look_and_the_latest(lag):
    kept, looks = new_record(state_type(gallery.GALLERY)), random_looks(2 * GALLERY_SIZE + 5)
    for look in looks:
        gallery.remember_target(kept, look)
    distances = np.array([gallery.target_distance_q16(kept, TABLES, look, lag) for look in looks]) / 2**16
    known = [0, *range(len(looks) - GALLERY_SIZE + 1, len(looks) - lag)]
    assert distances[known].max() < SAME
    assert np.delete(distances, known).min() > OTHER


def test_a_refused_look_counts_after_some_frames_and_until_the_target_is_back():
    refused, (look,) = new_record(state_type(gallery.REFUSED)), random_looks(1)
    gallery.remember_impostor(refused, look, 0)
    assert impostor_distance(refused, look, IMPOSTOR_FRAMES - 1) > OTHER
    assert impostor_distance(refused, look, IMPOSTOR_FRAMES) < SAME
    gallery.forget_impostors(refused)
    assert impostor_distance(refused, look, IMPOSTOR_FRAMES) > OTHER


def test_an_impostor_that_keeps_turning_up_outlasts_those_seen_once():
    refused, (regular, *passing) = new_record(state_type(gallery.REFUSED)), random_looks(4 * IMPOSTORS)
    for cursor, look in enumerate(passing):
        gallery.remember_impostor(refused, look if cursor % 10 else regular, cursor)
        assert cursor < IMPOSTOR_FRAMES or impostor_distance(refused, regular, cursor) < SAME
    assert impostor_distance(refused, passing[1], len(passing)) > OTHER


@pytest.mark.parametrize("seed", range(3))
def test_the_twin_remembers_the_same_impostors(seed):
    layout, looks = float_layout(gallery.REFUSED), random_looks(2 * IMPOSTORS, seed)
    refused, exact = new_record(state_type(gallery.REFUSED)), new_record(state_type(layout))
    for find, look in enumerate(np.random.default_rng(seed).choice(looks, 300)):
        apart = twin.impostor_distance(exact, look / 2**12, find // 2)
        assert impostor_distance(refused, look, find // 2) == pytest.approx(apart, abs=1e-3)
        gallery.remember_impostor(refused, look, find // 2)
        twin.remember_impostor(exact, look / 2**12, find // 2)
    np.testing.assert_equal(float_snapshot(take_snapshot(gallery.REFUSED, refused)), take_snapshot(layout, exact))
