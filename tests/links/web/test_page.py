"""The page in Chromium, served by the real command. Screenshots are left in .build/screenshots."""

import math
import os
import re
import signal
import statistics
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from edge_tracker.sources.recording import RecordingSource
from edge_tracker.track import Box
from tests.links.web.scenes import BALL
from tests.support import run_command, wait_until
from tests.web_loop import Loop
from tests.web_page import on_each_device


def box_of(record):
    return Box(*(record[key] for key in "xywh"))


def assert_follows(unit, scene, target):
    wait_until(lambda: len(unit.records(id=target, state="tracking")) >= 20)
    records = unit.records(id=target, state="tracking")
    errors = [math.dist(box_of(record).centre, scene.box(record["frame"]).centre) for record in records]
    assert statistics.median(errors) < 6


def freeze_on_ball(unit, page, scene, corner):
    """Holds the unit still for the press alone: a hand can aim at a moving ball, and a test cannot."""
    page.arm()
    while True:
        unit.process.send_signal(signal.SIGSTOP)
        try:
            index = page.frame()
            box = scene.box(index)
            frozen = page.press(box.x + corner[0] * box.w, box.y + corner[1] * box.h)
        finally:
            unit.process.send_signal(signal.SIGCONT)
        if frozen == index:
            return index, box
        page.tab.keyboard.press("Escape")
        page.release()


def let_the_ball_leave(unit, scene, box):
    wait_until(unit.records)
    wait_until(lambda: math.dist(scene.box(unit.records()[-1]["frame"]).centre, box.centre) > 120)


@pytest.mark.parametrize(("page", "corner"), [("desktop", (0, 0)), ("phone", (1, 1))], indirect=["page"])
def test_a_drag_round_a_moving_target_tracks_it(unit, page, scene, camera, corner):
    unit.start(*camera, "--record", unit.folder / "recordings")
    page.open(unit.link)
    index, box = freeze_on_ball(unit, page, scene, corner)
    page.move(box.x + (1 - corner[0]) * box.w, box.y + (1 - corner[1]) * box.h)
    page.screenshot("dragging")
    let_the_ball_leave(unit, scene, box)
    assert page.frame() == index
    with page.tab.expect_response(re.compile("picture=")) as answer:
        page.release()

    assert answer.value.json()["box"] == pytest.approx(box, abs=2)
    expect(page["#message"]).to_contain_text("Target #2 is good")
    expect(page["#targets [data-key='2'] .chip"]).to_have_text("tracking")
    expect(page["#flag"]).to_be_hidden()
    page.click("Save recording")
    expect(page["#message"]).to_contain_text("Saved the recording")
    assert_follows(unit, scene, 2)
    page.screenshot("tracking")
    assert page.tab.evaluate("document.documentElement.scrollWidth") == page.tab.viewport_size["width"]

    path = Path(re.search(r"as (.*)\.$", page["#message"].text_content())[1])
    with RecordingSource(path) as recording:
        assert [change.goes_on for _ in recording for change in recording.step.changes if change.id == 2] == [True]


@on_each_device
def test_a_tap_adds_the_object_under_it(unit, page, scene, camera):
    unit.start(*camera)
    page.open(unit.link)
    page["#add"].check()
    freeze_on_ball(unit, page, scene, (0.5, 0.5))
    page.release()
    expect(page["#targets .chip"]).to_have_text(["tracking", "tracking"])
    assert_follows(unit, scene, 2)

    page.arm()
    page.press(10, 10)
    area, drawn = page["#stage"].bounding_box(), page["#boxes [data-key='2']"].bounding_box()
    on_screen = np.array([drawn["x"] - area["x"], drawn["y"] - area["y"], drawn["width"], drawn["height"]])
    [record] = wait_until(lambda: unit.records(id=2, frame=page.frame()))
    assert on_screen * scene.width / area["width"] == pytest.approx(box_of(record), abs=0.5)


def test_a_file_waits_for_its_target_and_the_page_gives_the_flag(unit, page, clip):
    unit.start(clip)
    page.open(unit.link, showing="first frame")
    assert page.press(350, 210) == 0
    page.move(290, 270)
    assert unit.records() == []
    page.release()

    expect(page["#notice"]).to_have_text("The source has ended.")
    expect(page["#flag code"]).to_have_text(f"--box {BALL}")
    page.screenshot("ended")
    assert unit.process.wait(30) == 0
    assert len(unit.records(state="tracking")) == 20
    assert unit.records_without_page(clip, *page["#flag code"].text_content().split()) == unit.records()


def test_targets_are_saved_forgotten_and_loaded_and_names_stay_text(unit, page, camera):
    unit.start(*camera, "--box", BALL)
    page.open(unit.link)
    page["#targets [data-key='1'] input"].check()
    for name in "<script>", "<img src=x onerror=alert(1)>":
        page["#save input"].fill(name)
        page.click("Save #1")
        expect(page["#message"]).to_have_text(f"Saved as “{name}”.")
    page.click("Forget", within="#targets [data-key='1']")
    expect(page["#targets b"]).to_have_text(["#2"])

    page.tab.reload()
    expect(page["#saved span"]).to_have_text(["<img src=x onerror=alert(1)>", "<script>"])
    expect(page["main script, main img"]).to_have_count(0)
    page["#add"].check()
    page.click("Load", within="#saved [data-key='<script>']")
    expect(page["#targets [data-key='3'] .chip"]).to_have_text("tracking")
    found = wait_until(lambda: unit.records(id=3, state="tracking"))[-1]
    assert math.dist(box_of(found).centre, (80, 410)) < 10
    page.screenshot("saved")
    page.click("Forget all")
    expect(page["#targets li"]).to_have_count(0)


