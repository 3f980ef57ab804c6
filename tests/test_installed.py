"""The package as a user gets it: in a new environment, away from the checkout, with only its stated dependencies."""

import os
import re
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT, require_tool, run_command

pytestmark = pytest.mark.timeout(1200)

PIP_INSTALL = sys.executable, "-m", "pip", "install", "--no-compile"
SCRIPT = """
import cv2
from edge_tracker import OpenCVTracker
from edge_tracker.simulator import load_scene

scene = load_scene("translation")
for tracker in cv2.TrackerCSRT.create(), OpenCVTracker():
    tracker.init(scene.frame(0).to_bgr(), [round(value) for value in scene.box(0)])
    for index in range(1, 10):
        ok, box = tracker.update(scene.frame(index).to_bgr())
    assert ok and max(abs(found - true) for found, true in zip(box, scene.box(9))) < 4, box
"""


def run(*command, cwd, status=0):
    """Run a command with the folder's own environment active, if it has one."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_DIR", "GIT_INDEX"))
    }
    environment |= {"EDGE_TRACKER_CACHE": str(cwd / "cache"), "PATH": f"{cwd}/venv/bin:{os.environ['PATH']}"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def copy_project(folder):
    for name in "edge_tracker", "firmware_config":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, folder)
    return folder


def files_of(folder):
    """Each file's content, and whether it can be run."""
    return {
        path.relative_to(folder): (path.read_bytes(), os.access(path, os.X_OK))
        for path in folder.rglob("*")
        if path.is_file() and not {"__pycache__", "bundled"} & set(path.relative_to(folder).parts)
    }


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the environment in it. The copy of the project that it came from is gone."""
    home = tmp_path_factory.mktemp("installed")
    project = copy_project(home / "project")
    # This builds the wheel from the source archive, so that a file missing from either is noticed.
    run(sys.executable, "-m", "build", cwd=project)
    venv.create(home / "venv", with_pip=True)
    run("pip", "install", "--no-compile", *project.glob("dist/*.whl"), cwd=home)
    shutil.rmtree(project)
    yield home
    shutil.rmtree(home)


def installed_package(home):
    (package,) = home.glob("venv/lib/*/site-packages/edge_tracker")
    return package


def test_every_file_of_the_package_is_installed(home):
    assert files_of(installed_package(home)) == files_of(ROOT / "edge_tracker")


def test_run_gives_the_same_records_as_in_the_checkout(home):
    run("edge-tracker", "run", "sim:size", "--log", "track.jsonl", "--video", "out.mp4", cwd=home)
    records = (home / "track.jsonl").read_text().splitlines()
    assert len(records) == 120
    assert records == run_command("run", "sim:size").stdout.splitlines()
    assert (home / "out.mp4").stat().st_size > 0


def test_demo_prints_its_figures_and_leaves_a_video(home):
    printed = run("edge-tracker", "demo", cwd=home)
    assert "success" in printed and "speed" in printed
    assert (home / "demo-output/demo.mp4").stat().st_size > 0


def test_the_firmware_is_written_out_as_a_project_that_installs_the_same_files_from_git(home):
    run("edge-tracker", "firmware", cwd=home)
    project = home / "edge-tracker-firmware"
    assert files_of(project / "firmware_config") == files_of(ROOT / "firmware_config")
    git = require_tool("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for arguments in ["init"], ["add", "."], ["commit", "--message=Copy"]:
        run(*git, *arguments, cwd=project)
    run(*PIP_INSTALL, "--no-deps", "--target=again", f"git+{project.as_uri()}", cwd=home)
    for part in ".", "bundled":
        assert files_of(home / "again/edge_tracker" / part) == files_of(installed_package(home) / part) != {}


def test_the_readmes_way_to_install_leaves_the_users_opencv_alone(tmp_path):
    clone = copy_project(tmp_path)
    venv.create(clone / "venv", with_pip=True)
    # This build has CSRT too, and needs none of the system's libraries for windows.
    run("pip", "install", "--no-compile", "opencv-contrib-python-headless", cwd=clone)
    (opencv,) = clone.glob("venv/lib/*/site-packages/cv2")
    before = files_of(opencv)
    (commands,) = re.findall(r"^pip install --no-deps .*?(?=^```)", (ROOT / "README.md").read_text(), re.M | re.S)
    run("env", "PIP_COMPILE=0", "bash", "-ec", commands, cwd=clone)
    assert files_of(opencv) == before
    assert "from opencv-contrib-python-headless" in run("edge-tracker", "doctor", "opencv", cwd=clone)
    # The checkout's kernels are compiled already.
    run(
        "env",
        f"EDGE_TRACKER_CACHE={os.environ['EDGE_TRACKER_CACHE']}",
        f"PYTHONPATH={ROOT}",
        "python",
        "-Pc",
        SCRIPT,
        cwd=clone,
    )

    run("pip", "install", "--no-compile", "opencv-python-headless", cwd=clone)
    assert run("python", "-c", "import cv2; print(hasattr(cv2, 'TrackerCSRT'))", cwd=clone) == "False\n"
    finding, fix = run("edge-tracker", "doctor", "opencv", cwd=clone, status=1).split("fix: ")
    assert "opencv-contrib-python-headless and opencv-python-headless overwrite" in finding
    run("bash", "-ec", fix, cwd=clone)
    assert files_of(opencv) == before
    shutil.rmtree(clone)
