"""A paho client with the user's credentials and verified TLS, which its owner drives without paho's thread."""

import os
import secrets
import socket
import ssl
import time
from collections import deque
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from edge_tracker.config.mqtt import PASSWORD_VARIABLE, MqttSettings
from edge_tracker.errors import LinkError, SettingError
from edge_tracker.links.mqtt.packet_limit import limit_packets

KEEPALIVE_S = 10
PING_PATIENCE_S = 0.15
MOST_UNACKNOWLEDGED = 256
CHECK_TIMEOUT_S = 5.0


class BrokerClient(Client):
    def __init__(self, settings: MqttSettings, client_id: str) -> None:
        super().__init__(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        self.address = settings.address
        self.refusal: ReasonCode | None = None
        self.on_connect = self._note_answer
        self.on_unsubscribe = self._note_pong
        self._pinged_at: float | None = None
        self._unconfirmed: deque[MQTTMessageInfo] = deque()
        self.max_inflight_messages_set(0)
        username, password = self.address.username or settings.username, _password(settings)
        if password and not username:
            raise SettingError("an MQTT password is set, but no user name: set username in [mqtt]")
        if username:
            self.username_pw_set(username, password)
        if self.address.tls:
            self.tls_set_context(_tls_context(settings))

    def open(self) -> int:
        """Block until the socket is open, and give its descriptor. The broker's answer comes later."""
        self.refusal = self._pinged_at = None
        self.connect(self.address.host, self.address.port, KEEPALIVE_S)
        connection = self.open_socket()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        limit_packets(connection)
        return connection.fileno()

    def open_socket(self) -> socket.socket:
        connection = self.socket()
        if not isinstance(connection, socket.socket):
            raise ConnectionError
        return connection

    def hang_up(self) -> None:
        """Close the socket without sending DISCONNECT, so that the broker publishes the will."""
        if connection := self.socket():
            connection.close()

    def send(self, topic: str, payload: bytes | str, qos: int = 0, retain: bool = False) -> None:
        """Publish a message, and keep count of it until the broker confirms it if its QoS is 1."""
        message = self.publish(topic, payload, qos, retain)
        if qos:
            # paho sends it again after a failed write, but `is_published` would raise for as long as `rc` is an error.
            message.rc = MQTTErrorCode.MQTT_ERR_SUCCESS
            self._unconfirmed.append(message)

    @property
    def unacknowledged(self) -> int:
        """A broker confirms messages in order. Counting in `on_publish` would slow down every message of QoS 0."""
        while self._unconfirmed and self._unconfirmed[0].is_published():
            self._unconfirmed.popleft()
        return len(self._unconfirmed)

    def ping(self, unused_topic: str, now: float) -> None:
        """Ask for an answer, which the broker gives only after it has read all that was sent before.

        paho offers no ping. A broker must also answer a request to unsubscribe, which changes nothing and which no
        other client sees.
        """
        if self._pinged_at is None:
            self._pinged_at = now
            self.unsubscribe(unused_topic)

    def is_behind(self, now: float) -> bool:
        """Say whether the socket is full, a ping is overdue, or too many messages are unconfirmed."""
        if self.want_write() or self.unacknowledged >= MOST_UNACKNOWLEDGED:
            return True
        return self._pinged_at is not None and now - self._pinged_at > PING_PATIENCE_S

    def explain(self, fault: Exception) -> str:
        broker = f"the broker at {self.address}"
        if self.refusal is not None:
            return f"{broker} refused the connection ({self.refusal}); check the user name and password"
        if isinstance(fault, ssl.SSLCertVerificationError):
            reason = fault.verify_message.rstrip(".")
            return f"the certificate of {broker} is not trusted ({reason}); check ca_file and the host's name"
        if isinstance(fault, ssl.SSLError):
            return f"TLS with {broker} failed ({fault.reason}); check that this port speaks TLS"
        hung_up = type(fault) is ConnectionError
        reason = "it hung up or went silent" if hung_up else getattr(fault, "strerror", None) or str(fault)
        return f"cannot reach {broker} ({reason}); check that it runs, and whether it needs mqtt:// or mqtts://"

    def _note_answer(self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, _properties: Any) -> None:
        self.refusal = reason if reason.is_failure else None

    def _note_pong(self, *_: Any) -> None:
        self._pinged_at = None


def check_broker(settings: MqttSettings) -> str | None:
    """Give the problem and its fix, or None if the broker accepts us. This does not disturb a running service."""
    try:
        client = BrokerClient(settings, "edgecheck" + secrets.token_hex(6))
    except (LinkError, SettingError) as error:
        return str(error)
    try:
        client.open()
        deadline = time.monotonic() + CHECK_TIMEOUT_S
        while not client.is_connected():
            client.open_socket()
            if time.monotonic() > deadline:
                raise TimeoutError("no answer")
            client.loop(0.1)
        client.disconnect()
    except Exception as fault:  # Something that is no broker can make paho raise anything.
        return client.explain(fault)
    finally:
        client.hang_up()
    return None


def _password(settings: MqttSettings) -> str | None:
    if given := settings.address.password or os.environ.get(PASSWORD_VARIABLE):
        return given
    if not settings.password_file:
        return settings.password
    try:
        return Path(settings.password_file).expanduser().read_text("utf-8-sig").strip("\r\n")
    except (OSError, UnicodeError) as error:
        # Neither the name nor the content is quoted: one of them may be the password.
        reason = getattr(error, "strerror", "it is not UTF-8 text")
        raise LinkError(f"cannot read the MQTT password_file: {reason}") from None


def _tls_context(settings: MqttSettings) -> ssl.SSLContext:
    path = settings.ca_file
    try:
        context = ssl.create_default_context(cafile=path)
        # Python 3.13 turns this on, and then refuses the home-made authorities that 3.11 accepts.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if settings.cert_file:
            path = f"{settings.cert_file} with its key"
            # Without a password here, OpenSSL would wait for one on the terminal.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise LinkError(f"cannot load the certificate {path}: {error.strerror}") from None
    return context
