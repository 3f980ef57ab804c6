"""What is known of a target."""

import math

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, clamp, divide_round, log2_q16, root_q8, times, wide_exp_q16
from edge_tracker.core.fused.colour import COLOURS
from edge_tracker.core.fused.gallery import GALLERY, REFUSED
from edge_tracker.core.fused.grid import MOST_TAPS
from edge_tracker.core.fused.mean_features import LAST_COLOURS, MEAN_FEATURES
from edge_tracker.core.fused.network import KEYS
from edge_tracker.core.fused.rings import RING_FIELD
from edge_tracker.core.fused.template import LARGEST_TAP_Q20
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Field, Layout, Model, Place, Struct, Tables, fixed
from edge_tracker.core.target import COUNTER_MASK, SMALLEST_BOX, TARGET, place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters.tuning import LEAST_SIDE, NARROWEST, PADDED_SIDE, WIDEST

CUES = 3
PEAK, COLOUR, LIKENESS = range(CUES)
HIGHEST_CUE_Q16 = 2 << 16

LOG_TWO_Q16 = fixed(math.log(2), 16)
LARGEST_CORRECTION_Q16 = 4 << 16
LARGEST_GROWTH_Q16 = 10 << 16

_SCORE = Field(np.int64, 0, HIGHEST_CUE_Q16)
_TAPS = Field(np.int32, -LARGEST_TAP_Q20, LARGEST_TAP_Q20, (MOST_TAPS,))
MODEL: Layout = {
    "columns": Field(np.int64, NARROWEST, WIDEST),
    "padding_q16": Field(np.int64, ONE_Q16, (PADDED_SIDE // SMALLEST_BOX << 16) + 1),  # The grid is this much larger.
    "first_sides_q16": TARGET["sides_q16"],
    "usual_q16": Field(np.int64, 0, HIGHEST_CUE_Q16, (CUES,)),
    "distractor_score_q16": _SCORE,  # This is the best score lately seen away from the target.
    "mean_confidence_q16": _SCORE,
    # This is the natural logarithm of the size, when the target was last tracked, over its first.
    "sure_growth_q16": Field(np.int64, -LARGEST_GROWTH_Q16, LARGEST_GROWTH_Q16),
    "frames": Field(np.int64, 0, COUNTER_MASK),  # The target was seen in this many frames.
    "template_q20": _TAPS,
    "slow_q20": _TAPS,  # This is the template's long-term mean.
    "mean_features_q14": MEAN_FEATURES,
    "last_colours_q14": LAST_COLOURS,  # These show how much of a change from frame to frame is noise.
    "colours": COLOURS,
    "has_keys": Field(np.int64, 0, 1),  # A target from version 1 has no keys until its first sure sighting.
    "first_keys_q12": KEYS,
    "recent_keys_q12": KEYS,
    "grey_keys_q12": KEYS,  # These are from the first frame's luma alone.
    "rings_q3": RING_FIELD,
    "gallery": GALLERY,
}
# These describe the present spell of doubt or loss.
DOUBT: Layout = {
    "has_faded": Field(np.int64, 0, 1),  # Tracking ended with no sharp drop, so the target may just look different.
    "leniency_q16": Field(np.int64, 0, ONE_Q16),  # Close by, the search is this much less cautious than it can be.
    "refused": REFUSED,
}
# The network's last answer stands in for it in the frames in which it is not asked.
LAST_ANSWER: Layout = {
    "presence_q16": _SCORE,
    "correction_q16": Field(np.int64, -LARGEST_CORRECTION_Q16, LARGEST_CORRECTION_Q16, (2,)),  # to the filter, in boxes
}


@kernel
def padded(model: Model, place: Place) -> Place:
    """The place that the grid covers."""
    return place[0], place[1], times(place[2], model.padding_q16), times(place[3], model.padding_q16)


@kernel
def boxes_away_q16(state: Struct, tables: Tables, place: Place) -> int:
    """The distance from the target, in units of the mean of the grid's width and height. At most 256."""
    x_q16, y_q16, width_q16, height_q16 = padded(state.model, place_of(state.target))
    right_q16 = divide_round((place[0] - x_q16) << 17, width_q16 + height_q16)
    down_q16 = divide_round((place[1] - y_q16) << 17, width_q16 + height_q16)
    return root_q8(min(times(right_q16, right_q16) + times(down_q16, down_q16), 2**32 - 1), tables.inverse_root_q29)


@kernel
def resized(model: Model, place: Place, log_width_q16: int, log_height_q16: int, planes: Planes) -> Place:
    """The sides grow by these natural logarithms, within ±3. They keep between their least and the frame's."""
    width_q16, height_q16 = times(place[2], wide_exp_q16(log_width_q16)), times(place[3], wide_exp_q16(log_height_q16))
    width_q16 = clamp(width_q16, min(LEAST_SIDE << 16, model.first_sides_q16[0]), max(planes.width << 16, place[2]))
    height_q16 = clamp(height_q16, min(LEAST_SIDE << 16, model.first_sides_q16[1]), max(planes.height << 16, place[3]))
    return place[0], place[1], width_q16, height_q16


@kernel
def log_ratio_q16(tables: Tables, numerator: int, denominator: int) -> int:
    """The natural logarithm of the ratio of two sides."""
    return times(log2_q16(numerator, tables.log2_q16) - log2_q16(denominator, tables.log2_q16), LOG_TWO_Q16)
