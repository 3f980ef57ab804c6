"""The MQTT link. It stops sending when the broker stops answering, so that no stale tracks pile up in the sockets."""

import logging
import ssl
import time
from collections.abc import Sequence
from typing import Any

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from edge_tracker.commands import LARGEST_COMMAND_BYTES, Command, parse_command
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.errors import CommandError
from edge_tracker.links.duplex import DuplexLink, best_record
from edge_tracker.links.link import Service, Step
from edge_tracker.links.log_format import JsonLines
from edge_tracker.links.messages import as_json
from edge_tracker.links.mqtt.client import BrokerClient
from edge_tracker.links.mqtt.home_assistant import discovery_message
from edge_tracker.links.mqtt.identity import Identity
from edge_tracker.links.mqtt.watching import Watching
from edge_tracker.links.mqtt.zone_topics import Message, ZoneTopics
from edge_tracker.stages.zones import Zones
from edge_tracker.track import Record, State

log = logging.getLogger(__name__)

PING_INTERVAL_S = 0.1
STATE_SETTLING_S = 1.0
REPAIR_AFTER_S = 0.5  # Another run sends its last messages after its `offline`, so the repair waits for them.
MOST_OTHER_RUNS = 16


class MqttLink(DuplexLink):
    name = "mqtt"

    def __init__(self, settings: MqttSettings) -> None:
        super().__init__()
        self._settings = settings
        self._identity = Identity(settings.address.prefix)
        self.prefix = self._identity.prefix
        self._client = BrokerClient(settings, self._identity.client_id)
        self._client.will_set(f"{self.prefix}/available", "offline", qos=1, retain=True)
        self._client.on_message = self._note_message
        self._client.on_subscribe = self._note_subscription
        self._received: list[Command | CommandError] = []
        self._next_ping_at = 0.0
        self._format: JsonLines | None = None
        self._greeted = self._discovery_due = self._said_offline = False
        self._records: Sequence[Record] = ()
        self._state: State | None = None
        self._sent_state: State | None = None
        self._state_sent_at = self._stats_due = 0.0
        self._watching, self._sent_watching = Watching(), False
        self._other_runs: set[bytes] = set()
        self._hello_due = False
        self._repair_at: float | None = None

    def start(self, service: Service) -> None:
        log.info("mqtt: the topics are under %s/ on %s", self.prefix, self._client.address)
        self._zones = ZoneTopics(service.stages.find(Zones).outlines)
        super().start(service)

    def close(self, deadline: float) -> None:
        try:
            super().close(deadline)
        finally:
            self._identity.release()

    def _connect(self) -> int:
        self._greeted = False
        return self._client.open()

    def _disconnect(self) -> None:
        self._client.hang_up()

    def _explain(self, fault: Exception) -> str:
        return self._client.explain(fault)

    def _is_ready(self) -> bool:
        return self._greeted

    def _accept(self, step: Step, now: float) -> None:
        self._records = records = step.records
        self._outbox.put_records(records, step.captured_ns)
        best = records[0] if len(records) == 1 else best_record(records)
        self._state = best.state
        self._watching.note(best, step.after_gap)
        if step.edits:
            self._format = None
            self._zones.change_zones(self._service.stages.find(Zones).outlines)
            self._discovery_due = self._settings.home_assistant
        self._zones.note(records)

    def _send(self, now: float) -> float | None:
        client, outbox = self._client, self._outbox
        if not self._greeted or self._said_offline:
            return None
        while outbox.records or outbox.replies or outbox.events or self._state_is_due(now):
            if client.is_behind(now):
                return self._stalled(now)
            if outbox.replies:
                self._publish("cmd/result", as_json(outbox.replies.popleft()), qos=1)
            elif outbox.records:
                self._publish_record(outbox.records.popleft())
            elif self._state and self._state_is_due(now):
                self._publish_state(self._state, now)
            else:
                self._publish("event", msgspec.json.encode(outbox.events.popleft()), qos=1)
            self._stalled_since, self._progress_at = None, now
            if now >= self._next_ping_at and self._live:
                self._next_ping_at = now + PING_INTERVAL_S
                client.ping(f"{self.prefix}/ping", now)
        return self._stalled(now) if client.want_write() else None

    def _publish_record(self, record: Record) -> None:
        # The columns are not known until the source has given a frame.
        self._format = self._format or JsonLines(self._service.stages.columns())
        # paho resends messages of QoS 1 after a reconnection. That suits a file, but a camera's would be stale.
        self._publish("track", self._format.message(record), qos=0 if self._live else 1)

    def _state_is_due(self, now: float) -> bool:
        """`coasting` is sent at once, but the return to `tracking` waits, so that flicker makes few messages."""
        if self._watching.can_tell != self._sent_watching or (self._state and self._zones.is_due):
            return True
        if self._state is self._sent_state:
            return False
        recovering = self._sent_state is State.COASTING and self._state is State.TRACKING
        return self._state is not None and (not recovering or now - self._state_sent_at >= STATE_SETTLING_S)

    def _publish_state(self, state: State, now: float) -> None:
        """The order of these messages ensures that `watching` is never online beside a stale or doubtful state."""
        if self._sent_watching and not self._watching.can_tell:
            self._publish_watching(False)
        if state is not self._sent_state:
            self._publish("state", state.encode(), retain=True)
            self._sent_state, self._state_sent_at = state, now
        self._publish_zones(self._zones.take_changes())
        if self._watching.can_tell and not self._sent_watching:
            self._publish_watching(True)

    def _publish_zones(self, messages: Sequence[Message]) -> None:
        for topic, payload in messages:
            self._publish(topic, payload, retain=True)

    def _publish_watching(self, watching: bool) -> None:
        self._publish("watching", b"online" if watching else b"offline", retain=True)
        self._sent_watching = watching

    def _publish(self, topic: str, payload: bytes, qos: int = 0, retain: bool = False) -> None:
        self._client.send(f"{self.prefix}/{topic}", payload, qos, retain)

    def _receive(self, readable: bool) -> list[Command | CommandError]:
        client, now = self._client, time.monotonic()
        if readable:
            client.loop_read()
            # select cannot see what TLS has already decrypted.
            while isinstance(connection := client.socket(), ssl.SSLSocket) and connection.pending():
                client.loop_read()
        if client.want_write():
            client.loop_write()
        client.loop_misc()
        client.open_socket()
        if not self._greeted and client.is_connected():
            self._greet(now)
        if self._greeted and not self._said_offline and not client.is_behind(now):
            if self._repair_at is not None and now >= self._repair_at:
                self._announce(now)
            if self._hello_due:
                self._publish("hello", self._identity.client_id.encode())
                self._hello_due = False
            if self._discovery_due:
                message = discovery_message(self._settings, self.prefix, self._zones.names, self._zones.removed)
                client.send(*message, qos=1, retain=True)
                self._discovery_due = False
            if now >= self._stats_due:
                self._publish_statistics(now)
        received, self._received = self._received, []
        return received

    def _greet(self, now: float) -> None:
        self._client.subscribe(f"{self.prefix}/cmd", qos=1)
        if self._settings.home_assistant:
            self._client.subscribe(f"{self._settings.discovery_prefix}/status")
        self._client.subscribe([(f"{self.prefix}/available", 0), (f"{self.prefix}/hello", 0)])
        self._announce(now)
        self._greeted = self._hello_due = True
        self._stats_due = now + min(1.0, self._settings.stats_interval_s)

    def _announce(self, now: float) -> None:
        """Put every retained topic right, whatever an earlier or another run left there."""
        self._publish_watching(False)
        self._sent_state = self._repair_at = None
        self._zones.send_all_again()
        if self._state:
            self._publish_state(self._state, now)
        self._publish("available", b"online", qos=1, retain=True)
        self._discovery_due = self._settings.home_assistant

    def _publish_statistics(self, now: float) -> None:
        stats = msgspec.to_builtins(self._service.statistics())
        best = best_record(self._records) if self._records else None
        stats["targets"] = sum(record.id is not None for record in self._records)
        stats["centre_x"] = _centre(best.x, best.w) if best else None
        stats["centre_y"] = _centre(best.y, best.h) if best else None
        self._publish("stats", as_json(stats))
        self._stats_due = now + self._settings.stats_interval_s

    def _finish(self, now: float, out_of_time: bool) -> bool:
        if not self._greeted:
            return self._live or not self._undelivered()
        if not self._said_offline and (out_of_time or not self._outbox):
            self._publish_statistics(now)
            self._publish("available", b"offline", qos=1, retain=True)
            self._publish("state", State.IDLE.encode(), retain=True)
            self._publish("watching", b"", retain=True)
            self._publish_zones(self._zones.take_clearings())
            self._said_offline = True
        # DISCONNECT cancels the will, so it is sent only once the broker has confirmed `offline`.
        if self._said_offline and not self._client.unacknowledged:
            self._client.disconnect()
            return True
        return False

    def _undelivered(self) -> int:
        return super()._undelivered() + max(0, self._client.unacknowledged - self._said_offline)

    def _note_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.topic == f"{self.prefix}/available":
            if message.payload == b"offline" and not message.retain:
                self._repair_at = self._repair_at or time.monotonic() + REPAIR_AFTER_S
                self._other_runs.clear()
        elif message.topic == f"{self.prefix}/hello":
            self._note_hello(bytes(message.payload))
        elif message.topic != f"{self.prefix}/cmd":
            self._discovery_due |= message.payload == b"online"
        elif message.retain:
            log.warning("mqtt: ignored a command that was left retained on %s", message.topic)
        elif len(message.payload) > LARGEST_COMMAND_BYTES:
            self._received.append(CommandError(f"the command is over the limit of {LARGEST_COMMAND_BYTES} bytes"))
        else:
            try:
                self._received.append(parse_command(bytes(message.payload)))
            except CommandError as refusal:
                self._received.append(refusal)

    def _note_hello(self, sender: bytes) -> None:
        """Each run answers an unknown run once, so that each knows of the other."""
        is_known = sender == self._identity.client_id.encode() or sender in self._other_runs
        if not is_known and len(self._other_runs) < MOST_OTHER_RUNS:
            self._other_runs.add(sender)
            self._hello_due = True
            log.warning(
                "mqtt: another run uses the prefix %s, so the topics mix both, and both obey each command. "
                "Give each its own: mqtt://HOST/PREFIX",
                self.prefix,
            )

    def _note_subscription(self, _client: Client, _data: Any, _id: int, reasons: list[ReasonCode], _more: Any) -> None:
        if any(reason.is_failure for reason in reasons):
            log.warning("mqtt: the broker refused a subscription; the link needs read access to %s/#", self.prefix)


def _centre(start: float | None, size: float | None) -> int | None:
    return None if start is None or size is None else round(start + size / 2)
