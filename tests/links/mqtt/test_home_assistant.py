import json

import jinja2

from edge_tracker.commands import Forget, Learn
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.links.mqtt import MqttLink
from edge_tracker.links.mqtt.home_assistant import discovery_message
from edge_tracker.track import State
from tests.links.scripted_loop import ScriptedLoop
from tests.support import wait_until


def announcements(heard):
    return [json.loads(m.payload) for m in heard.messages if m.topic.startswith("homeassistant/device/")]


def shown(entity, heard):
    """What Home Assistant makes of the newest message on an entity's topic."""
    value = (heard.texts(entity["state_topic"]) or [None])[-1]
    template = jinja2.Template(entity.get("value_template", "{{ value }}"), undefined=jinja2.StrictUndefined)
    return value and template.render(value=value, value_json=json.loads(value) if value[0] == "{" else None)


def test_the_entities_show_the_target_and_the_buttons_work(broker, heard):
    with ScriptedLoop(MqttLink(MqttSettings(broker.url(), stats_interval_s=0.5))) as loop:
        loop.step()
        (device,) = wait_until(lambda: announcements(heard))
        entities = device["cmps"]
        sensors = {key: entity for key, entity in entities.items() if entity["p"] != "button"}

        def readings():
            return [shown(entity, heard) for entity in sensors.values()]

        wait_until(lambda: readings() == ["ON", "tracking", "20", "35", "120.0", "1.5", "None"])
        loop.state = State.LOST
        loop.step()
        wait_until(lambda: readings()[:4] == ["OFF", "lost", "None", "None"])
        for key in ("select", "forget"):
            heard.send(entities[key]["command_topic"], entities[key]["payload_press"])
        wait_until(lambda: loop.commands == [Learn(), Forget()])
        assert heard.texts(entities["state"]["availability_topic"]) == ["online"]
    assert device["dev"]["identifiers"] and device["o"]["name"]
    assert len({entity["unique_id"] for entity in entities.values()}) == len(entities)
    assert not any(entity["state_topic"].endswith("/track") for entity in sensors.values())


def test_it_is_announced_again_when_home_assistant_starts(broker, heard):
    with ScriptedLoop(MqttLink(MqttSettings(broker.url()))):
        wait_until(lambda: announcements(heard))
        heard.send("homeassistant/status", "offline")
        heard.ask({"command": "status"})
        assert len(announcements(heard)) == 1
        heard.send("homeassistant/status", "online")
        wait_until(lambda: len(announcements(heard)) == 2)


def test_it_can_be_turned_off(broker, heard):
    with ScriptedLoop(MqttLink(MqttSettings(broker.url(), home_assistant=False))):
        wait_until(lambda: heard.texts("unit/stats"))
    assert not announcements(heard)


def test_neither_name_nor_prefix_reaches_the_topic_or_a_template():
    topic, payload = discovery_message(MqttSettings(name='a/#/+ "{{ b }}"'), "home/garage")
    device = json.loads(payload)
    assert topic.split("/") == ["homeassistant", "device", device["dev"]["identifiers"][0], "config"]
    assert device["cmps"]["visible"]["default_entity_id"] == "binary_sensor.a_b_visible"
    assert topic != discovery_message(MqttSettings(), "home_garage")[0]
