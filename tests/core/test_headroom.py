"""No accumulator of the shared stages overflows: by inequality, and by trial at the largest input."""

import numpy as np
import pytest

from edge_tracker.config.tracker import LARGEST_WEIGHT_LIMIT
from edge_tracker.core import appearance, motion, sampling, scale_space, scale_space_method, search
from edge_tracker.core.arithmetic import ONE_Q15, ONE_Q16
from edge_tracker.core.bins import BINS
from edge_tracker.core.histograms import count_target, overlap_q15, similarity_q15
from edge_tracker.core.mean_shift import RIM_BITS, pull, weigh_bins
from edge_tracker.core.records import new_record
from edge_tracker.core.tables import new_tables
from edge_tracker.core.target import FASTEST_Q16
from edge_tracker.frame import LARGEST_SIDE

TABLES = new_tables()
SIDE = sampling.MOST_SAMPLES
TOTAL = SIDE**2 * ONE_Q15
RATIO_WEIGHT = 2**12 * TOTAL**0.5
MOST_WEIGHT_Q12 = LARGEST_WEIGHT_LIMIT * 2**12
LOG_WEIGHTS = SIDE**2 * MOST_WEIGHT_Q12
PIXELS = (LARGEST_SIDE + 1) * ONE_Q16


def peak(table):
    return int(abs(TABLES[table]).max())


LARGEST_AND_BITS = {
    "a bin's count": (TOTAL, 31),
    "ρ's sum": (BINS * ONE_Q15 * 2**8 * TOTAL**0.5, 63),
    "the overlap of two models, each root rounded up": ((ONE_Q15 + BINS**0.5) ** 2, 32),
    "the corrected model's length": (BINS * 2**46, 63),
    "a ratio weight": (RATIO_WEIGHT, 31),
    "a ratio times the total's root": (2**35 * 2**8 * TOTAL**0.5, 63),
    "a row's moment": (SIDE * RATIO_WEIGHT * 2**RIM_BITS * ONE_Q16, 63),
    "two cues' moments": (2 * SIDE**2 * RATIO_WEIGHT * ONE_Q16, 63),
    "the position step's moment": (
        LOG_WEIGHTS * max(peak("gaussian_q14"), peak("dog_shift_size_q12")) * scale_space.REACH_Q8 * 2**8,
        63,
    ),
    "the scale step's moment": (LOG_WEIGHTS * peak("dog_moment_q15") * scale_space.SCALE_GAIN * ONE_Q16, 63),
    "a sample's offset before its division": (2 * PIXELS * 2**29, 63),
    "a step times a size": (scale_space.REACH_Q8 * 2**8 * PIXELS, 63),
    "the scan's running sum": (search.SCAN_SIDE**2 * 2**12, 31),
    "the scan's contrast": ((2 * search.SCAN_SAMPLES + 1) ** 2 * (2 * search.BORDER + 1) ** 2 * 2**12, 31),
    "a predicted move": (FASTEST_Q16 * motion.LONGEST_GAP_US, 63),
    "a predicted move times the momentum": (FASTEST_Q16 * motion.LONGEST_GAP_US // motion.SECOND_US * ONE_Q15, 63),
    "a speed": (PIXELS * motion.SECOND_US, 63),
}


@pytest.mark.parametrize("name", LARGEST_AND_BITS)
def test_the_largest_value_fits(name):
    largest, bits = LARGEST_AND_BITS[name]
    assert largest < 2**bits


def test_the_widest_window_fits_its_buffer():
    blob = scale_space_method.BLOB_SAMPLES * scale_space_method.MOST_ZOOM_Q16 * scale_space.REACH_Q8 / 2**24
    box = appearance.SAMPLES * scale_space_method.MOST_ZOOM_Q16 / ONE_Q16
    surround = appearance.SURROUND_SAMPLES * appearance.SURROUND_REACH_Q8 / 2**8
    assert max(blob, box, surround) + 1 + 2 * sampling.MARGIN <= SIDE


def crowded_view(offset_q16):
    """The fullest window there can be, with every sample in bin 0 and at the same offset."""
    view = new_record(appearance.VIEW)
    for axis in view.window.x, view.window.y:
        axis.count, axis.offsets_q16 = SIDE, offset_q16
    return view


def test_a_full_window_of_one_colour():
    view, model_root_q15 = crowded_view(0), np.zeros(BINS, np.uint16)
    model_root_q15[0] = ONE_Q15
    count_target(view.histogram, view.window, TABLES)
    assert view.histogram.counts_q15[0] == view.histogram.total_q15 == TOTAL
    assert similarity_q15(model_root_q15, view.histogram, TABLES) == weigh_bins(view, model_root_q15, TABLES) == ONE_Q15
    assert overlap_q15(model_root_q15, model_root_q15) == ONE_Q15


def test_the_heaviest_weights_at_the_farthest_offset():
    view, weight_q12 = crowded_view(-ONE_Q16), int(RATIO_WEIGHT)
    view.histogram.profile_x_q15 = view.histogram.profile_y_q15 = ONE_Q15
    view.weights_q12 = weight_q12
    mass_q12 = SIDE**2 * weight_q12
    assert pull(view) == (mass_q12, -mass_q12 * ONE_Q16, -mass_q12 * ONE_Q16)


def test_the_heaviest_log_ratios():
    view = crowded_view(ONE_Q16 // 2)
    view.weights_q12 = -MOST_WEIGHT_Q12
    assert scale_space.position_step_q16(view, TABLES.gaussian_q14, TABLES.gaussian_q14) == (-ONE_Q16 // 2,) * 2
    view = crowded_view(0)
    view.weights_q12 = MOST_WEIGHT_Q12
    assert scale_space.scale_step_q16(view, TABLES) == -ONE_Q16
