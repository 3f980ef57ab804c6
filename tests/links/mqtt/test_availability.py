"""L8 and L9: what Home Assistant's `visible` shows through a stall, a restart and a second run."""

import json
from itertools import groupby

import jinja2
import pytest

from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.links.mqtt import MqttLink
from edge_tracker.links.mqtt.home_assistant import discovery_message
from edge_tracker.track import State
from tests.links.scripted_loop import ScriptedLoop
from tests.runtime.scripts import BY_COLOUR, Until, frames, play
from tests.support import wait_until
from tools.rigs.broker import Subscriber

VISIBLE = json.loads(discovery_message(MqttSettings(), "unit")[1])["cmps"]["visible"]


def history(heard):
    """Each change of the entity, by Home Assistant's rules."""
    assert VISIBLE["availability_mode"] == "all"
    template, latest, shown = jinja2.Template(VISIBLE["value_template"]), {}, []
    for message in list(heard.messages):
        latest[message.topic] = message.payload.decode()
        available = all(latest.get(each["topic"]) == "online" for each in VISIBLE["availability"])
        state = latest.get(VISIBLE["state_topic"])
        shown.append(template.render(value=state) if available and state else "unavailable")
    return [value for value, _ in groupby(["unavailable", *shown])][1:]


def unit(broker):
    return ScriptedLoop(MqttLink(MqttSettings(broker.url())))


def go_through(loop, heard, *states):
    for state in states:
        loop.state = state
        loop.step()
        wait_until(lambda: heard.texts("unit/state")[-1:] == [loop.state])


def test_a_stall_and_the_search_after_it_are_unavailable_but_a_real_absence_is_off(broker, heard):
    with unit(broker) as loop:
        go_through(loop, heard, State.TRACKING, State.NO_SIGNAL, State.LOST, State.TRACKING, State.LOST, State.TRACKING)
        assert history(heard) == ["ON", "unavailable", "ON", "OFF", "ON"]
        assert heard.texts("unit/available") == ["online"]


def test_a_target_that_left_during_a_stall_is_off_once_it_has_been_searched_for(broker, heard):
    with unit(broker) as loop:
        go_through(loop, heard, State.TRACKING, State.NO_SIGNAL, State.LOST)
        loop.run(2 * 120)
        heard.ask({"command": "status"})
        assert history(heard) == ["ON", "unavailable"]
        loop.run(2 * 120)
        wait_until(lambda: history(heard) == ["ON", "unavailable", "OFF"])


def test_the_real_loop_is_never_off_through_a_stall_and_a_restart(broker, heard):
    """The ball has moved on each time, so it takes a search to find it."""
    settings = {"mqtt.url": broker.url(), **BY_COLOUR}

    def shown(count, item):
        return Until(lambda _: history(heard).count("ON") == count, item)

    silence = Until(lambda _: "no_signal" in heard.texts("unit/state"))
    play([shown(1, frames(0, 1)[0]), silence, shown(2, frames(90, 91)[0])], settings, endless=True)
    play([shown(3, frames(0, 1)[0])], settings, endless=True)
    assert heard.texts("unit/state").count("lost") == 2
    wait_until(lambda: history(heard) == ["ON", "unavailable"] * 3)


def test_what_a_crashed_run_left_retained_is_not_shown(broker, heard):
    for topic, payload in ("available", "offline"), ("state", "lost"), ("watching", "online"):
        heard.send(f"unit/{topic}", payload, retain=True)
    with unit(broker) as loop:
        wait_until(lambda: "online" in heard.texts("unit/available"))
        go_through(loop, heard, State.TRACKING)
        wait_until(lambda: history(heard) == ["ON"])


@pytest.mark.parametrize("crashes", [False, True])
def test_a_second_run_says_so_and_the_first_puts_its_topics_right(broker, heard, caplog, crashes):
    with unit(broker) as first:
        go_through(first, heard, State.TRACKING)
        assert "another run" not in caplog.text
        with unit(broker) as second:
            go_through(second, heard, State.IDLE)
            wait_until(lambda: caplog.text.count("another run uses the prefix unit") == 2)
            if crashes:
                second.link._finish = lambda *_: True  # It hangs up with no goodbye, so the broker sends its will.
        wait_until(lambda: heard.texts("unit/available") == ["online", "online", "offline", "online"])
        with Subscriber(broker, "unit/#") as late:
            wait_until(lambda: history(late) == ["ON"])
            assert late.texts("unit/state") == ["tracking"]
    assert len(heard.texts("unit/hello")) <= 4
