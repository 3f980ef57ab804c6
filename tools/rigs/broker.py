"""A real mosquitto on loopback, and a client that keeps what it hears."""

import contextlib
import getpass
import json
import signal
import socket
import subprocess
import threading
import time
from typing import NamedTuple

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tools.rigs.system import free_port, require_tool, wait_until


class Broker:
    """`with Broker(tmp_path) as broker`. `login` is a user name and password; `tls` makes a certificate, `ca_file`."""

    def __init__(self, folder, login=None, tls=False, client_certificates=False):
        self.port, self.login, self.process = free_port(), login, None
        self.folder = folder / f"broker-{self.port}"
        self.folder.mkdir(parents=True)
        self.ca_file = self.key_file = None
        lines = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}", "max_queued_messages 0"]
        lines.append(f"allow_anonymous {'false' if login else 'true'}")
        if login:
            passwords = self.folder / "passwords"
            subprocess.run([require_tool("mosquitto_passwd"), "-c", "-b", passwords, *login], check=True)
            lines.append(f"password_file {passwords}")
        if tls:
            self.ca_file, self.key_file = make_certificate(self.folder, tls if isinstance(tls, str) else "IP:127.0.0.1")
            lines += [f"cafile {self.ca_file}", f"certfile {self.ca_file}", f"keyfile {self.key_file}"]
            lines.append(f"require_certificate {'true' if client_certificates else 'false'}")
        (self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def url(self, prefix="unit"):
        return f"{'mqtts' if self.ca_file else 'mqtt'}://127.0.0.1:{self.port}/{prefix}"

    def start(self):
        with (self.folder / "log").open("ab") as log:
            command = [require_tool("mosquitto"), "-c", self.folder / "mosquitto.conf"]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self._listens)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def log(self):
        return (self.folder / "log").read_text()

    def _listens(self):
        assert self.process.poll() is None, self.log()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


def make_certificate(folder, name):
    """A self-signed certificate, which is its own authority, and its key."""
    certificate, key = str(folder / "certificate.pem"), str(folder / "key.pem")
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test".split()  # noqa: SIM905
    command += ["-addext", f"subjectAltName={name}", "-out", certificate, "-keyout", key]
    subprocess.run([require_tool("openssl"), *command], check=True, capture_output=True)
    return certificate, key


class Message(NamedTuple):
    topic: str
    payload: bytes
    retained: bool
    arrived_ns: int


class Subscriber:
    """`with Subscriber(broker) as subscriber`: it has subscribed by then, and subscribes again after a restart."""

    def __init__(self, broker, topic="#"):
        self.messages = []
        subscribed = threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe(topic, qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = self._keep
        client.reconnect_delay_set(0.05, 0.05)
        if broker.login:
            client.username_pw_set(*broker.login)
        if broker.ca_file:
            client.tls_set(broker.ca_file, broker.ca_file, broker.key_file)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        assert subscribed.wait(30)

    def texts(self, topic):
        return [message.payload.decode() for message in self.messages if message.topic == topic]

    def json(self, topic):
        return [json.loads(text) for text in self.texts(topic)]

    def send(self, topic, payload, retain=False):
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def ask(self, command, prefix="unit"):
        """Send a command, as a dictionary or as bytes, and give its reply."""
        before = len(self.texts(f"{prefix}/cmd/result"))
        self.send(f"{prefix}/cmd", json.dumps(command) if isinstance(command, dict) else command)
        return wait_until(lambda: self.json(f"{prefix}/cmd/result")[before:])[0]

    def _keep(self, _client, _data, message):
        self.messages.append(Message(message.topic, message.payload, message.retain, time.monotonic_ns()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()
