"""The real command, and a real browser to look at it."""

import json
import subprocess

import cv2
import pytest
from playwright.sync_api import expect

from edge_tracker.config.web import WebSettings
from edge_tracker.links.web import ready_link
from edge_tracker.simulator import load_scene
from tests.browser import chromium
from tests.links.web.scenes import SCENE, STILL_BALL
from tests.support import COMMAND, free_port, run_command, wait_until
from tests.web_page import DEVICES, METHOD, WebPage
from tools.rigs.web_client import WebClient

FIRST_COMPILE_S = 400


class Unit:
    """`edge-tracker run --web`, which may be started again on the same port."""

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.link = ready_link(WebSettings(self.port))
        self.client = WebClient(self.link)
        self.process = None
        self._runs = 0

    def start(self, *arguments, stderr=None):
        self._runs += 1
        self._log = self.folder / f"run{self._runs}.jsonl"
        command = [*COMMAND, "run", *arguments, "--web", self.port, "--log", self._log]
        command += ["--set", "targets.from_truth=false", *METHOD]
        with (self.folder / "messages.txt").open("a") as messages:
            self.process = subprocess.Popen(list(map(str, command)), stdout=messages, stderr=stderr or messages)
        wait_until(lambda: self.process.poll() is not None or self.client.is_up(), FIRST_COMPILE_S)
        assert self.process.poll() is None, self.messages()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def messages(self):
        return (self.folder / "messages.txt").read_text()

    def records(self, **wanted):
        whole_lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        return [record for record in map(json.loads, whole_lines) if wanted.items() <= record.items()]

    def records_without_page(self, *arguments):
        return list(map(json.loads, run_command("run", *arguments, *METHOD).stdout.splitlines()))


@pytest.fixture
def scene_path(tmp_path):
    path = tmp_path / "scene.toml"
    path.write_text(SCENE)
    return path


@pytest.fixture
def scene(scene_path):
    return load_scene(str(scene_path))


@pytest.fixture
def camera(scene_path):
    """Arguments for a source that is under way when the page opens."""
    return f"sim:{scene_path}", "--box", STILL_BALL


@pytest.fixture
def slow_camera(scene_path, camera):
    """Few frames a second leave a busy machine's time to the browser."""
    scene_path.write_text(f"frame_rate = 5\n{SCENE}")
    return camera


@pytest.fixture
def clip(tmp_path, scene):
    """A short file with a long path."""
    folder = tmp_path / ("experiments of a long afternoon " * 6) / "trial 12"
    folder.mkdir(parents=True)
    for index in range(20):
        cv2.imwrite(str(folder / f"{index}.bmp"), scene.frame(index).to_bgr())
    return folder


@pytest.fixture
def unit(tmp_path):
    unit = Unit(tmp_path)
    yield unit
    if unit.process:
        unit.stop()
        assert "Traceback" not in unit.messages()
        assert unit.client.token not in unit.messages()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(request, browser, unit):
    """A desktop's, unless the test's parameter names another device."""
    device = getattr(request, "param", "desktop")
    with browser.new_context(**DEVICES[device]) as context:
        page = WebPage(context.new_page(), device)
        yield page
    assert page.faults == []
    assert all(address.startswith(f"http://127.0.0.1:{unit.port}/") for address in page.addresses)
    assert not any(unit.client.token in address.partition("#")[0] for address in page.addresses)
