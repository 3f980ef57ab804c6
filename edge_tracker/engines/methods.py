"""The methods. Each is a module of the same name in `core` and in `reference`, loaded when first used.

The core's module has:
    STATE                                   the layout of its state, with `TARGET` under "target"
    new_workspace(state, options)           its scratch space, tables and options
    start(workspace, planes)                learns the target; returns its ρ with its surround, and its look-alikes
    step(*workspace, planes, time_ns)       the one kernel call of a frame; returns `report(state.target)`
    weights_digest()                        optional: text that changes whenever its trained weights do

The reference's has, for a state with the same fields in floats:
    start(state, options, frame)
    step(state, options, frame, time_ns)
    pixel_weights(state, options, frame, columns, rows)    from 0 to 1, for people to look at
    histograms(state, options)
"""

from importlib import import_module
from types import ModuleType

MODULES = {
    "fused": "fused_method",
    "histogram": "histogram_method",
    "scale-space": "scale_space_method",
    "background": "background_method",
}


def core_module(method: str) -> ModuleType:
    return import_module(f"edge_tracker.core.{MODULES[method]}")


def reference_module(method: str) -> ModuleType:
    return import_module(f"edge_tracker.reference.{MODULES[method]}")
