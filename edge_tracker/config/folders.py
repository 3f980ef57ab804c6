"""Where the program keeps its own files."""

import os
from pathlib import Path


def state_folder() -> Path:
    """Give the folder of the saved targets and the web token. systemd names it in `STATE_DIRECTORY`."""
    return _folder("EDGE_TRACKER_STATE", "STATE_DIRECTORY", "XDG_STATE_HOME", "~/.local/state")


def cache_folder() -> Path:
    """Give the folder of the compiled kernels. systemd names it in `CACHE_DIRECTORY`."""
    return _folder("EDGE_TRACKER_CACHE", "CACHE_DIRECTORY", "XDG_CACHE_HOME", "~/.cache")


def _folder(own_variable: str, systemd_variable: str, xdg_variable: str, default_parent: str) -> Path:
    if named := os.environ.get(own_variable) or os.environ.get(systemd_variable):
        return Path(named)
    # Path.expanduser raises for a user with no home; this form does not.
    return Path(os.environ.get(xdg_variable) or os.path.expanduser(default_parent), "edge-tracker")  # noqa: PTH111
