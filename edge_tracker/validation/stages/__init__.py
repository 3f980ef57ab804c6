"""Each integer stage against its float twin on the same input, in least significant bits.

A method's stages are in the module of this package that is named as its modules in `core` and `reference` are. That has
`BOUNDS`, `NUMBER_FORMATS`, and `errors(workspace, float_state, options, frame)`, which yields names with errors.
"""

from collections import defaultdict
from importlib import import_module

import numpy as np

from edge_tracker.engines.engine import IntegerEngine
from edge_tracker.engines.methods import MODULES
from edge_tracker.errors import SettingError
from edge_tracker.frame import Frame
from edge_tracker.tracker import Tracker
from edge_tracker.validation.stages.bounds import Bound
from edge_tracker.validation.stages.tables import TABLE_BOUND, table_errors

__all__ = ["NUMBER_FORMATS", "STAGE_BOUNDS", "TABLE_BOUND", "Bound", "stage_errors", "table_errors"]

_STAGES = {method: import_module(f"{__name__}.{module}") for method, module in MODULES.items()}

STAGE_BOUNDS: dict[str, dict[str, Bound]] = {method: stages.BOUNDS for method, stages in _STAGES.items()}
NUMBER_FORMATS: dict[str, dict[str, str]] = {method: stages.NUMBER_FORMATS for method, stages in _STAGES.items()}


def stage_errors(tracker: Tracker, frame: Frame) -> dict[str, np.ndarray]:
    """Integer minus float for each stage, at the tracker's present state, which is left as it is."""
    engine = tracker.engine
    if not isinstance(engine, IntegerEngine):
        raise SettingError("stage errors need a tracker with integer arithmetic")
    found = defaultdict(list)
    for name, errors in _STAGES[engine.method].errors(engine.workspace, engine.float_state(), engine.options, frame):
        found[name].append(np.ravel(errors))
    return {name: pooled for name, parts in found.items() if len(pooled := np.concatenate(parts))}
