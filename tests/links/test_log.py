import errno
import json
import os

import pytest

from edge_tracker.commands import Forget, Select
from edge_tracker.errors import LinkError
from edge_tracker.links import log, log_files, worker, writer
from edge_tracker.storage.files import numbered_files
from tests.runtime.scripts import BY_COLOUR, Until, box_at, frames, play, read_rows
from tests.support import wait_until

COLUMNS = "frame,time,id,state,x,y,w,h,confidence,vx,vy"


def in_order(path):
    return [file for _, file in sorted(numbered_files(path).items())]


def frame_numbers(*paths):
    return [int(row["frame"]) for row in read_rows(*paths)]


@pytest.fixture
def disk(monkeypatch):
    """While `full`, a write is cut short and then fails, as it is on a real disk."""
    write_all = log_files._write_all

    class Disk:
        full = False

    def write(descriptor, content):
        write_all(descriptor, content[:7] if Disk.full else content)
        if Disk.full:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(log_files, "_write_all", write)
    monkeypatch.setattr(writer, "WRITE_EVERY_S", 0.01)
    return Disk


@pytest.mark.parametrize(
    ("kind", "extra"),
    [({}, ""), ({"live": True}, ",utc,latency_ms"), ({"endless": True}, ",utc,latency_ms,pan_deg,tilt_deg")],
)
def test_csv_and_json_lines_have_the_same_fields(tmp_path, kind, extra):
    for name in ("log.CSV", "log.jsonl"):
        play(frames(0, 115), {"log.path": str(tmp_path / name), "targets.remember": False, **BY_COLOUR}, **kind)
    rows = read_rows(tmp_path / "log.CSV")
    objects = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert ",".join(rows[0]) == ",".join(objects[0]) == COLUMNS + extra
    for row, values in zip(rows, objects, strict=True):
        assert list(row.values())[:11] == ["" if value is None else str(value) for value in values.values()][:11]
    assert (objects[-1]["state"], objects[-1]["x"]) == ("lost", None)


def test_p5_an_existing_log_is_left_alone_and_the_new_one_is_named(tmp_path, caplog):
    caplog.set_level("INFO")
    (tmp_path / "log.csv").write_text("precious")
    for _ in range(2):
        play(frames(0, 3), {"log.path": str(tmp_path / "log.csv")})
    assert (tmp_path / "log.csv").read_text() == "precious"
    assert frame_numbers(tmp_path / "log.0002.csv") == [0, 1, 2] and "log.0002.csv" in caplog.text


def test_rotation_loses_nothing_and_each_file_has_a_header(tmp_path):
    play(frames(0, 90), {"log": {"path": str(tmp_path / "log.csv"), "rotate_mb": 0.001}})
    files = in_order(tmp_path / "log.csv")
    assert len(files) > 4 and all(file.stat().st_size <= 1000 for file in files)
    assert frame_numbers(*files) == list(range(90))


def test_only_a_camera_rotates_by_default(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "CAMERA_ROTATE_MB", 0.002)
    play(frames(0, 90), {"log.path": str(tmp_path / "file.csv")})
    play(frames(0, 90), {"log.path": str(tmp_path / "camera.csv")}, endless=True)
    assert len(in_order(tmp_path / "file.csv")) == 1 < len(in_order(tmp_path / "camera.csv"))
    assert frame_numbers(*in_order(tmp_path / "camera.csv")) == list(range(90))


def test_keep_mb_deletes_the_oldest_files_of_this_log_only_across_restarts(tmp_path):
    (tmp_path / "log.old.csv").write_text("other")
    for _ in range(2):
        play(frames(0, 90), {"log": {"path": str(tmp_path / "log.csv"), "keep_mb": 0.004}})
    files = in_order(tmp_path / "log.csv")
    numbers = frame_numbers(*files)
    assert 2000 < sum(file.stat().st_size for file in files) <= 4000
    assert numbers == list(range(numbers[0], 90)) and (tmp_path / "log.old.csv").exists()


def test_p4_a_full_disk_gives_one_error_and_logging_resumes(tmp_path, disk, caplog, monkeypatch):
    monkeypatch.setattr(log, "LIVE_BACKLOG", 20)
    path = tmp_path / "log.csv"

    def set_full(full):
        def act(run):
            disk.full = full

        return act

    def wait_for_log(ok):
        return lambda run: wait_until(lambda: run.service.statistics().links["log"].ok == ok)

    written = Until(lambda _: len(read_rows(path)) == 5)
    failed = Until(lambda _: "No space left" in caplog.text)
    script = [*frames(0, 5), written, set_full(True), *frames(5, 60), failed, wait_for_log(False)]
    run = play([*script, set_full(False), wait_for_log(True), *frames(60, 70)], {"log.path": str(path)}, live=True)
    rows = read_rows(path)
    assert all(None not in row and None not in row.values() for row in rows) and rows[-1]["frame"] == "69"
    assert len(rows) + run.summary.statistics.links["log"].dropped == len(run.records) > len(rows)
    assert caplog.text.count("No space left") == 1


def test_a_file_fails_when_its_log_cannot_be_written(tmp_path, disk, monkeypatch):
    monkeypatch.setattr(worker, "PATIENCE_S", 0.2)
    monkeypatch.setattr("edge_tracker.runtime.lifecycle.PATIENCE_S", 1.0)
    disk.full = True
    with pytest.raises(LinkError, match="the last 5 records did not reach"):
        play(frames(0, 5), {"log.path": str(tmp_path / "short.csv")})
    monkeypatch.setattr(log, "UNPACED_BACKLOG", 10)
    with pytest.raises(LinkError, match=r"gave up after 0\.2 s"):
        play(frames(0, 50), {"log.path": str(tmp_path / "long.csv")})


def test_a_log_that_is_deleted_starts_again(tmp_path):
    path = tmp_path / "log.csv"
    script = [*frames(0, 5), Until(lambda _: len(read_rows(path)) == 5), lambda _: path.unlink(), *frames(5, 8)]
    play(script, {"log.path": str(path)}, live=True)
    assert frame_numbers(path)[-3:] == [5, 6, 7]


def test_a_pipe_with_no_reader_does_not_stall_a_live_run(tmp_path, caplog):
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert len(play(frames(0, 20), {"log.path": str(tmp_path / "pipe.jsonl")}, live=True).records) == 20
    assert "the last 20 records did not reach" in caplog.text


def test_with_no_position_a_cameras_log_gets_each_change_and_one_row_a_second(tmp_path):
    absent, path = frames(110, 111), tmp_path / "camera.csv"
    script = [*frames(0, 110), *absent * 95, Forget(), *absent * 70, Select(box_at(0, 1)), *absent * 5]
    run = play(script, {"log.path": str(path), **BY_COLOUR}, endless=True)
    lost_at = next(record.frame for record in run.records if record.state == "lost")
    quiet = [lost_at, 120, 150, 180, 205, 210, 240, 270]
    assert frame_numbers(path) == [*range(lost_at), *quiet, *range(275, 280)]


def test_a_lost_target_has_every_row_beside_a_tracked_one_and_in_a_files_log(tmp_path):
    play(frames(0, 118), {"log.path": str(tmp_path / "two.csv"), **BY_COLOUR}, [box_at(0), box_at(0, 1)], endless=True)
    play(frames(0, 118), {"log.path": str(tmp_path / "file.csv"), **BY_COLOUR}, live=True)
    for name, count in ("two.csv", 2 * 118), ("file.csv", 118):
        rows = read_rows(tmp_path / name)
        assert len(rows) == count and sum(row["state"] == "lost" for row in rows) > 5
