"""Follow a chosen object through camera frames, in integer arithmetic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge_tracker.track import Box, State, Track, Verdict

if TYPE_CHECKING:
    from edge_tracker.frame import Frame
    from edge_tracker.tracker import Tracker

__version__ = "0.1.0"
__all__ = ["Box", "Frame", "State", "Track", "Tracker", "Verdict"]


def __getattr__(name: str) -> Any:
    """`Frame` and `Tracker` bring NumPy and numba, so they load on first use."""
    if name in ("Frame", "Tracker"):
        return getattr(import_module(f"{__name__}.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
