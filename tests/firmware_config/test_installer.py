"""The real installer, in a throw-away root of each Debian release that Raspberry Pi OS is built on."""

import os
import pty
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

from tests.camera_rig import require_camera_rig
from tests.support import ROOT, free_port, missing, require_tool, wait_until

pytestmark = pytest.mark.timeout(1500)

SYSTEM_NUMPY = {"bookworm": "1.24.2", "trixie": "2.2.4"}
# Debian has no picamera2. These are libraries that it brings, and one that is compiled against the system's NumPy.
PACKAGES = "systemd,python3-jsonschema,python3-numexpr,python3-pil,python3-serial,python3-tqdm"
INSTALL = "/project/firmware_config/install.sh"
SETTINGS = "etc/edge-tracker/settings.toml"
APT_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


class Debian:
    def __init__(self, root, release):
        self.root, self.release = root, release
        mirror = os.environ.get("DEBIAN_MIRROR") or re.search(r"^URIs: (\S+)", APT_SOURCES.read_text(), re.M)[1]
        options = ["--quiet", "--variant=apt", "--dpkgopt=force-unsafe-io", f"--include={PACKAGES}"]
        subprocess.run(
            [require_tool("mmdebstrap"), *options, release, root, f"deb {mirror} {release} main"], check=True
        )
        shutil.copy("/etc/hosts", root / "etc")
        shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/host-certificates.pem")
        for folder in ("edge_tracker", "firmware_config"):
            shutil.copytree(ROOT / folder, root / "project" / folder)
        for file in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / file, root / "project")

    def command(self, script):
        variables = ["PATH=/usr/local/bin:/usr/sbin:/usr/bin", "PIP_CERT=/etc/host-certificates.pem"]
        variables += [f"{name}={os.environ[name]}" for name in ("PIP_INDEX_URL", "https_proxy") if name in os.environ]
        isolated = ["unshare", "--mount", f"--mount-proc={self.root}/proc"]
        return [*isolated, "chroot", self.root, "env", "-i", *variables, "bash", "-c", script]

    def run(self, script, status=0, stdin=subprocess.DEVNULL):
        result = subprocess.run(self.command(script), stdin=stdin, capture_output=True, text=True)
        output = result.stdout + result.stderr
        assert result.returncode == status and "Traceback" not in output, output
        return output

    def files(self, pattern):
        return {path: path.stat().st_mtime_ns for path in self.root.glob(pattern) if path.is_file()}


@pytest.fixture(scope="module", params=SYSTEM_NUMPY)
def debian(request, tmp_path_factory):
    """Installed once, by a user who says yes to the web page."""
    require_camera_rig()  # These roots need the same tools, and take minutes, so they come and go with that rig.
    if not (APT_SOURCES.exists() or "DEBIAN_MIRROR" in os.environ):
        missing("the installer's test needs Debian")
    root = tmp_path_factory.mktemp(request.param) / "root"
    debian = Debian(root, request.param)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    debian.first_output = debian.run(f"{INSTALL} --board pi5", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    yield debian
    shutil.rmtree(root)


def test_the_systems_numpy_is_used_and_left_alone(debian):
    script = "import cv2, numba, numexpr, numpy; print(numpy.__version__, numpy.__file__)"
    found = debian.run(f"/opt/edge-tracker/bin/python -c '{script}'").split()
    assert found == [SYSTEM_NUMPY[debian.release], "/usr/lib/python3/dist-packages/numpy/__init__.py"]
    assert "numpy/" not in debian.run("dpkg --verify python3-numpy")


def test_the_cache_is_warm_and_the_services_own(debian):
    assert "ok    golden" in debian.first_output
    assert set(debian.run("find /var/cache/edge-tracker /var/lib/edge-tracker -printf '%u '").split()) == {
        "edge-tracker"
    }
    output = debian.run("edge-tracker doctor cache")
    assert "/var/cache/edge-tracker" in output
    assert "compiling" not in output.lower()


def test_the_page_is_on_and_its_link_is_shown(debian):
    token = (debian.root / "var/lib/edge-tracker/web-token").read_text().strip()
    assert f":8080/#token={token}" in debian.first_output


def test_other_users_cannot_read_the_settings_and_are_told_to_use_sudo(debian):
    assert debian.run(f"stat --format '%a %U %G' /{SETTINGS}") == "640 root edge-tracker\n"
    assert "sudo edge-tracker doctor" in debian.run("runuser -u nobody edge-tracker doctor", status=2)


def test_the_units_command_runs_as_its_user_and_feeds_the_watchdog(debian):
    assert debian.run("systemctl is-enabled edge-tracker") == "enabled\n"
    debian.run("systemd-analyze verify --recursive-errors=no edge-tracker.service")
    unit = (debian.root / "etc/systemd/system/edge-tracker.service").read_text()
    start = re.search("^ExecStart=(.*)", unit, re.M)[1]
    script = (
        "exec setpriv --reuid=edge-tracker --regid=edge-tracker --init-groups --no-new-privs env "
        "NOTIFY_SOCKET=/tmp/notify STATE_DIRECTORY=/var/lib/edge-tracker CACHE_DIRECTORY=/var/cache/edge-tracker "
        f"{start} sim:translation,loop --realtime --web {free_port()}"
    )
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(debian.root / "tmp/notify"))
        (debian.root / "tmp/notify").chmod(0o666)
        systemd.settimeout(120)
        with subprocess.Popen(debian.command(script), stderr=subprocess.PIPE, text=True) as service:
            try:
                assert b"READY=1" in list(iter(lambda: systemd.recv(100), b"WATCHDOG=1"))
                wait_until(lambda: ",tracking," in (debian.root / "var/log/edge-tracker/track.csv").read_text())
            finally:
                service.terminate()
            messages = service.stderr.read()
    assert service.returncode == 0, messages
    assert "compiling" not in messages.lower()
    assert "token=" not in messages


def test_a_second_run_updates_the_program_and_keeps_the_rest(debian):
    with (debian.root / SETTINGS).open("a") as settings:
        settings.write("quota_mb = 777\n")
    with (debian.root / "project/edge_tracker/errors.py").open("a") as source:
        source.write("UPDATED = True\n")
    kept = [SETTINGS, "var/lib/edge-tracker/**/*", "var/cache/edge-tracker/**/*"]
    before = [debian.files(pattern) for pattern in kept]
    debian.run(f"{INSTALL} --web")
    assert [debian.files(pattern) for pattern in kept] == before
    debian.run("/opt/edge-tracker/bin/python -c 'from edge_tracker.errors import UPDATED'")


def test_a_32_bit_os_is_refused_before_anything_else(debian):
    script = f"dpkg() {{ echo armhf; }}; export -f dpkg; {INSTALL}"
    assert re.fullmatch(r"error: this is a 32-bit OS.*\n", debian.run(script, status=1))
