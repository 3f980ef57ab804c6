"""The MQTT link: the `[mqtt]` table."""

from edge_tracker.config.section import Section


class MqttSettings(Section, frozen=True):
    url: str | None = None
