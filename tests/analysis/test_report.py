"""`edge-tracker summarise`, and its page in Chromium. Screenshots are left in .build/screenshots."""

import numpy as np
import pytest

from tests.analysis.logs import read_table, records_of, write_log
from tests.browser import chromium
from tests.support import BUILD, run_command

NAMES = "<img src=x onerror=alert(1)>", '=HYPERLINK("x","y")'


def test_many_logs_make_one_table_and_one_page_in_which_names_stay_text(tmp_path):
    swing = 320 + 240j + 100 * np.sin(np.arange(9000) / 20)
    swing[3000:3600] = np.nan
    two = sorted(records_of(swing, 1, lambda at: NAMES[at.real > 320]) + records_of([np.nan] * 9, 2))
    write_log(tmp_path / "=a.csv", two, ["zones"])
    write_log(tmp_path / "b.jsonl", records_of(100 + 2 * np.arange(31)))
    write_log(tmp_path / "empty.csv", [])
    result = run_command("summarise", "=a.csv", "b.jsonl", "empty.csv", "--report", "out", cwd=tmp_path)
    assert result.returncode == 0 and "empty.csv holds no records" in result.stderr
    assert result.stdout.splitlines()[3].split() == ["b.jsonl", "1", "px", "1", "60", "60", "60", "0", "0", "0"]

    rows = read_table(tmp_path / "out/summary.csv")
    assert [(row["log"], row["id"], row["gaps"]) for row in rows] == [
        ("'=a.csv", "1", "1"),
        ("'=a.csv", "2", "0"),
        ("b.jsonl", "1", "0"),
    ]
    assert sum(float(rows[0][f"time_s:{name}"]) for name in NAMES) == pytest.approx(float(rows[0]["seen_s"]))

    with chromium() as browser:
        tab, requests = browser.new_page(viewport={"width": 390, "height": 844}), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "out/report.html").as_uri())
        tab.screenshot(path=BUILD / "screenshots/summary-phone.png", full_page=True)
        assert tab.locator("svg.visits .name").all_text_contents() == list(NAMES)
        assert len(requests) == 1 and tab.locator("img, script").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        for drawn in ".path .line", ".heat-map .heat-8", ".x .line", ".speed .line", ".x .gap", ".visits .visit":
            assert tab.locator(drawn).first.bounding_box()["width"] > 5, drawn


def test_a_report_replaces_an_earlier_one_and_nothing_else(tmp_path):
    log = write_log(tmp_path / "summary.csv", records_of([100, 110]))
    before = log.read_bytes()
    refused = run_command("summarise", log, "--report", tmp_path)
    assert refused.returncode == 1 and "choose another --report" in refused.stderr and log.read_bytes() == before
    for _ in range(2):
        assert run_command("summarise", log, cwd=tmp_path).returncode == 0
    assert read_table(tmp_path / "summary/summary.csv")[0]["distance"] == "10"
