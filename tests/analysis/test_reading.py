import csv
import io
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_tracker.analysis import log_file
from edge_tracker.analysis.report import as_csv, as_page
from edge_tracker.errors import StorageError
from edge_tracker.track import State
from tests.analysis.logs import only_target, records_of, summarise, write_log
from tests.support import ROOT

ZONE = '=a,,"b"; null'
PATH = np.where(np.arange(100) // 10 == 4, np.nan, 1000 + 3.1234 * np.arange(100) + 100j)
RECORDS = records_of(PATH, zones=lambda centre: ZONE if centre.real > 1200 else "")
COLUMNS = "pan_deg", "tilt_deg", "zones"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(log_file, "BLOCK_CHARACTERS", 1000)


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "log.csv", RECORDS, COLUMNS)


def assert_is_whole(target):
    assert (target.distance, target.seen_s) == pytest.approx((99 * 3.1234, 3.3), abs=0.002)
    assert list(target.visits) == [ZONE] and target.time_in(ZONE) == pytest.approx(34.5 / 30, abs=0.001)


def rewritten(text, change=lambda row: row, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(change, csv.reader(text.splitlines())))
    return out.getvalue()


def with_numbers(form):
    return lambda row: [form(cell) if re.fullmatch(r"[\d.]+", cell) else cell for cell in row]


SAVED_AGAIN = {
    "as written": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "no last line break": str.rstrip,
    "tabs": lambda text: rewritten(text, delimiter="\t"),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL),
    "decimal commas": lambda text: rewritten(text, with_numbers(lambda cell: cell.replace(".", ",")), delimiter=";"),
    "quoted decimal commas": lambda text: rewritten(text, with_numbers(lambda cell: cell.replace(".", ","))),
    "thousands": lambda text: rewritten(text, with_numbers(lambda cell: f"{float(cell):,.6f}")),
    "a title and empty rows": lambda text: "sep=,\nTrial 3,,\n\n" + text.replace("\n5,", "\n,,,,\n\n5,") + ",,,\n",
    "capitals": lambda text: text.replace("tracking", "Tracking").replace("frame,time,id", "Frame, TIME ,ID"),
    "other columns": lambda text: rewritten(text, lambda row: ["", *row[::-1], "a note"]),
    "no empty last cells": lambda text: re.sub(",+\n", "\n", text),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_log_that_a_spreadsheet_saved_again_gives_the_same(log, form):
    log.write_bytes(SAVED_AGAIN[form](log.read_text()).encode())
    assert_is_whole(only_target(log))


@pytest.mark.parametrize("name", ["track.csv", "track.jsonl"])
def test_the_logs_of_the_first_release_are_read(name):
    [log] = summarise(ROOT / "tests/stored/0.1.0" / name).logs
    assert (log.targets[1].seen_s, log.targets[1].distance) == pytest.approx((0.3, 9), rel=0.1)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_rotated_files_are_joined_in_any_order_and_a_new_run_is_not(tmp_path, suffix):
    parts = {"": RECORDS[:30], ".0001": RECORDS[30:45], ".0002": RECORDS[45:], ".0003": RECORDS}
    paths = [write_log(tmp_path / f"track{number}{suffix}", part, COLUMNS) for number, part in parts.items()]
    first, second = summarise(*paths[::-1], paths[0]).logs
    assert (first.paths, second.paths) == (paths[:3], paths[3:])
    assert_is_whole(first.targets[1])
    assert_is_whole(second.targets[1])


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda line: line[:30], "cells"),
        (lambda line: line + line, "cells"),
        (lambda line: line.replace("40.0", "4O.0"), "'4O.0', which is not a number"),
        (lambda line: line.replace("40.0", ""), "not a box"),
        (lambda line: line.replace("40.0", "inf"), "not a box"),
        (lambda line: line.replace("tracking", "trocking"), "state"),
        (lambda line: line.replace(",1,", ",1.5,"), "whole number"),
        (lambda line: line.replace("2.0,", "0.5,"), "goes back"),
        (lambda line: "\0" * 50, "cells"),
        (lambda line: line + "\udcfc", "UTF-8"),
        (lambda line: line + '"door', "quote"),
        (lambda line: line + "x" * 100_000, "longer"),
    ],
)
def test_a_damaged_log_is_refused_with_its_line(log, damage, reason):
    lines = ["A title", "", *log.read_text().split("\n")]
    lines[63] = damage(lines[63])
    log.write_text("\n".join(lines), errors="surrogateescape")
    with pytest.raises(StorageError, match=f"log.csv, line 64: .*{reason}"):
        summarise(log)


def test_a_row_of_no_signal_may_be_later_than_the_next_frame(tmp_path):
    records = [*RECORDS[:45], RECORDS[45]._replace(time=3.0, state=State.NO_SIGNAL), *RECORDS[46:]]
    assert_is_whole(only_target(write_log(tmp_path / "log.csv", records, COLUMNS)))


def test_damaged_json_is_refused_with_its_line(tmp_path):
    path = write_log(tmp_path / "log.jsonl", RECORDS)
    path.write_text(path.read_text().replace('{"frame":70,', '{"frame":70'))
    with pytest.raises(StorageError, match="line 71"):
        summarise(path)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_last_line_that_is_cut_anywhere_is_left_out(tmp_path, suffix, caplog):
    path = write_log(tmp_path / f"log{suffix}", RECORDS[-5:], COLUMNS)
    whole = path.read_bytes()
    for end in range(whole.rindex(b"\n", 0, -1) + 2, len(whole) - 2):
        path.write_bytes(whole[:end] + b"\0" * 3000 * (end % 7 == 0))
        target = only_target(path)
        assert (target.distance, list(target.visits)) == (pytest.approx(3 * 3.1234, abs=0.002), [ZONE])
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"frame,time,id,state,x,y\n1,2,3,4,5,6\n", "columns w, h"),
        ("frame".encode("utf-16"), "UTF-8"),
        (None, "No such"),
    ],
)
def test_what_is_not_a_log_is_refused(tmp_path, content, reason):
    if content:
        (tmp_path / "log.csv").write_bytes(content)
    with pytest.raises(StorageError, match=reason):
        summarise(tmp_path / "log.csv")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 900), st.integers(0, 30), st.text('0123456789,."e-\n{', max_size=5))
def test_any_edit_gives_a_report_or_a_refusal(tmp_path, at, removed, added):
    log = write_log(tmp_path / "log.csv", RECORDS[35:52], COLUMNS)
    text = log.read_text()
    log.write_text(text[:at] + added + text[at + removed :])
    try:
        summary = summarise(log)
    except StorageError as error:
        assert "log.csv" in str(error)
    else:
        assert "nan" not in as_csv(summary) + as_page(summary)
