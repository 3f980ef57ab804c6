"""The options and rules that the two published methods, `histogram` and `scale-space`, have in common."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import fill_likelihoods
from edge_tracker.core.jit import kernel
from edge_tracker.core.presence import RULES
from edge_tracker.core.records import Scratch, Struct, fixed, new_record, record_type
from edge_tracker.core.search import scan_colours
from edge_tracker.core.target import TRACKING, place_of
from edge_tracker.frame import Planes
from edge_tracker.parameters import tuning

SMALL_STEP_Q16 = fixed(tuning.SMALL_STEP, 16)
TILE_BOXES_Q8 = 1 << 8  # Mean shift finds only what its window overlaps.
SHARES = "size_blend", "model_blend", "update_below", "update_above"

COMMON = record_type(rules=RULES, period_ns=np.int64, **{f"{name}_q15": np.int64 for name in SHARES})


def common_options(settings: Mapping[str, Any]) -> Struct:
    limits = {f"{name}_q15": fixed(value, 15) for name, value in tuning.PUBLISHED_RULES.items()}
    rules = new_record(RULES, patience=tuning.PUBLISHED_PATIENCE, confirmations=tuning.CONFIRMATIONS, **limits)
    shares = {f"{name}_q15": fixed(settings[name], 15) for name in SHARES}
    return new_record(COMMON, rules=rules, period_ns=round(1e9 / settings["frame_rate"]), **shares)


@kernel
def should_learn(target: Struct, common: Struct, rho_q15: int) -> bool:
    """The model has aged, but what is seen is still the target, and not something that hides it."""
    return target.state == TRACKING and common.update_above_q15 <= rho_q15 < common.update_below_q15


@kernel
def scan_frame(scan: Scratch, view: Scratch, colour: Struct, target: Struct, planes: Planes) -> None:
    fill_likelihoods(view.weights_q12, colour)
    scan_colours(scan, view.weights_q12, planes, place_of(target), target.search_cursor)
