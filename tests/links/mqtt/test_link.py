import threading
import time
import tracemalloc

import pytest

from edge_tracker.commands import Event, Select, Status
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.errors import LinkError
from edge_tracker.links import worker
from edge_tracker.links.mqtt import MqttLink, identity
from edge_tracker.track import State
from tests.links.scripted_loop import ScriptedLoop
from tests.support import wait_until
from tools.rigs.broker import Broker, Subscriber


def loop_on(broker, prefix="unit", **options):
    return ScriptedLoop(MqttLink(MqttSettings(broker.url(prefix))), **options)


def frames(heard):
    return [track["frame"] for track in heard.json("unit/track")]


def wait_online(heard, prefix="unit"):
    wait_until(lambda: heard.texts(f"{prefix}/available")[-1:] == ["online"])


def test_each_topic_carries_its_part(broker, heard):
    with loop_on(broker) as loop:
        loop.step([Event("acquired", 0, 0.0, 1)])
        wait_online(heard)
        assert heard.ask({"command": "select", "box": [1, 2, 30, 40]}) == {"ok": True, "command": "select"}
        stats = wait_until(lambda: heard.json("unit/stats"))[0]
    wait_until(lambda: heard.texts("unit/state") == ["tracking", "idle"])
    assert loop.commands == [Select((1, 2, 30, 40))]
    assert heard.texts("unit/available") == ["online", "offline"]
    assert heard.json("unit/track")[0].items() >= {"frame": 0, "id": 1, "state": "tracking", "y": 20}.items()
    assert heard.json("unit/event") == [{"event": "acquired", "frame": 0, "time": 0.0, "id": 1}]
    assert stats.items() >= {"frame_rate": 120, "latency_ms": 1.5, "temperature_c": None, "centre_y": 35}.items()
    assert stats["links"] == {"mqtt": {"ok": True, "dropped": 0, "problem": None}}
    with Subscriber(broker, "unit/#") as late:
        late.send("unit/end", "")
        wait_until(lambda: late.texts("unit/end"))
    assert {(m.topic, m.payload) for m in late.messages if m.retained} == {
        ("unit/available", b"offline"),
        ("unit/state", b"idle"),
    }


def test_a_flickering_state_makes_few_messages_and_a_loss_is_told_at_once(broker, heard):
    with loop_on(broker) as loop:
        wait_online(heard)
        for state in [State.TRACKING, State.COASTING] * 100 + [State.LOST]:
            loop.state = state
            loop.step()
        wait_until(lambda: heard.texts("unit/state")[-1:] == ["lost"])
        assert len(heard.texts("unit/state")) < 10


def test_a_broker_that_is_absent_or_restarts_gets_no_stale_tracks(tmp_path, caplog):
    broker = Broker(tmp_path)
    with loop_on(broker) as loop, loop.running():
        for _ in range(2):
            wait_until(lambda: "Connection refused" in (loop.link.health().problem or ""))
            started_at, dropped = loop.frames, loop.link.health().dropped
            wait_until(lambda: loop.frames > started_at + 10)  # noqa: B023
            with broker, Subscriber(broker) as heard:
                wait_online(heard)
                assert heard.ask({"command": "status"})["ok"]
                assert min(wait_until(lambda: frames(heard))) >= started_at + 10
                assert loop.link.health().ok and loop.link.health().dropped >= dropped + 9
                wait_until(lambda: heard.texts("unit/state") == ["tracking"])
    assert caplog.text.count("Connection refused") == 2


def test_a_frozen_broker_costs_no_memory_and_gets_no_burst_of_stale_tracks(broker, heard):
    with loop_on(broker) as loop:
        with loop.running():
            wait_until(lambda: frames(heard))
            broker.freeze()
            frozen_ns = time.monotonic_ns()
            wait_until(lambda: "stopped taking data" in (loop.link.health().problem or ""))
        loop.step([Event("lost", 7, 0.0, 1)])
        times, loop.captured_ns = loop.captured_ns, {}
        tracemalloc.start()
        for _ in range(5000):
            loop.step()
            loop.captured_ns.clear()
        grown = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        broker.thaw()
        wait_until(lambda: frames(heard)[-1] == loop.frames - 1)
        assert heard.ask({"command": "status"})["ok"] and loop.link.health().ok
    assert grown < 100_000
    assert sum(times[frame] > frozen_ns for frame in frames(heard)[:-1]) <= 0.25 * 120 + 2
    assert len(frames(heard)) + loop.link.health().dropped == loop.frames
    assert [event["event"] for event in heard.json("unit/event")] == ["lost"]


