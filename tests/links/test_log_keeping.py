"""P6: `log.keep_mb` deletes only what the log itself wrote, and names each file."""

import csv
import json
import shutil
import subprocess
import sys

import pytest

from edge_tracker.config.log import LogSettings
from edge_tracker.links.log import LogLink
from edge_tracker.links.log_files import LogFiles
from edge_tracker.storage.files import create_unused
from tests.links.scripted_loop import ScriptedLoop
from tests.support import ROOT, missing, require_tool


def write_log(folder, frames=300, keep_mb=0.004):
    with ScriptedLoop(LogLink(LogSettings(str(folder / "track.csv"), keep_mb=keep_mb)), live=False) as loop:
        loop.run(frames)
        loop.close()
    return sorted(folder.glob("track*"))


@pytest.mark.parametrize("number", ["20261224", "261224", "2026", "0412", "0002", "00001", "old"])
def test_a_users_copy_is_kept_and_does_not_change_the_numbering(tmp_path, caplog, number):
    (first,) = write_log(tmp_path, 10)
    copy = shutil.copy2(first, tmp_path / f"track.{number}.csv")
    content = copy.read_bytes()
    logs = set(write_log(tmp_path)) - {copy}
    assert copy.read_bytes() == content and first not in logs
    assert all("track.0005.csv" < path.name < "track.0030.csv" for path in logs)
    assert 2000 < sum(path.stat().st_size for path in logs) <= 4000
    assert (copy.name in caplog.text) == (number not in ("00001", "old"))


def test_the_first_releases_logs_are_kept_and_named_and_the_numbers_go_on(tmp_path, caplog):
    old = [shutil.copy(ROOT / "tests/stored/0.1.0/track.csv", tmp_path / f"track.{n:04d}.csv") for n in (236, 237)]
    assert write_log(tmp_path, 10) == [*old, tmp_path / "track.0238.csv"]
    assert write_log(tmp_path)[:2] == old and "track.0236.csv, track.0237.csv" in caplog.text


@pytest.mark.parametrize("change", [lambda text: text + "a note\n", lambda text: text[:-2] + "7\n", lambda _: "mine"])
def test_a_log_that_the_user_changed_is_kept(tmp_path, change):
    (first,) = write_log(tmp_path, 20)
    first.write_text(change(first.read_text()))
    assert first in write_log(tmp_path)


def test_each_deleted_file_is_named(tmp_path, caplog):
    caplog.set_level("INFO")
    earlier = write_log(tmp_path)
    write_log(tmp_path)
    assert all(f"deleted {path}" in caplog.text and not path.exists() for path in earlier)


def test_the_file_of_a_run_that_was_killed_is_still_deleted_in_its_turn(tmp_path):
    never_closed = LogFiles(tmp_path / "track.csv", 1000, 4000)
    never_closed.write(b"a row\n")
    assert tmp_path / "track.csv" not in write_log(tmp_path)


def test_a_damaged_list_of_files_is_set_aside_and_costs_no_log(tmp_path):
    earlier = write_log(tmp_path)
    (tmp_path / ".track.csv.written").write_text("{")
    assert write_log(tmp_path)[: len(earlier)] == earlier
    assert (tmp_path / ".track.csv.written.unread").read_text() == "{"


def test_a_list_that_cannot_be_written_does_not_stop_the_log(tmp_path):
    (tmp_path / ".track.csv.written").mkdir()
    assert write_log(tmp_path)[-1].read_text().splitlines()[-1].startswith("299,")


def test_any_output_beside_a_dated_copy_gets_a_plain_number(tmp_path):
    for name in "out.mp4", "out.20261224.mp4":
        (tmp_path / name).touch()
    assert create_unused(tmp_path / "out.mp4")[0].name == "out.0001.mp4"


def on_full_disk(folder, moment, keep_mb):
    mount = 'mount -t tmpfs -o size=256k tmpfs "$0" && exec "$@"'
    inside = [require_tool("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, folder]
    if subprocess.run([*inside, "true"], capture_output=True).returncode:
        missing("this user may not mount a small file system")
    program = [sys.executable, "-m", "tests.links.full_disk", folder, moment, json.dumps(keep_mb)]
    result = subprocess.run([*inside, *program], capture_output=True, text=True, check=True)
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("moment", ["at the start", "in the run", "with one file"])
def test_a_full_disk_with_logs_below_keep_mb_costs_the_oldest_logs(tmp_path, moment):
    outcome, messages = on_full_disk(tmp_path, moment, 2000)
    assert outcome["files"].pop("track.20261224.csv") == "mine"
    frames = [int(row["frame"]) for text in outcome["files"].values() for row in csv.DictReader(text.splitlines())]
    assert frames == list(range(frames[0], 20_600))
    assert len(frames) > 2000 or moment == "with one file"
    assert f"deleted {tmp_path / 'track.csv'}: the disk is full" in messages


def test_without_keep_mb_a_full_disk_deletes_nothing(tmp_path):
    outcome, messages = on_full_disk(tmp_path, "at the start", None)
    assert list(outcome["files"]) == outcome["before"] and "No space left" in messages
