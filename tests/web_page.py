"""The web page as a user handles it: with a mouse on a desktop, with a finger on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import BUILD

DEVICES = {
    "desktop": {"viewport": {"width": 1200, "height": 760}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}
FRAME_SIZE = 640, 480
METHOD = "--method", "histogram", "--set", "tracker.feature=colour"

on_each_device = pytest.mark.parametrize("page", DEVICES, indirect=True)


class WebPage:
    def __init__(self, tab, device):
        self.tab = tab
        self.device = device
        self.faults = []
        self.addresses = []
        self._devtools = tab.context.new_cdp_session(tab)
        tab.on("pageerror", self.faults.append)
        tab.on("console", self._note_message)
        tab.on("request", lambda request: request.url.startswith("data:") or self.addresses.append(request.url))

    def __getitem__(self, selector):
        return self.tab.locator(selector)

    def open(self, link, showing="live"):
        self.tab.goto(link)
        expect(self["#connection"]).to_have_text(showing)
        expect(self["#frame"]).to_contain_text("frame")

    def click(self, button, within="body"):
        self[within].get_by_role("button", name=button, exact=True).click()

    def arm(self):
        """A finger chooses only after the button has been pressed."""
        if self.device == "phone" and self["#choose"].text_content() == "Choose":
            self.click("Choose")

    def tap(self, x, y, times=1):
        self["#stage"].scroll_into_view_if_needed()
        if self.device == "desktop":
            self.tab.mouse.click(*self._on_screen(x, y), click_count=times, delay=40)
        for _ in range(times * (self.device == "phone")):
            self.tab.touchscreen.tap(*self._on_screen(x, y))

    def drag(self, start, end):
        self.arm()
        self.press(*start)
        self.move(*end)
        self.release()

    def swipe_up(self, x, y):
        start_x, start_y = self._on_screen(x, y)
        for step in range(12):
            touch = {"x": start_x + 3 * step, "y": start_y - 18 * step}
            self._devtools.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [touch]}
            )
        self.release()

    def press(self, x, y):
        """At a place in the frame. Gives the number of the frame that freezes."""
        self._point("touchStart", x, y)
        if self.device == "desktop":
            self.tab.mouse.down()
        expect(self["#frame"]).to_contain_text("frozen")
        return self.frame()

    def move(self, x, y):
        self._point("touchMove", x, y)

    def release(self):
        if self.device == "desktop":
            self.tab.mouse.up()
        else:
            self._devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def frame(self):
        return int(re.search(r"\d+", self["#frame"].text_content())[0])

    def screenshot(self, name):
        self.tab.screenshot(path=self.screenshot_path(name), full_page=True)

    def screenshot_path(self, name):
        return BUILD / "screenshots" / f"{name}-{self.device}.png"

    def _on_screen(self, x, y):
        area = self["#stage"].bounding_box()
        return area["x"] + x * area["width"] / FRAME_SIZE[0], area["y"] + y * area["height"] / FRAME_SIZE[1]

    def _point(self, touch, x, y):
        x, y = self._on_screen(x, y)
        if self.device == "desktop":
            self.tab.mouse.move(x, y)
        else:
            self._devtools.send("Input.dispatchTouchEvent", {"type": touch, "touchPoints": [{"x": x, "y": y}]})

    def _note_message(self, message):
        # The browser reports each refused request too, and tests make those on purpose.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)
