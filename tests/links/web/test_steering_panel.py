"""The steering panel in Chromium, on the simulated rig."""

import pytest
from playwright.sync_api import expect

from tests.support import wait_until

SCENE = "frame_count = 30000\nwidth = 320\nheight = 240\n[[things]]\nx = 220\ny = 120\n"


def test_the_buttons_stop_turn_and_resume_the_rig(unit, page, tmp_path):
    def pan_deg():
        return unit.client.command(command="status")["details"]["steering"]["position_deg"][0]

    def settles_at(degrees):
        wait_until(lambda: page.tab.wait_for_timeout(100) or pan_deg() == pytest.approx(degrees, abs=1.5))

    (tmp_path / "scene.toml").write_text(SCENE)
    unit.start(f"sim:{tmp_path / 'scene.toml'}", "--box", "200,100,40,40", "--steer", "sim")
    page.open(unit.link)
    expect(page["#steering-state"]).to_have_text("following")
    settles_at(60 / 320 * 66)
    page.screenshot("steering")
    page.click("Stop")
    expect(page["#steering-state"]).to_have_text("paused")
    page.click("Turn left")
    settles_at(28 / 320 * 66)
    page.click("Follow")
    settles_at(60 / 320 * 66)
    expect(page["#steering-place"]).to_contain_text("px off centre")
