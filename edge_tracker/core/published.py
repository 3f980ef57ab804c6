"""The options and rules that the two published methods, `histogram` and `scale-space`, have in common."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from edge_tracker.core.appearance import fill_likelihoods
from edge_tracker.core.jit import kernel
from edge_tracker.core.presence import RULES
from edge_tracker.core.records import Record, fixed, new_record, record_type
from edge_tracker.core.search import scan_colours
from edge_tracker.core.target import TRACKING, place_of
from edge_tracker.frame import Planes

SMALL_STEP_Q16 = fixed(1 / 64, 16)  # a climb ends on a step below this, in half-sizes
TILE_BOXES_Q8 = 1 << 8  # mean shift finds only what its window overlaps
SHARES = "size_blend", "model_blend", "update_below", "update_above"

COMMON = record_type(rules=RULES, period_ns=np.int64, **{f"{name}_q15": np.int64 for name in SHARES})


def common_options(settings: Mapping[str, Any]) -> Record:
    rules = new_record(
        RULES,
        faint_q15=fixed(0.15, 15),
        keep_q15=fixed(0.3, 15),
        claim_q15=fixed(0.4, 15),
        distant_q15=fixed(0.7, 15),
        patience=4,
        confirmations=3,
        momentum_q15=fixed(0.5, 15),
    )
    shares = {f"{name}_q15": fixed(settings[name], 15) for name in SHARES}
    return new_record(COMMON, rules=rules, period_ns=round(1e9 / settings["frame_rate"]), **shares)


@kernel
def should_learn(target: Record, common: Record, rho_q15: int) -> bool:
    """The model has aged, but what is seen is still the target, and not something that hides it."""
    return target.state == TRACKING and common.update_above_q15 <= rho_q15 < common.update_below_q15


@kernel
def scan_frame(scan: Record, view: Record, colour: Record, target: Record, planes: Planes) -> None:
    fill_likelihoods(view.weights_q12, colour)
    scan_colours(scan, view.weights_q12, planes, place_of(target), target.search_cursor)
