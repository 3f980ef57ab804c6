"""Records, events, statistics and commands over MQTT, with Home Assistant discovery."""

from edge_tracker.links.mqtt.client import check_broker
from edge_tracker.links.mqtt.link import MqttLink

__all__ = ["MqttLink", "check_broker"]
