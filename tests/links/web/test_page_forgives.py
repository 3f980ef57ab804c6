"""The slips of a new user, each made on a desktop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.links.web.scenes import BALL
from tests.support import run_command, wait_until
from tests.web_page import on_each_device


@pytest.mark.parametrize("page", ["phone"], indirect=True)
def test_a_swipe_on_the_picture_scrolls_and_a_stray_tap_chooses_nothing(unit, page, slow_camera):
    unit.start(*slow_camera)
    page.open(unit.link)
    page.tap(320, 240)
    expect(page["#message"]).to_contain_text("press Choose first")
    page.swipe_up(320, 440)
    wait_until(lambda: page.tab.evaluate("scrollY") > 50)
    assert [target["id"] for target in unit.client.command(command="status")["details"]["targets"]] == [1]


@on_each_device
def test_undo_load_messages_and_an_old_link(unit, page, slow_camera):
    unit.start(*slow_camera, "--box", BALL)
    page.tab.clock.install()
    page.open(unit.link)
    page.drag((55, 385), (105, 435))
    expect(page["#targets b"]).to_have_text(["#3"])
    page.click("Undo")
    expect(page["#targets b"]).to_have_text(["#1", "#2"])
    expect(page["#targets [data-key='1'] .chip"]).to_have_text("tracking")
    expect(page["#undo"]).to_be_disabled()

    page["#targets [data-key='1'] input"].check()
    page["#add"].check()
    page["#save input"].fill("still")
    if page.device == "phone":
        page.tab.set_viewport_size({"width": 844, "height": 390})
    page.click("Save #1")
    page["#saved [name=load]"].dblclick()
    expect(page["#message"]).to_contain_text("Loaded")
    expect(page["#message"]).to_be_in_viewport(ratio=1)
    page.tab.screenshot(path=page.screenshot_path("message"))
    expect(page["#targets [data-key='4'] input"]).to_be_checked()
    page.tab.clock.fast_forward(7000)
    expect(page["#message"]).to_be_hidden(timeout=2000)
    expect(page["#targets b"]).to_have_text(["#1", "#2", "#4"])

    page.tab.goto("about:blank")
    page.open(unit.link.replace(unit.client.token, "an-old-token"))
    page.tab.reload()
    expect(page["#connection"]).to_have_text("live")


@on_each_device
def test_the_locked_pages_advice_gives_a_link_that_works(unit, page, slow_camera):
    unit.start(*slow_camera)
    page.tab.goto(unit.link.replace(unit.client.token, "an-old-token"))
    expect(page["#connection"]).to_have_text("locked")
    expect(page["#saved"]).to_be_hidden()
    page.screenshot("locked")
    advice = re.search("“edge-tracker (.*)”", page["#notice"].text_content())[1]
    page.open(run_command(*advice.split()).stdout.split()[-1])


@on_each_device
def test_a_double_click_on_the_first_frame_makes_one_target_and_a_true_flag(unit, page, clip):
    unit.start(clip)
    page.open(unit.link, showing="first frame")
    name = page["#source :last-child"]
    expect(name).to_have_text(clip.name)
    expect(name).to_be_in_viewport(ratio=1)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth + 1")
    page.arm()
    page.tap(320, 240, times=2)
    expect(page["#notice"]).to_have_text("The source has ended.")
    assert unit.process.wait(30) == 0
    assert {record["id"] for record in unit.records()} == {1}
    assert unit.records_without_page(clip, *page["#flag code"].text_content().split()) == unit.records()
