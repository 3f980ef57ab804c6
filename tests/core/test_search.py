import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker import Frame
from edge_tracker.core import search
from edge_tracker.core.bins import BINS, CHROMA_LEVELS, colour_bin
from edge_tracker.core.records import new_record
from edge_tracker.reference import search as reference
from edge_tracker.reference.target import Place
from tests.methods import eventful_scene

FRAME = Frame.from_image(np.zeros((70, 100), np.uint8))


def in_q16(*values):
    return tuple(value << 16 for value in values)


@given(st.integers(0, 100), st.integers(0, 70), st.integers(9, 150), st.integers(9, 150))
def test_the_sweep_visits_every_tile_once_and_nearest_first(x, y, width, height):
    columns = int(x / width + 0.5) + 1 + int((100 - x) / width + 0.5)
    rows = int(y / height + 0.5) + 1 + int((70 - y) / height + 0.5)
    place, size = in_q16(x, y, width, height), np.array([width, height], float)
    sweep = [search.tile(place, *place[2:], number, FRAME.planes)[:2] for number in range(columns * rows + 1)]
    assert len(set(sweep)) == columns * rows
    assert sweep[0] == sweep[-1] == place[:2]
    centres = np.array(sweep[:-1]) / 2**16
    rings = np.ceil(abs(centres - (x, y)) / size).max(axis=1)
    assert (np.diff(rings) >= 0).all()
    twin = [
        reference.tile(Place(np.array([x, y], float), size), size, number, FRAME).centre
        for number in range(len(centres))
    ]
    assert (centres == twin).all()


@pytest.mark.parametrize("side", [2, 9, 32, 150, 900])
@pytest.mark.parametrize("cursor", [0, 7])
def test_the_scan_finds_the_same_peaks_as_its_twin(side, cursor):
    frame, scan = eventful_scene().frame(0), new_record(search.SCAN)
    likelihoods_q12 = np.random.default_rng(side).integers(0, 4097, BINS).astype(np.int32)
    search.scan_colours(scan, likelihoods_q12, frame.planes, in_q16(0, 0, side, side), cursor)
    peaks = reference.colour_peaks(likelihoods_q12 / 4096, frame, Place(np.zeros(2), np.full(2, side)), cursor)
    assert (scan.peaks_q16 / 2**16 == [peak.centre for peak in peaks]).all()


def test_the_chroma_look_up_agrees_with_the_formula():
    assert [colour_bin(0, value, value) for value in range(256)] == (CHROMA_LEVELS * 17).tolist()
