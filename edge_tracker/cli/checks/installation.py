"""What firmware_config/install.sh sets up, and how the service is doing."""

import os
import subprocess
import sys
from pathlib import Path

from edge_tracker.errors import FINDING_FIRMWARE, SettingError

NAME = "edge-tracker"
PROGRAM_FOLDER = Path("/opt", NAME)
SETTINGS_FILE = Path("/etc", NAME, "settings.toml")
STATE_FOLDER = Path("/var/lib", NAME)
CACHE_FOLDER = Path("/var/cache", NAME)
LOG_FOLDER = Path("/var/log", NAME)

SEE_JOURNAL = f"`journalctl -u {NAME} -n 20` shows the cause"


def is_installed_copy() -> bool:
    return Path(sys.prefix) == PROGRAM_FOLDER


def become_the_service() -> None:
    """Switch to the service's user, so that checks meet its permissions and root loads no code from its cache."""
    import pwd

    try:
        user = pwd.getpwnam(NAME)
        if os.geteuid() != user.pw_uid:
            os.initgroups(NAME, user.pw_gid)
            os.setgid(user.pw_gid)
            os.setuid(user.pw_uid)
        os.chdir(STATE_FOLDER)
    except (KeyError, FileNotFoundError):
        raise SettingError(
            f"the installation is not complete: run firmware_config/install.sh again ({FINDING_FIRMWARE})"
        ) from None
    except PermissionError:
        raise SettingError(f"run `sudo {NAME} doctor` to check the service, or name your own --config") from None
    os.environ.update(EDGE_TRACKER_STATE=str(STATE_FOLDER), EDGE_TRACKER_CACHE=str(CACHE_FOLDER), HOME=user.pw_dir)


def service_state() -> str:
    """Give the service's state as systemd names it, such as `active`, `activating`, `inactive` or `failed`."""
    if not SETTINGS_FILE.parent.exists():
        return "not installed"
    try:
        answer = subprocess.run(["systemctl", "is-active", NAME], capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return answer.stdout.strip() or "unknown"


def service_has_no_signal() -> bool:
    """Say whether the last row of the service's log reports that no frames are coming."""
    try:
        with max(LOG_FOLDER.glob("*.csv"), key=os.path.getmtime).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 1024))
            return b",no_signal," in log.read().splitlines()[-1]
    except (OSError, ValueError, IndexError):
        return False
