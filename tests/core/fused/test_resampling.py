"""Every way of reading a row gives exact bilinear samples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_tracker import Frame
from edge_tracker.core.fused.resampling import RESAMPLER, locate_sample, resample
from edge_tracker.core.fused.rows import LONGEST_SPAN, ROW, plan_rows
from edge_tracker.core.lanes import LANES
from edge_tracker.core.pixels import U, Y
from edge_tracker.core.records import new_record

BITS, ROWS = 5, 5
FRAMES = {
    "I420": Frame.from_image,
    "BGR": Frame.from_bgr,
    "BGRA": lambda image: Frame.from_bgr(np.dstack([image, image[..., 0]])),
}


def bilinear(plane, across, down):
    (left, right_q8), (top, down_q8) = (
        np.transpose([locate_sample(axis, sample) for sample in range(axis[3])]) for axis in (across, down)
    )
    rows_q8 = plane[:, left] * (256 - right_q8) + plane[:, left + 1] * right_q8
    samples_q16 = rows_q8[top] * (256 - down_q8[:, None]) + rows_q8[top + 1] * down_q8[:, None]
    return (samples_q16 + (1 << (15 - BITS))) >> (16 - BITS)


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("channel", [Y, U], ids=["luma", "chroma"])
@settings(max_examples=150)
@given(
    width=st.integers(8, 1500),
    centre=st.floats(-0.2, 1.2),
    pitch=st.floats(-6, 6) | st.floats(-400, 400),
    count=st.integers(1, ROW - 2 * LANES),
)
def test_samples_are_exact_at_any_pitch(kind, channel, width, centre, pitch, count):
    frame = FRAMES[kind](np.random.default_rng(width).integers(0, 256, (9, width, 3), np.uint8))
    planes = (frame.u, frame.v) if channel == U else (frame.y,)
    height, length = planes[0].shape
    across = length, round(centre * length * 2**24), round(pitch * 2**24), count
    down = height, height << 23, (height << 24) // (ROWS - 1), ROWS
    samples = np.zeros((len(planes), ROWS, ROW), np.int16)
    resample(new_record(RESAMPLER), frame.planes, channel, across, down, BITS, samples)
    np.testing.assert_array_equal(samples[..., :count], [bilinear(plane, across, down) for plane in planes])


@pytest.mark.parametrize(
    ("offsets", "has_runs"),
    [
        ([0, 4, 9, 14, 18, 23, 28, 32], True),
        ([32, 28, 23, 18, 14, 9, 4, 0], True),
        ([0, 5, 10, 15, 20, 25, 30, 35], False),
        ([0] * 4 + [LONGEST_SPAN] * 4, False),
    ],
    ids=["close", "mirrored", "too far apart", "stopped by both edges of a wide frame"],
)
def test_runs_are_used_only_where_they_hold_all_samples(offsets, has_runs):
    work = new_record(RESAMPLER).row
    work.offsets[: len(offsets)] = offsets
    planes = Frame.from_bgr(np.zeros((8, 2000, 3), np.uint8)).planes
    assert (plan_rows(work, planes, Y, len(offsets)).rows_with_runs > 0) == has_runs
