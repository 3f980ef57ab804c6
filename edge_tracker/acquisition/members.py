"""The acquirers that the settings ask for."""

from edge_tracker.acquisition.acquirer import Acquirer
from edge_tracker.acquisition.first_boxes import FirstBoxes
from edge_tracker.acquisition.markers import Markers
from edge_tracker.acquisition.memory import TargetMemory
from edge_tracker.acquisition.motion import Motion
from edge_tracker.config import Settings
from edge_tracker.config.folders import state_folder
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.sources.source import Source
from edge_tracker.storage.saved_targets import last_targets_path


def make_acquirers(source: Source, settings: Settings, fresh_targets: bool = False) -> list[Acquirer]:
    """Make the acquirers in the order in which they run. With `fresh_targets`, no earlier target is looked for."""
    acquirers: list[Acquirer] = []
    boxes = settings.targets.first_boxes()
    by = settings.acquire.by
    if source.endless and not by if settings.targets.remember is None else settings.targets.remember:
        path = last_targets_path(state_folder(), hide_passwords(str(settings.source.name)))
        acquirers.append(TargetMemory(path, boxes, settings.tracker, recall=not fresh_targets))
    if boxes or (settings.targets.from_truth and not by and any(source.truth or ())):
        acquirers.append(FirstBoxes(source, boxes))
    if by:
        acquirers.append(Motion(settings) if by == "motion" else Markers(settings))
    return acquirers
