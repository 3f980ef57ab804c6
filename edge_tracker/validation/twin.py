"""An integer tracker's float twin, which starts from the same state."""

from msgspec.structs import replace

from edge_tracker.engines.snapshots import float_snapshot
from edge_tracker.tracker import Tracker

__all__ = ["float_snapshot", "float_twin"]


def float_twin(tracker: Tracker) -> Tracker:
    twin = Tracker.from_settings(replace(tracker.settings, arithmetic="float"))
    twin.restore(float_snapshot(tracker.snapshot()))
    return twin
