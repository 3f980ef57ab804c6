"""Follow a chosen object through camera frames, in integer arithmetic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge_tracker.track import Box, State, Track, Verdict

__version__ = "0.1.0"
__all__ = ["Box", "Frame", "OpenCVTracker", "State", "Track", "Tracker", "Verdict"]

if TYPE_CHECKING:
    from edge_tracker.frame import Frame
    from edge_tracker.opencv_tracker import OpenCVTracker
    from edge_tracker.tracker import Tracker
else:  # A type checker that saw `__getattr__` would accept any misspelt name.
    _LAZY_MODULES = {"Frame": "frame", "OpenCVTracker": "opencv_tracker", "Tracker": "tracker"}

    def __getattr__(name: str) -> Any:
        """These classes bring NumPy and numba with them, so they load on first use."""
        if name in _LAZY_MODULES:
            return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
