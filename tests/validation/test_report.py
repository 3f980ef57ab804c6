"""The page, in a real browser."""

import json

import pytest

from tests.browser import chromium
from tests.small_clips import SCENE
from tests.support import run_command

AWKWARD_NAME = '<img src=x> & "{{ 1 }}".toml'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / AWKWARD_NAME).write_text(SCENE.format(length=30) + "hidden = [{ first = 5, last = 19 }]")
    (folder / "settings.toml").write_text('[mqtt]\nurl = "mqtt://me:sesame@localhost"')
    sources = f"sim:{AWKWARD_NAME}", "sim:noise"
    result = run_command("validate", *sources, "--config=settings.toml", "--report=.", cwd=folder)
    assert (folder / "report.html").exists(), result.stderr
    return folder


@pytest.fixture(scope="module")
def page(report):
    with chromium() as browser:
        page = browser.new_page(offline=True)
        page.events = []
        page.on("console", lambda message: page.events.append(message.text))
        page.on("request", lambda request: page.events.append(request.url))
        page.goto((report / "report.html").as_uri())
        yield page


def test_it_opens_with_the_verdict_and_has_its_parts_in_order(report, page):
    passed = json.loads((report / "report.json").read_text())["passed"]
    assert page.inner_text("body").startswith("Pass" if passed else "Fail")
    sections = page.eval_on_selector_all("section", "all => all.map(one => one.id)")
    assert sections == ["verdict", "errors", "accuracy", "tracks", "worst", "models", "formats", "setup"]


def test_it_loads_nothing_else_and_logs_no_fault(page):
    assert [event for event in page.events if not event.startswith("data:")] == [page.url]


@pytest.mark.parametrize(
    "drawn",
    [
        "#errors .dots.integer",
        "#errors .dots.float",
        "#accuracy path.integer",
        "#accuracy path.float",
        "#tracks path.truth",
        "#tracks path.float",
        "#worst rect.integer",
        ".histograms path",
    ],
)
def test_each_chart_has_its_marks(page, drawn):
    assert page.eval_on_selector(drawn, "mark => mark.getTotalLength() + mark.getBBox().width") > 5


def test_the_time_axes_are_numbered_and_the_terms_defined(page):
    for chart in page.locator("#errors svg.chart").all():
        assert {"0", "20", "40"} <= set(chart.locator("text").all_text_contents())
    assert "least significant bit" in page.text_content("#verdict")


def test_every_picture_decodes(page):
    decode = "all => Promise.all(all.map(one => Object.assign(new Image(), {src: one.href.baseVal}).decode()))"
    assert len(page.eval_on_selector_all("image", decode)) == 2 + 6 + 2


def test_a_name_stays_text(page):
    assert AWKWARD_NAME in page.inner_text("#tracks")
    assert page.locator("img, script").count() == 0


def test_no_password_is_written(report):
    assert all("sesame" not in (report / name).read_text() for name in ("report.json", "report.html"))


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
