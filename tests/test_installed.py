"""The package as a user gets it: in a new environment, away from the checkout, with only its stated dependencies."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT, require_tool, run_command

pytestmark = pytest.mark.timeout(1200)


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_DIR", "GIT_INDEX"))
    }
    environment["EDGE_TRACKER_CACHE"] = str(cwd / "cache")
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(project):
    """Built from the source archive, so that a file missing from either is noticed."""
    run(sys.executable, "-m", "build", cwd=project)
    return next(project.glob("dist/*.whl"))


def git_url(project):
    git = require_tool("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for arguments in ["init"], ["add", "."], ["commit", "--message=Copy"]:
        run(*git, *arguments, cwd=project)
    return f"git+{project.as_uri()}"


def files_of(package):
    return {path.relative_to(package) for path in package.rglob("*.*") if "__pycache__" not in path.parts}


@pytest.fixture(scope="module", params=[wheel, git_url])
def home(request, tmp_path_factory):
    """A folder with the environment in it. The copy of the project that it came from is gone."""
    home = tmp_path_factory.mktemp("installed")
    project = shutil.copytree(ROOT / "edge_tracker", home / "project/edge_tracker").parent
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, project)
    requirement = request.param(project)
    venv.create(home / "venv", with_pip=True)
    run(home / "venv/bin/pip", "install", "--no-compile", requirement, cwd=home)
    shutil.rmtree(project)
    yield home
    shutil.rmtree(home)


def test_every_file_of_the_package_is_installed(home):
    (installed,) = home.glob("venv/lib/*/site-packages/edge_tracker")
    assert files_of(installed) == files_of(ROOT / "edge_tracker")


def test_run_gives_the_same_records_as_in_the_checkout(home):
    run(home / "venv/bin/edge-tracker", "run", "sim:size", "--log", "track.jsonl", "--video", "out.mp4", cwd=home)
    records = (home / "track.jsonl").read_text().splitlines()
    assert len(records) == 120
    assert records == run_command("run", "sim:size").stdout.splitlines()
    assert (home / "out.mp4").stat().st_size > 0


def test_demo_prints_its_figures_and_leaves_a_video(home):
    printed = run(home / "venv/bin/edge-tracker", "demo", cwd=home)
    assert "success" in printed and "speed" in printed
    assert (home / "demo-output/demo.mp4").stat().st_size > 0
