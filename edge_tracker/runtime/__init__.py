"""The one loop, which serves the camera, files, the simulator and replay alike."""

from edge_tracker.runtime.service import run_service
from edge_tracker.runtime.summary import Summary

__all__ = ["Summary", "run_service"]