def test_the_page_asks_before_it_replaces_or_deletes_a_saved_target(unit, page, camera, state_folder):
    unit.start(*camera, "--box", BALL)
    page.open(unit.link)
    page["#targets [data-key='1'] input"].check()
    page["#save input"].fill("ball")
    page.click("Save #1")
    expect(page["#saved span"]).to_have_text(["ball"])
    path, questions = state_folder / "targets/ball.json", []
    first = path.read_bytes()

    def answer(button, yes):
        def reply(dialog):
            questions.append(dialog.message.split()[0])
            dialog.accept() if yes else dialog.dismiss()

        page.tab.once("dialog", reply)
        with page.tab.expect_event("dialog"):
            page.click(button)

    page["#targets [data-key='2'] input"].check()
    answer("Save #2", yes=False)
    answer("Delete", yes=False)
    page.tab.wait_for_timeout(300)
    assert path.read_bytes() == first
    answer("Save #2", yes=True)
    wait_until(lambda: page.tab.wait_for_timeout(10) or path.read_bytes() != first)
    answer("Delete", yes=True)
    expect(page["#saved li"]).to_have_count(0)
    assert not path.exists() and questions == ["Replace", "Delete"] * 2


def test_the_switch_shows_the_weights(unit, page, camera):
    brightness = """([x, y]) => {
        const pixels = document.getElementById("picture").getContext("2d").getImageData(x, y, 30, 30).data;
        return pixels.reduce((sum, value, place) => sum + (place % 4 < 3 ? value : 0), 0) / (3 * 30 * 30);
    }"""
    unit.start(*camera)
    page.open(unit.link)
    plain = page.tab.evaluate(brightness, [560, 420])
    page["#weights"].check()
    wait_until(lambda: page.tab.evaluate(brightness, [560, 420]) < plain - 20)
    assert page.tab.evaluate(brightness, [65, 395]) > page.tab.evaluate(brightness, [560, 420]) + 40
    page.screenshot("weights")


def test_a_bad_box_gets_a_clear_message_and_changes_nothing(unit, page, camera):
    unit.start(*camera)
    page.open(unit.link)
    for text, words in ("1,2,3", "four numbers"), ("900 900 40 40", "outside"), ("", "four numbers"):
        page["#select input"].fill(text)
        page.click("Select")
        expect(page["#message"]).to_contain_text(words)
    page.press(100, 100)
    page.move(300, 100)
    page.release()
    expect(page["#message"]).to_contain_text("height")
    page["#save input"].fill("x" * 5000)
    page.click("Save target")
    expect(page["#message"]).to_contain_text("too long")
    expect(page["#targets b"]).to_have_text(["#1"])


def test_the_page_is_locked_without_its_token_and_reconnects_after_a_restart(unit, page, camera):
    unit.start(*camera, "--realtime")
    page.tab.goto(unit.link.partition("#")[0])
    expect(page["#notice"]).to_contain_text("needs its token")
    expect(page["#frame"]).to_be_empty()
    expect(page["#source"]).to_be_empty()

    page.open(unit.link)
    assert unit.client.token not in page.tab.url
    expect(page["#links li"]).to_have_text(["logok", "webok"])
    expect(page["#latency"]).to_have_text(re.compile(r"\d"))
    expect(page["#frame-rate"]).to_have_text(re.compile(r"[1-9]"))
    assert unit.stop() == 0
    expect(page["#notice"]).to_contain_text("Reconnecting")
    expect(page["#learn"]).to_be_disabled()
    page.screenshot("reconnecting")

    unit.start(*camera, "--box", BALL)
    expect(page["#connection"]).to_have_text("live")
    expect(page["#notice"]).to_be_hidden()
    expect(page["#targets b"]).to_have_text(["#1", "#2"])


def test_the_page_tells_of_a_failing_link_and_of_no_signal(unit, page):
    with Loop(unit.port) as loop:
        page.open(unit.link)
        expect(page["#links li"]).to_contain_text("the broker is away, 7 dropped")
        loop.source.problem, loop.signal = "the camera is busy", False
        expect(page["#notice"]).to_have_text(re.compile("No signal.*The camera is busy"))
        expect(page["#targets .chip"]).to_have_text("no signal")
        expect(page["#boxes .box"]).to_be_hidden()
        page.screenshot("no-signal")
        loop.signal = True
        expect(page["#boxes .box"]).to_be_visible()


def test_a_terminal_is_shown_the_ready_link_and_a_second_run_that_the_port_is_in_use(unit, camera):
    screen, terminal = os.openpty()
    unit.start(*camera, stderr=terminal)
    os.close(terminal)
    with os.fdopen(screen) as lines:
        assert any(unit.link in line for line in lines)
        second = run_command("run", *camera, "--web", unit.port)
        unit.stop()
    assert second.returncode == 1
    assert f"{unit.port}: the port is in use" in second.stderr
