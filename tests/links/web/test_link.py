"""The link by itself, with the test in the place of the loop."""

import base64
import contextlib
import json
import logging
import select
import socket

import cv2
import numpy as np
import pytest

from edge_tracker.commands import LARGEST_COMMAND_BYTES, Select
from edge_tracker.config import Settings
from edge_tracker.errors import LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.web import WebLink, ready_link
from edge_tracker.links.web.server import MOST_CONNECTIONS
from edge_tracker.links.web.viewers import MOST_VIEWERS
from edge_tracker.storage.places import PlacesFile
from tests.support import wait_until
from tests.web_loop import SCENE, Loop
from tools.rigs.web_client import WebClient

STATUS = json.dumps({"command": "status"})


@pytest.fixture
def loop():
    with Loop() as loop:
        yield loop


@pytest.fixture
def client(loop):
    return WebClient(ready_link(loop.settings))


def next_picture(client):
    return wait_until(lambda: client.view()["picture"])


def test_a_picture_comes_with_the_boxes_of_its_own_frame(client):
    for _ in range(5):
        picture = next_picture(client)
        [target] = picture["targets"]
        assert [target[key] for key in "xywh"] == list(SCENE.box(picture["frame"]))
        image = cv2.imdecode(np.frombuffer(base64.b64decode(picture["jpeg"]), np.uint8), cv2.IMREAD_COLOR)
        nearby = range(max(picture["frame"] - 2, 0), min(picture["frame"] + 3, SCENE.frame_count))
        assert min(nearby, key=lambda index: cv2.norm(image, SCENE.frame(index).to_bgr())) == picture["frame"]


def test_a_choice_is_learnt_from_the_raw_pixels_of_the_frozen_frame(loop, client):
    frozen = next_picture(client)
    next_picture(client)  # This one was on its way when the user pressed, and is never shown.
    other = WebClient(ready_link(loop.settings), "other")
    for _ in range(10):
        next_picture(other)
    client.shown = frozen["key"]
    assert client.view(frozen=True)["picture"] is None
    next_picture(other)

    assert client.command(frozen["key"], command="select", box=[1, 2, 30, 40])["ok"]
    [(command, seen_in)] = loop.submitted
    assert (command, seen_in.index) == (Select((1, 2, 30, 40)), frozen["frame"])
    assert np.array_equal(seen_in.planes.pixels, SCENE.i420(frozen["frame"]).ravel())


def test_a_choice_on_a_picture_that_is_gone_is_refused(loop, client):
    old = next_picture(client)
    for _ in range(4):
        next_picture(client)
    assert "no longer kept" in client.command(old["key"], command="learn", at=[5, 5])["error"]
    assert not loop.submitted


def test_frames_are_copied_and_encoded_only_for_a_viewer(loop, client, monkeypatch):
    work = []
    for owner, name in (Frame, "copy"), (cv2, "imencode"):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real, name=name: work.append(name) or real(*given))
    assert client.is_up()
    loop.let_pass(30)
    assert work == []
    next_picture(client)
    loop.let_pass(10)
    assert set(work) == {"copy", "imencode"}
    work.clear()
    loop.let_pass(30)
    assert work == []


def test_a_stalled_viewer_holds_back_nobody(loop, client):
    with WebClient(ready_link(loop.settings), "stalled").stall():
        assert len({next_picture(client)["key"] for _ in range(20)}) == 20
        assert client.command(command="status")["ok"]


def test_one_viewer_too_many_is_told_so(client):
    with contextlib.ExitStack() as others:
        for name in range(MOST_VIEWERS):
            client.name = str(name)
            others.enter_context(client.stall(requests=1))
        client.name = "late"
        wait_until(lambda: f"{MOST_VIEWERS} viewers are watching" in client.view().get("error", ""))


def test_idle_connections_give_way_to_a_viewer(client):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(client.address, 30)) for _ in range(MOST_CONNECTIONS)]
        wait_until(lambda: client.is_up() and select.select(idle, [], [], 0)[0])
        assert next_picture(client)


@pytest.mark.parametrize(("path", "body"), [("/view", None), ("/command", STATUS), ("/other", None)])
def test_nothing_gets_through_without_the_token(loop, client, path, body):
    for given in None, "Bearer ", f"Bearer {client.token[:-1]}", f"Bearer {client.token}x", client.token, "Bearer é":
        response = client.request(path, body, token=False, headers={"Authorization": given} if given else {})
        assert response.status == 401
        assert json.loads(response.content).keys() == {"ok", "error"}
    assert not loop.submitted


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "http://localhost", "Connection": "Upgrade", "Upgrade": "websocket"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_are_refused_even_with_the_token(loop, client, headers):
    assert client.request("/view", headers=headers).status == 403
    assert client.request("/command", STATUS, headers=headers).status == 403
    assert not loop.submitted


def test_every_answer_carries_the_security_policy(client):
    for response in client.request("/", token=False), client.request("/view", token=False), client.request("/other"):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert response.headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/command", STATUS.ljust(LARGEST_COMMAND_BYTES), 200, "status"),
        ("/command", STATUS.ljust(100_000), 413, f"limit is {LARGEST_COMMAND_BYTES} bytes"),
        ("/command", '{"command": "select", "box": [1, 2, 3]}', 400, "$.box"),
        ("/command", b"\xff", 400, "bad command"),
        ("/view?weights=first", None, 400, "weights"),
        ("/view?viewer=" + "x" * 9000, None, 400, "more than 8190 bytes"),
    ],
    ids=["largest", "oversized", "short box", "not text", "bad query", "long address"],
)
def test_a_request_gets_a_clear_answer(client, path, body, status, words):
    response = client.request(path, body)
    assert response.status == status
    assert words in response.content.decode()


def test_the_token_is_in_no_log(caplog, capfd):
    caplog.set_level(logging.DEBUG)
    with Loop() as loop:
        client = WebClient(ready_link(loop.settings))
        next_picture(client)
        client.request(f"/?token={client.token}")
        assert client.request("/view", headers={"Authorization": f"Bearer {client.token}" * 500}).status == 400
    assert "edge-tracker doctor" in caplog.text
    assert client.token not in caplog.text + "".join(capfd.readouterr())


def test_a_port_in_use_is_named(loop):
    with pytest.raises(LinkError, match=f"127.0.0.1:{loop.settings.listen}: the port is in use"):
        WebLink(loop.settings, PlacesFile(Settings())).start(loop)


def test_the_page_is_served_where_no_token_can_be_stored(state_folder, caplog):
    state_folder.touch()
    with Loop() as loop:
        assert WebClient(f"http://127.0.0.1:{loop.settings.listen}/").request("/view").status == 401
    assert "cannot keep the web page's token" in caplog.text
