"""Home Assistant's discovery message. No entity reads `track`: data at the frame rate would swamp its database."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from edge_tracker import __version__
from edge_tracker.commands import Command, Forget, Learn
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.links.mqtt.identity import digest
from edge_tracker.links.mqtt.zone_topics import zone_topic
from edge_tracker.track import State


def discovery_message(
    settings: MqttSettings, prefix: str, zones: Sequence[str] = (), removed_zones: Sequence[str] = ()
) -> tuple[str, bytes]:
    """Give the topic and payload. The device's id follows from the prefix alone, so it survives a change of board."""
    device_id = f"edge_tracker_{digest(prefix)[:12]}"
    name = settings.name or f"Edge tracker {prefix.removeprefix('edge-tracker/')}"
    slug = _slug(name) or device_id
    components = {
        key: {**entity, "unique_id": f"{device_id}_{key}", "default_entity_id": f"{entity['p']}.{slug}_{key}"}
        for key, entity in _entities(prefix, zones).items()
    }
    # Home Assistant removes a component that has nothing but its platform.
    components |= {_zone_key(zone): {"p": "binary_sensor"} for zone in removed_zones}
    payload = {
        "dev": {"identifiers": [device_id], "name": name, "model": "edge-tracker", "sw_version": __version__},
        "o": {"name": "edge-tracker", "sw_version": __version__},
        "cmps": components,
    }
    return f"{settings.discovery_prefix}/device/{device_id}/config", msgspec.json.encode(payload)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")


def _zone_key(zone: str) -> str:
    """Different names may have one slug, so any name that is not its own slug also gets a digest."""
    return f"zone_{zone}" if zone == _slug(zone) else _slug(f"zone {zone} {digest(zone)[:6]}")


def _entities(prefix: str, zones: Sequence[str]) -> dict[str, dict[str, Any]]:
    def reading(name: str, field: str, unit: str, **more: Any) -> dict[str, Any]:
        # A null renders as "None", which a sensor shows as unknown.
        source = {"state_topic": f"{prefix}/stats", "value_template": f"{{{{ value_json.{field} }}}}"}
        return {"p": "sensor", "name": name, "unit_of_measurement": unit, **source, **more}

    def occupancy(name: str, topic: str, **more: Any) -> dict[str, Any]:
        return {
            "p": "binary_sensor",
            "name": name,
            "device_class": "occupancy",
            "state_topic": f"{prefix}/{topic}",
            "availability": [{"topic": f"{prefix}/available"}, {"topic": f"{prefix}/watching"}],
            "availability_mode": "all",
            **more,
        }

    def button(name: str, command: Command) -> dict[str, Any]:
        press = msgspec.json.encode(command).decode()
        return {"p": "button", "name": name, "command_topic": f"{prefix}/cmd", "payload_press": press}

    seen = [state.value for state in State if state.has_position]
    diagnostic = {"entity_category": "diagnostic", "enabled_by_default": False, "state_class": "measurement"}
    entities: dict[str, dict[str, Any]] = {
        "visible": occupancy("Visible", "state", value_template=f"{{{{ 'ON' if value in {seen} else 'OFF' }}}}"),
        **{_zone_key(zone): occupancy(zone, zone_topic(zone)) for zone in zones},
        "state": {
            "p": "sensor",
            "name": "State",
            "device_class": "enum",
            "options": [state.value for state in State],
            "state_topic": f"{prefix}/state",
        },
        "x": reading("Position x", "centre_x", "px"),
        "y": reading("Position y", "centre_y", "px"),
        "select": button("Select what is in the centre", Learn()),
        "forget": button("Forget", Forget()),
        "frame_rate": reading("Frame rate", "frame_rate", "fps", **diagnostic),
        "latency": reading("Latency", "latency_ms", "ms", **diagnostic),
        "temperature": reading("Temperature", "temperature_c", "°C", device_class="temperature", **diagnostic),
    }
    # Home Assistant refuses an entity with both kinds of availability, so each entity names its own.
    online = {"availability_topic": f"{prefix}/available"}
    return {key: entity if "availability" in entity else entity | online for key, entity in entities.items()}
