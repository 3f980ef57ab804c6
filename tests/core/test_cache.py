"""The compile cache, in real processes. One small kernel stands for all."""

import os
import shutil
import subprocess
import sys

from edge_tracker.core.cache import KEPT_FOLDERS, clear_old_folders
from tests.support import ROOT

PROGRAM = """
import numba
from edge_tracker.core.arithmetic import blend
print(blend(0, 10, 1 << 14), numba.config.CACHE_DIR)
"""


def run(cache, sources=ROOT, **variables):
    """The answer with the host's numba cache folder, and the messages."""
    environment = {**os.environ, "EDGE_TRACKER_CACHE": str(cache), "NUMBA_CACHE_DIR": "", **variables}
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, env=environment, cwd=sources
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip(), result.stderr


def test_only_the_first_start_compiles_and_truncated_files_are_replaced(tmp_path):
    answer, messages = run(tmp_path)
    assert (answer, messages.count("Compiling")) == ("5", 1)
    for pattern, kept in ("*.nbi", 0), ("*.nbc", 100):
        assert run(tmp_path) == ("5", "")
        for path in tmp_path.rglob(pattern):
            os.truncate(path, kept)
        assert run(tmp_path) == (answer, messages)
    assert run(tmp_path) == ("5", "")


def test_with_no_writable_folder_it_compiles_and_says_why(tmp_path):
    (tmp_path / "file").touch()
    answer, messages = run(tmp_path / "file" / "cache")
    assert answer == "5"
    assert "Cannot write" in messages
    assert not list((ROOT / "edge_tracker").rglob("*.nbi"))


def test_a_change_to_anything_compiled_in_or_to_bounds_checks_compiles_again(tmp_path):
    copy = shutil.copytree(ROOT / "edge_tracker", tmp_path / "edge_tracker")
    run(tmp_path / "cache", tmp_path)
    assert "Compiling" in run(tmp_path / "cache", tmp_path, NUMBA_BOUNDSCHECK="1")[1]
    for name in "core/bins.py", "frame.py", "parameters/tuning.py":
        with (copy / name).open("a") as file:
            file.write("# changed\n")
        assert "Compiling" in run(tmp_path / "cache", tmp_path)[1]


def test_a_host_program_keeps_its_own_numba_cache(tmp_path):
    host = tmp_path / "host"
    assert run(tmp_path / "ours", NUMBA_CACHE_DIR=str(host))[0] == f"5 {host}"
    assert not host.exists()


def test_old_folders_are_cleared_and_nothing_else_is(tmp_path):
    folders = [tmp_path / f"kernels-{age:016x}" for age in range(6)]
    for age, folder in enumerate([*folders, tmp_path / "kernels-of-mine"]):
        folder.mkdir()
        os.utime(folder, (0, 1000 - age))
    clear_old_folders(folders[-1])
    assert set(tmp_path.iterdir()) == {*folders[: KEPT_FOLDERS - 1], folders[-1], tmp_path / "kernels-of-mine"}
