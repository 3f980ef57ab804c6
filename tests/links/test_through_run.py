"""The serial and MQTT links, through the real command."""

import contextlib
import json
import os
import signal
import subprocess
import time
from urllib.request import Request, urlopen

import pytest

from edge_tracker.commands import MOST_COMMANDS_A_SECOND, MOST_TARGETS
from edge_tracker.config.mqtt import PASSWORD_VARIABLE
from edge_tracker.simulator import load_scene
from tests.sources.footage import write_video
from tests.support import COMMAND, free_port, run_command, wait_until
from tools.rigs.broker import Broker, Subscriber
from tools.rigs.serial_port import SerialPeer, framed

STILL_BALL = "frame_count = 100000\n[[things]]\nx = 320\ny = 240\nwidth = 40\n"
BOX = [300, 220, 40, 40]
COMPILING_S = 300


@pytest.fixture
def still(tmp_path):
    (tmp_path / "still.toml").write_text(STILL_BALL)
    return f"sim:{tmp_path / 'still.toml'}"


@contextlib.contextmanager
def running(folder, *arguments, **options):
    with (folder / "messages").open("w") as messages:
        process = subprocess.Popen([*COMMAND, "run", *map(str, arguments)], stderr=messages, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in (folder / "messages").read_text()


def stop(process):
    process.send_signal(signal.SIGTERM)
    assert process.wait(2) == 0


class OverMqtt:
    def __init__(self, heard):
        self._heard = heard

    def ask(self, word, **fields):
        reply = self._heard.ask({"command": word, **fields})
        assert reply["command"] == word
        text = reply.get("error") or reply.get("verdict") or json.dumps(reply.get("details"))
        return reply["ok"], reply.get("id", 0), text

    def flood(self, count):
        before = len(self._heard.texts("unit/cmd/result"))
        for _ in range(count):
            self._heard.client.publish("unit/cmd", '{"command": "forget", "id": 999}')
        wait_until(lambda: len(self._heard.texts("unit/cmd/result")) == before + count)
        return [reply["error"] for reply in self._heard.json("unit/cmd/result")[before:]]

    def refusal_of(self, data):
        return self._heard.ask(data)["error"]

    def tracked(self):
        return {track["id"] for track in self._heard.json("unit/track") if track["state"] == "tracking"}


class OverSerial:
    def __init__(self, peer):
        self._peer = peer

    def ask(self, word, box=(), **fields):
        reply = self._peer.ask(",".join(map(str, [word, *box, *fields.values()])))
        assert reply.command == word
        return reply.ok, reply.id, reply.text

    def flood(self, count):
        before = len(self._peer.replies())
        self._peer.write(framed("forget,999") * count)
        wait_until(lambda: len(self._peer.replies()) == before + count)
        return [reply.text for reply in self._peer.replies()[before:]]

    def refusal_of(self, data):
        return self._peer.ask(data + b"\n").text

    def tracked(self):
        return {track.id for track in self._peer.tracks() if track.state == "tracking"}


@pytest.mark.parametrize("link", ["serial", "mqtt"])
def test_every_command_and_limit(link, still, tmp_path, state_folder):
    with Broker(tmp_path) as broker, Subscriber(broker) as heard, SerialPeer(tmp_path) as peer:
        outputs = ["--serial", peer.path, "--mqtt", broker.url(), "--record", tmp_path / "recordings"]
        with running(tmp_path, still, "--realtime", "--set", "targets.from_truth=false", *outputs) as process:
            wait_until(lambda: peer.fields("H") and heard.texts("unit/state") == ["idle"], COMPILING_S)
            user = OverSerial(peer) if link == "serial" else OverMqtt(heard)

            def targets():
                return [target["id"] for target in json.loads(user.ask("status")[2])["targets"]]

            ok, target, verdict = user.ask("select", box=BOX)
            assert (ok, target) == (True, 1) and verdict.startswith(("good", "weak: "))
            wait_until(lambda: 1 in user.tracked())
            assert user.ask("save", name="blå boll")[:2] == (True, 1)
            assert json.loads(user.ask("status")[2])["saved"] == ["blå boll"]
            assert user.ask("forget")[0] and targets() == []
            assert user.ask("load", name="blå boll")[:2] == (True, 2)
            wait_until(lambda: 2 in user.tracked())
            assert user.ask("learn")[:2] == (True, 3) and targets() == [3]
            wait_until(lambda: 3 in user.tracked())
            assert "already saved" in user.ask("save", name="blå boll")[2]
            assert user.ask("save", name="blå boll", id=3, replace=True)[:2] == (True, 3)
            assert user.ask("delete", name="blå boll")[0] and not user.ask("delete", name="blå boll")[0]
            assert json.loads(user.ask("status")[2])["saved"] == []
            assert user.ask("record")[0] and any((tmp_path / "recordings").iterdir())

            assert not user.ask("select", box=[0, 0, 0, 0])[0]
            assert not user.ask("load", name="absent")[0]
            assert not user.ask("save", name="../../outside")[0] and not list(tmp_path.rglob("outside*"))
            assert user.ask("save", name="#+")[0] and not any("+" in message.topic for message in heard.messages)
            assert user.refusal_of(b"nonsense")
            assert "limit of 1024 bytes" in user.refusal_of(b"x" * 50_000)
            assert targets() == [3]

            assert all(user.ask("select", box=BOX, add=True)[0] for _ in range(MOST_TARGETS - 1))
            assert str(MOST_TARGETS) in user.ask("select", box=BOX, add=True)[2]
            assert user.ask("forget", id=3)[0] and targets() == list(range(4, 3 + MOST_TARGETS))
            assert user.ask("forget")[0]  # All but one of them search every frame, which would slow the exit.
            assert any("limit is 50 a second" in error for error in user.flood(2 * MOST_COMMANDS_A_SECOND))
            stop(process)
        wait_until(lambda: heard.texts("unit/available") == ["online", "offline"])
        assert [(event["event"], event["id"]) for event in heard.json("unit/event")][:1] == [("acquired", 1)]
        assert peer.fields("E")[0][1:] == ["1", "acquired"]


def test_names_that_are_not_utf_8_break_no_reply(tmp_path, state_folder):
    name, port = tmp_path / os.fsdecode(b"caf\xe9"), free_port()
    video = write_video(name.with_suffix(".mp4"), frame_rate=1)
    with Broker(tmp_path) as broker, Subscriber(broker) as heard:
        outputs = ["--mqtt", broker.url(), "--record", name, "--web", port]
        with running(tmp_path, video, "--box", "40,60,40,40", *outputs) as process:
            wait_until(lambda: heard.texts("unit/track"), COMPILING_S)
            assert json.loads(OverMqtt(heard).ask("status")[2])["source"].endswith("caf?.mp4")
            token = (state_folder / "web-token").read_text().strip()
            headers = {"Authorization": f"Bearer {token}"}
            with urlopen(Request(f"http://127.0.0.1:{port}/command", b'{"command": "record"}', headers)) as reply:
                assert "caf?/" in json.load(reply)["details"]["path"]
            stop(process)


def test_a_file_reaches_every_output_whole_and_a_password_reaches_none(tmp_path):
    count, log = load_scene("return").frame_count, tmp_path / "out" / "track.jsonl"
    log.parent.mkdir()
    with (
        Broker(tmp_path, ("pi", "s3cret"), tls=True) as broker,
        Subscriber(broker) as heard,
        SerialPeer(tmp_path) as peer,
    ):
        url = broker.url().replace("//", "//pi:s3cret@")
        outputs = ["--log", log, "--serial", peer.path, "--mqtt", url, "--record", log.parent]
        result = run_command("run", "sim:return", *outputs, "--set", f"mqtt.ca_file={broker.ca_file}")
        assert result.returncode == 0, result.stderr
        wait_until(lambda: len(peer.tracks()) == count and "offline" in heard.texts("unit/available"))
    assert heard.texts("unit/track") == log.read_text().splitlines()
    for row, track in zip(heard.json("unit/track"), peer.tracks(), strict=True):
        assert (track.frame, track.state) == (row["frame"], row["state"])
        assert [track.x, track.y, track.w, track.h] == [row[key] and round(row[key]) for key in "xywh"]
    events = [event["event"] for event in heard.json("unit/event")]
    assert events == [fields[2] for fields in peer.fields("E")] and events[0] == "acquired"
    written = [path.read_bytes() for path in log.parent.rglob("*") if path.is_file()]
    assert len(written) > 1
    assert not any(b"s3cret" in data for data in [*written, result.stderr.encode(), repr(heard.messages).encode()])


def test_tracking_goes_on_without_a_port_and_with_a_wrong_password(still, tmp_path):
    log = tmp_path / "track.csv"
    with Broker(tmp_path, ("pi", "right")) as broker:
        outputs = ["--log", log, "--serial", tmp_path / "absent", "--mqtt", broker.url().replace("//", "//pi@")]
        with running(
            tmp_path, still, "--realtime", *outputs, env={**os.environ, PASSWORD_VARIABLE: "s3cret"}
        ) as process:
            wait_until(lambda: log.exists() and log.read_text().count("tracking") > 30, COMPILING_S)
            stop(process)
    messages = (tmp_path / "messages").read_text()
    assert messages.count("does not exist") == messages.count("check the user name and password") == 1
    assert "s3cret" not in messages


@pytest.mark.parametrize("pace", [["--realtime"], []], ids=["live", "unpaced"])
def test_sigterm_ends_it_within_two_seconds_with_a_frozen_broker(pace, still, tmp_path):
    log = tmp_path / "track.jsonl"
    with Broker(tmp_path) as broker, Subscriber(broker) as heard:
        with running(tmp_path, still, *pace, "--log", log, "--mqtt", broker.url()) as process:
            wait_until(lambda: heard.texts("unit/track"), COMPILING_S)
            broker.freeze()
            size = -1
            while size < (size := log.stat().st_size) and not (pace and size > 5000):
                time.sleep(0.7)
            stop(process)
        broker.thaw()
        wait_until(lambda: "offline" in heard.texts("unit/available"))
    assert json.loads(log.read_text().splitlines()[-1])["frame"] >= heard.json("unit/track")[-1]["frame"]


def test_a_crash_publishes_the_will_and_a_restart_keeps_the_default_prefix(still, tmp_path):
    with Broker(tmp_path) as broker, Subscriber(broker, "edge-tracker/+/available") as heard:
        for run in (1, 2):
            with running(tmp_path, still, "--realtime", "--mqtt", broker.url("")):
                wait_until(lambda: len(heard.messages) == 2 * run - 1, COMPILING_S)  # noqa: B023
            wait_until(lambda: len(heard.messages) == 2 * run)  # noqa: B023
    assert heard.texts(heard.messages[0].topic) == ["online", "offline"] * 2
