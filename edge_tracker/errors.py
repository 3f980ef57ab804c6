"""Faults that a user can cause and mend. Each message names the cause; the command prints it with no traceback."""

FINDING_FIRMWARE = "with no clone, `edge-tracker firmware` writes out firmware_config/"


class EdgeTrackerError(Exception):
    exit_code = 1


class SettingError(EdgeTrackerError, ValueError):
    """A setting, flag or call is unknown, out of range or out of order."""

    exit_code = 2


class BoxError(SettingError):
    """A box cannot be tracked."""


class BusyError(SettingError):
    """A tracker was called while another thread was using it."""


class FrameError(EdgeTrackerError, ValueError):
    """An image has the wrong type, shape or size."""


class CommandError(EdgeTrackerError):
    """A command is malformed or cannot be carried out."""


class SourceError(EdgeTrackerError):
    """Frames cannot be read."""


class LinkError(EdgeTrackerError):
    """An output cannot be opened or written."""


class StorageError(EdgeTrackerError, ValueError):
    """A snapshot, saved target, recording or ground-truth file cannot be read or written."""


class WeightsError(EdgeTrackerError):
    """The network's weights file is damaged, or was made for another network."""
