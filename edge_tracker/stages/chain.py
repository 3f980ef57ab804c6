"""The stages of a run."""

from edge_tracker.config import Settings
from edge_tracker.sources.source import Source
from edge_tracker.stages.lens import LensAngles
from edge_tracker.stages.presence import Presence
from edge_tracker.stages.stage import Stages
from edge_tracker.stages.world import WorldCoordinates
from edge_tracker.stages.zones import Zones


def make_stages(source: Source, settings: Settings) -> Stages:
    """Every stage is made, even one that the settings leave idle, so that a replay can restore it."""
    return Stages(
        [Presence(), LensAngles(source), WorldCoordinates(settings.world), Zones(settings.zones)], source.live
    )
