"""Zones on serial and MQTT, from the real loop."""

import json

from edge_tracker.commands import Event
from edge_tracker.links.serial.lines import LONGEST_LINE, event_line
from edge_tracker.stages.zones import Zones
from tests.links.mqtt.test_home_assistant import announcements
from tests.runtime.scripts import Until, frames, play
from tests.stages.test_zones import strip
from tests.support import wait_until
from tools.rigs.broker import Broker, Subscriber
from tools.rigs.serial_port import SerialPeer

ODD = "a/#+ $*,{{ü}}"
ENCODED = "a%2F%23%2B%20%24%2A%2C%7B%7B%C3%BC%7D%7D"


def test_crossings_reach_serial_mqtt_and_home_assistant(tmp_path):
    def remove_odd(run):
        run.service.stages.edit(Zones).configure({"door": strip(100, 140)})

    with Broker(tmp_path) as broker, Subscriber(broker) as heard, SerialPeer(tmp_path) as peer:
        settings = {"mqtt.url": broker.url(), "serial.port": str(peer.path)}
        settings["zones"] = {"door": strip(100, 140), ODD: strip(0, 320)}

        def until(condition, index):
            return Until(lambda _: condition(), frames(index, index + 1)[0])

        script = [
            until(lambda: announcements(heard) and heard.texts("unit/zone/door"), 0),
            *frames(1, 30),
            until(lambda: heard.texts("unit/zone/door")[-1] == "ON", 30),
            *frames(31, 50),
            remove_odd,
            until(lambda: len(announcements(heard)) == 2, 50),
        ]
        play(script, settings)
        wait_until(lambda: heard.texts("unit/zone/door") == ["OFF", "ON", "OFF", ""])
        assert heard.texts(f"unit/zone/{ENCODED}") == ["ON", ""]
        crossings = [(event["event"], event["zone"]) for event in heard.json("unit/event") if "zone" in event]
        assert crossings == [("entered", ODD), ("entered", "door"), ("left", "door"), ("left", ODD)]
        wait_until(lambda: len(peer.fields("E")) == 5)
        assert [fields[2:] for fields in peer.fields("E")[2:4]] == [["entered", "door"], ["left", "door"]]

    before, after = (device["cmps"] for device in announcements(heard))
    sensors = {entity["name"]: entity for key, entity in before.items() if key.startswith("zone_")}
    assert sensors["door"]["default_entity_id"].endswith("_zone_door")
    assert (sensors[ODD]["state_topic"], sensors[ODD]["device_class"]) == (f"unit/zone/{ENCODED}", "occupancy")
    assert sensors[ODD]["availability"] == before["visible"]["availability"]
    assert "{{" not in json.dumps(sensors[ODD] | {"name": ""})
    assert [entity for key, entity in after.items() if entity != before[key]] == [{"p": "binary_sensor"}]


def test_a_long_name_fits_a_serial_line_and_stays_distinct():
    lines = {event_line(Event("entered", 2**32 - 1, 0, 65535, ODD * 4 + end))[:-7] for end in "ab"}
    assert [(len(line) + 7, line.count(b","), line.count(b"$")) for line in lines] == [(LONGEST_LINE, 4, 1)] * 2
