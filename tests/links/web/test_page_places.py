"""Zones, the scale, trails and the player, on a desktop and on a phone."""

import json
import tomllib

import pytest
from playwright.sync_api import expect

from edge_tracker.config import load_settings
from tests.links.web.scenes import BALL, STILL_BALL
from tests.support import wait_until
from tests.web_page import on_each_device

NAME = '<img src=x> "1"'


def draw_zone(page, name, corners):
    page.click("Draw zone")
    for corner in corners:
        page.tap(*corner)
    expect(page["#marks span"]).to_have_count(len(corners))
    page["#zone-name-field"].fill(name)
    page.click("Save")


@on_each_device
def test_zones_and_the_scale_are_set_survive_a_restart_and_show_as_settings(unit, page, slow_camera):
    unit.start(*slow_camera, "--box", BALL)
    page.open(unit.link)
    draw_zone(page, "corner", [(5, 330), (180, 330), (5, 475), (180, 475)])
    expect(page["#message"]).to_contain_text("cross")
    page.click("Cancel")
    draw_zone(page, "corner", [(5, 330), (180, 330), (180, 475), (5, 475)])
    expect(page["#targets [data-key='1'] .place"]).to_have_text("In corner")
    draw_zone(page, "2", [(400, 100), (600, 100), (500, 300)])
    expect(page["#zones span"]).to_have_text(["corner", "2"])
    page.tab.once("dialog", lambda dialog: dialog.accept(NAME))
    page.click("Rename", within="#zones [data-key='corner']")
    expect(page["#zone-names span"]).to_have_text([NAME, "2"])
    page.click("Remove", within="#zones [data-key='2']")
    expect(page["#zones span"]).to_have_text([NAME])
    page.click("Undo")
    expect(page["#zones span"]).to_have_text([NAME, "2"])

    page.click("Set scale")
    page.tap(80, 110)
    page.tap(580, 110)
    for place, value in enumerate(["0", "0", "50", "0"]):
        page["#known-points input"].nth(place).fill(value)
    page.screenshot("scale")
    page.click("Save")
    record = wait_until(lambda: [record for record in unit.records(id=1) if "world_x" in record])[-1]
    assert (record["world_x"], record["world_y"], record["zones"]) == (
        pytest.approx(0, abs=0.5),
        pytest.approx(30, abs=0.5),
        NAME,
    )
    wait_until(lambda: page.tab.evaluate("document.querySelector('#trails').getBBox().width") > 20)
    page["summary"].click()
    page.screenshot("places")
    assert page["main img"].count() == 0
    assert page.tab.evaluate("document.documentElement.scrollWidth") == page.tab.viewport_size["width"]
    as_settings = load_settings(None, tomllib.loads(page["#toml"].text_content()))
    assert (list(as_settings.zones), as_settings.zones[NAME][3]) == ([NAME, "2"], (0, 480))
    assert as_settings.world.plane().place(330, 110) == pytest.approx((25, 0), abs=0.5)

    assert unit.stop() == 0
    unit.start(*slow_camera)
    first = wait_until(unit.records)[0]
    assert (first["zones"], first["world_y"]) == (NAME, pytest.approx(30, abs=0.5))


@on_each_device
def test_a_file_is_paused_stepped_and_given_a_new_box_under_the_same_id(unit, page, scene, slow_camera):
    unit.start(slow_camera[0])
    page.open(unit.link, showing="first frame")
    page["#select input"].fill(STILL_BALL)
    page.click("Select")
    expect(page["#flag code"]).to_have_text(f"--box {STILL_BALL}")
    page.click("Pause")
    expect(page["#connection"]).to_have_text("paused")
    wait_until(lambda: unit.records() and page.frame() == unit.records()[-1]["frame"])
    paused_at = page.frame()
    page.tab.wait_for_timeout(600)
    assert unit.records()[-1]["frame"] == paused_at
    page["#step"].dblclick()
    expect(page["#frame"]).to_have_text(f"frame {paused_at + 2}")

    page.click("New box")
    box = scene.box(paused_at + 2)
    page.drag((box.x, box.y), (box.x + box.w, box.y + box.h))
    expect(page["#message"]).to_have_text("Target #1 has its new box.")
    expect(page["#frame"]).to_have_text(f"frame {paused_at + 3}")
    expect(page["#flag"]).to_be_hidden()
    page.screenshot("paused")
    page.click("Play")
    [later] = wait_until(lambda: unit.records(frame=paused_at + 15))
    assert (later["id"], later["x"], later["y"]) == pytest.approx((1, *scene.box(paused_at + 15)[:2]), abs=8)
    assert [record["frame"] for record in unit.records()][: paused_at + 16] == list(range(paused_at + 16))


def test_bad_edits_are_refused_and_change_nothing(unit, slow_camera):
    unit.start(*slow_camera, "--set", "zones.door=[[0,0],[90,0],[0,90]]")
    places = unit.client.view()["places"]
    good = {key: places[key] for key in ("revision", "world", "zones")}
    for change, status, reason in (
        ({"zones": good["zones"] * 2}, 400, "another zone has that name"),
        ({"zones": [["a|b", good["zones"][0][1]]]}, 400, "a zone's name"),
        ({"world": {"points": [[0, 0, 0, 0]]}}, 400, "world.points fix no plane"),
        ({"revision": "old"}, 400, "changed meanwhile"),
        ({"zones": good["zones"] * 2000}, 413, "too long"),
    ):
        response = unit.client.request("/places", json.dumps(good | change))
        assert response.status == status and reason in json.loads(response.content)["error"]
    assert unit.client.view()["places"] == places
    for path in "/places", "/control":
        assert unit.client.request(path, json.dumps(good), token=False).status == 401
    assert unit.client.request("/control", '{"command": "undo", "key": "none"}').status == 422
