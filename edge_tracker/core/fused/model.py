"""What is known of a target."""

import numpy as np

from edge_tracker.core.arithmetic import ONE_Q16, divide_round, root_q8, times
from edge_tracker.core.fused.colour import COLOURS
from edge_tracker.core.fused.grid import MOST_TAPS, NARROWEST, WIDEST
from edge_tracker.core.fused.portrait import PORTRAIT
from edge_tracker.core.fused.template import LARGEST_TAP_Q20
from edge_tracker.core.jit import kernel
from edge_tracker.core.records import Field, Layout, Place, Record
from edge_tracker.core.target import COUNTER_MASK, SMALLEST_BOX, TARGET, place_of

CUES = 3
PEAK, COLOUR, LIKENESS = range(CUES)
HIGHEST_CUE_Q16 = 2 << 16
LEAST_SIDE = 16  # pixels; a smaller target is tracked with a margin round it

_TAPS = Field(np.int32, -LARGEST_TAP_Q20, LARGEST_TAP_Q20, (MOST_TAPS,))
MODEL: Layout = {
    "columns": Field(np.int64, NARROWEST, WIDEST),
    "padding_q16": Field(np.int64, ONE_Q16, (LEAST_SIDE // SMALLEST_BOX << 16) + 1),  # the grid's size over the box's
    "first_sides_q16": TARGET["sides_q16"],
    "first_slopes_q16": Field(np.int64, -8 << 16, 8 << 16, (2,)),  # of the blob
    "usual_q16": Field(np.int64, 0, HIGHEST_CUE_Q16, (CUES,)),
    "impostor_q16": Field(np.int64, 0, HIGHEST_CUE_Q16),  # the best confidence lately seen away from the target
    "frames": Field(np.int64, 0, COUNTER_MASK),  # in which the target was seen
    "template_q20": _TAPS,
    "slow_q20": _TAPS,  # the template's long-term mean
    "portrait_q14": PORTRAIT,
    "last_view_q14": PORTRAIT,
    "colours": COLOURS,
}


@kernel
def padded(model: Record, place: Place) -> Place:
    """The place that the grid covers."""
    return place[0], place[1], times(place[2], model.padding_q16), times(place[3], model.padding_q16)


@kernel
def boxes_away_q16(state: Record, tables: Record, place: Place) -> int:
    """From the target, in units of the mean of the grid's width and height. At most 256."""
    x_q16, y_q16, width_q16, height_q16 = padded(state.model, place_of(state.target))
    right_q16 = divide_round((place[0] - x_q16) << 17, width_q16 + height_q16)
    down_q16 = divide_round((place[1] - y_q16) << 17, width_q16 + height_q16)
    return root_q8(min(times(right_q16, right_q16) + times(down_q16, down_q16), 2**32 - 1), tables.inverse_root_q29)
