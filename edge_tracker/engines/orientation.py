"""The angle of a target of the `background` method."""

import math

from edge_tracker.core.arithmetic import ONE_Q15
from edge_tracker.core.records import Struct


def long_axis_deg(state: Struct) -> float:
    """The box gives the variances across and down, and the slant their correlation."""
    target, body = state["target"], state["body"]
    if "slant" in body.dtype.fields:
        (width, height), slant = target["sides"].tolist(), float(body["slant"])
    else:
        (width, height), slant = target["sides_q16"].tolist(), int(body["slant_q15"]) / ONE_Q15
    return math.degrees(math.atan2(2 * slant * width * height, width**2 - height**2)) / 2
