"""A paho client with the user's credentials and verified TLS, which its owner drives without paho's thread."""

import os
import secrets
import socket
import ssl
import time
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge_tracker.config.mqtt import PASSWORD_VARIABLE, MqttSettings
from edge_tracker.errors import LinkError, SettingError

KEEPALIVE_S = 10
PING_PATIENCE_S = 0.15
MOST_UNACKNOWLEDGED = 256
CHECK_TIMEOUT_S = 5.0
KEPT_PACKET_BYTES = 16384


class BrokerClient(Client):
    """Every use of paho's private parts is in this class. They are the same in paho 2.1 and 2.2."""

    def __init__(self, settings: MqttSettings, client_id: str) -> None:
        super().__init__(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        self.address = settings.address
        self.refusal: ReasonCode | None = None
        self.on_connect = self._note_answer
        self.max_inflight_messages_set(0)
        username, password = self.address.username or settings.username, _password(settings)
        if password and not username:
            raise SettingError("an MQTT password is set, but no user name: set username in [mqtt]")
        if username:
            self.username_pw_set(username, password)
        if self.address.tls:
            self.tls_set_context(_tls_context(settings))

    def open(self) -> int:
        """Blocks until the socket is open, and gives its descriptor. The broker's answer comes later."""
        self.refusal = None
        self.connect(self.address.host, self.address.port, KEEPALIVE_S)
        connection = self.open_socket()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection.fileno()

    def open_socket(self) -> socket.socket:
        connection = self.socket()
        if not isinstance(connection, socket.socket):
            raise ConnectionError
        return connection

    def hang_up(self) -> None:
        """Close with no goodbye, so that the broker publishes the will."""
        self._sock_close()

    @property
    def unacknowledged(self) -> int:
        """Messages of QoS 1. Counting them in `on_publish` would add that callback's cost to each one of QoS 0."""
        return len(self._out_messages)

    def ping(self) -> None:
        """The broker answers only after it has read all that was sent before."""
        if not self._ping_t:
            self._send_pingreq()

    def is_behind(self, now: float) -> bool:
        """Whether the socket is full, a ping is overdue, or too much is unconfirmed."""
        if self._out_packet or len(self._out_messages) >= MOST_UNACKNOWLEDGED:
            return True
        return 0 < self._ping_t < now - PING_PATIENCE_S

    def publish_quickly(self, topic: bytes, payload: bytes) -> None:
        """At QoS 0, for under 16 kB, and not while `is_behind`. `publish` takes over twice the processor time."""
        size = 2 + len(topic) + len(payload)
        head = b"\x30%c" % size if size < 128 else b"\x30%c%c" % (size & 127 | 128, size >> 7)
        packet = b"%b%b%b%b" % (head, len(topic).to_bytes(2), topic, payload)
        try:
            sent = self._sock_send(packet)
        except BlockingIOError:
            sent = 0
        if sent < len(packet):
            self._packet_queue(0, packet[sent:], 0, 0)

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

    def _sock_recv(self, bufsize: int) -> bytes:
        # paho would gather a message of up to 256 MB. Its beginning is enough to refuse it.
        del self._in_packet["packet"][KEPT_PACKET_BYTES:]
        return super()._sock_recv(min(bufsize, KEPT_PACKET_BYTES))


def check_broker(settings: MqttSettings) -> str | None:
    """The problem with its fix, or None if the broker accepts us. A running service is not disturbed."""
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