def test_a_broker_that_stays_frozen_is_given_up_and_found_again(broker, heard, monkeypatch):
    monkeypatch.setattr("edge_tracker.links.mqtt.client.KEEPALIVE_S", 1)
    with loop_on(broker) as loop, loop.running():
        wait_online(heard)
        broker.freeze()
        wait_until(lambda: "cannot reach" in (loop.link.health().problem or ""))
        broker.thaw()
        wait_until(lambda: heard.texts("unit/available").count("online") > 1)
        assert heard.ask({"command": "status"})["ok"]
        wait_online(heard)


def test_a_retained_command_is_ignored(broker, heard, caplog):
    heard.send("unit/cmd", '{"command": "forget"}', retain=True)
    with loop_on(broker) as loop:
        wait_online(heard)
        assert heard.ask({"command": "status"})["command"] == "status"
    assert loop.commands == [Status()] and "retained" in caplog.text


@pytest.mark.parametrize("payload", [b"", b"{", b"\xff\xfe", b"[" * 1000, b'{"command": "select", "box": [1]}'])
def test_a_malformed_command_gets_an_error(broker, heard, payload):
    with loop_on(broker):
        wait_online(heard)
        assert "bad command" in heard.ask(payload)["error"]
        assert heard.ask({"command": "status"})["ok"]


def test_a_huge_command_is_refused_without_being_held_in_memory(broker):
    with Subscriber(broker, "unit/cmd/result") as heard, loop_on(broker) as loop:
        wait_until(lambda: loop.link.health().ok)
        with loop.link._lock:  # Keeps the link from reading until the sender's own copies are made.
            heard.send("unit/cmd", b'{"command": "forget"}' + b" " * 8_000_000)
            tracemalloc.start()
        (reply,) = wait_until(lambda: heard.json("unit/cmd/result"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert "limit of 1024 bytes" in reply["error"] and peak < 1_000_000
        assert heard.ask({"command": "status"})["ok"] and loop.commands == [Status()]


def test_two_units_on_default_settings_have_their_own_topics_and_ids(broker, heard):
    with loop_on(broker, "") as first, loop_on(broker, "") as second:
        for unit in (first, second):
            wait_online(heard, unit.link.prefix)
        assert heard.ask({"command": "status"}, second.link.prefix)["ok"]
        assert (first.commands, second.commands) == ([], [Status()])
        assert heard.texts(f"{first.link.prefix}/available") == ["online"]
        wait_until(lambda: len({m.topic for m in heard.messages if m.topic.endswith("/config")}) == 2)


def test_an_identity_lasts_and_differs_between_boards_with_cloned_cards(tmp_path, monkeypatch):
    def on_board(serial_number):
        (tmp_path / "serial-number").write_text(serial_number)
        unit = identity.Identity(None)
        unit.release()
        return unit.prefix, unit.client_id

    monkeypatch.setattr(identity, "MACHINE_FILES", (tmp_path / "serial-number", identity.MACHINE_FILES[1]))
    assert on_board("1") == on_board("1")
    assert not set(on_board("1")) & set(on_board("2"))


def test_an_unpaced_source_waits_for_a_frozen_broker_and_loses_nothing(broker, heard):
    with loop_on(broker, live=False) as loop:
        loop.run(100)
        broker.freeze()
        runner = threading.Thread(target=loop.run, args=(1900,))
        runner.start()
        wait_until(lambda: not loop.link.health().ok)
        assert loop.frames < 2000
        broker.thaw()
        runner.join()
        loop.close()
    wait_until(lambda: "offline" in heard.texts("unit/available"))
    assert frames(heard) == list(range(2000)) and loop.link.health().dropped == 0


def test_an_unpaced_source_sends_again_what_a_crashed_broker_never_confirmed(broker):
    with loop_on(broker, live=False) as loop:
        loop.step()
        broker.freeze()
        loop.run(20)
        with loop.link._lock:  # Keeps the link away until the subscriber is back.
            broker.stop()
            broker.start()
            heard = Subscriber(broker)
        with heard:
            loop.run(20)
            wait_until(lambda: 40 in frames(heard))
    assert frames(heard)[-40:] == list(range(1, 41))


def test_an_unpaced_source_fails_after_the_stated_time(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "PATIENCE_S", 0.3)
    with loop_on(Broker(tmp_path), live=False) as loop, pytest.raises(LinkError, match=r"0\.3 s: cannot reach"):
        loop.step()


def test_an_unpaced_source_fails_if_its_last_records_are_not_confirmed(broker):
    with loop_on(broker, live=False) as loop:
        loop.step()
        broker.freeze()
        loop.run(5)
        with pytest.raises(LinkError, match="may not have arrived"):
            loop.close(0.3)
