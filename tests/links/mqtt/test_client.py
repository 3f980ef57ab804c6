from itertools import chain, repeat

import pytest

from edge_tracker.config.mqtt import PASSWORD_VARIABLE, MqttSettings
from edge_tracker.links.mqtt import MqttLink, check_broker, client
from tests.links.scripted_loop import ScriptedLoop
from tests.support import wait_until
from tools.rigs.broker import Broker, Subscriber

LOGIN = "pi", "s3cret/@:# é"


@pytest.fixture
def guarded(tmp_path):
    with Broker(tmp_path, login=LOGIN) as broker:
        yield broker


def test_the_password_may_come_from_the_url_a_setting_a_file_or_a_variable(guarded, tmp_path, monkeypatch):
    url, saved = guarded.url(), tmp_path / "password"
    saved.write_bytes(f"{LOGIN[1]}\r\n".encode("utf-8-sig"))
    assert check_broker(MqttSettings(url.replace("//", "//pi:s3cret%2F@:# é@"))) is None
    assert check_broker(MqttSettings(url, username="pi", password=LOGIN[1])) is None
    assert check_broker(MqttSettings(url, username="pi", password_file=str(saved))) is None
    monkeypatch.setenv(PASSWORD_VARIABLE, LOGIN[1])
    assert check_broker(MqttSettings(url.replace("//", "//pi@"))) is None


def test_a_bad_login_is_named_without_its_password(guarded, tmp_path):
    for login, cause in [
        ({}, "check the user name and password"),
        ({"username": "pi", "password": "s3cret"}, "check the user name and password"),
        ({"password": "s3cret"}, "no user name"),
        ({"username": "pi", "password_file": str(tmp_path / "s3cret")}, "No such file"),
    ]:
        problem = check_broker(MqttSettings(guarded.url(), **login))
        assert cause in problem and "s3cret" not in problem


def test_records_and_commands_pass_over_tls_with_a_password_and_a_client_certificate(tmp_path):
    with Broker(tmp_path, LOGIN, tls=True, client_certificates=True) as broker, Subscriber(broker) as heard:
        assert check_broker(MqttSettings(broker.url(), *LOGIN, ca_file=broker.ca_file))
        files = {"ca_file": broker.ca_file, "cert_file": broker.ca_file, "key_file": broker.key_file}
        with ScriptedLoop(MqttLink(MqttSettings(broker.url(), *LOGIN, **files))) as loop, loop.running():
            wait_until(lambda: len(heard.texts("unit/track")) > 30)
            assert "limit" in heard.ask(b"x" * 100_000)["error"]
            assert heard.ask({"command": "status"})["ok"]
        wait_until(lambda: heard.texts("unit/available") == ["online", "offline"])


def test_a_certificate_must_be_trusted_and_name_the_host(tmp_path):
    with Broker(tmp_path, tls=True) as broker:
        assert check_broker(MqttSettings(broker.url(), ca_file=broker.ca_file)) is None
        assert "not trusted (self" in check_broker(MqttSettings(broker.url()))
        assert "mqtts://" in check_broker(MqttSettings(broker.url().replace("mqtts", "mqtt")))
        assert "cannot load the certificate" in check_broker(MqttSettings(broker.url(), ca_file=broker.key_file))
    with Broker(tmp_path, tls="DNS:another.invalid") as broker:
        assert "mismatch" in check_broker(MqttSettings(broker.url(), ca_file=broker.ca_file))


def test_the_check_ends_on_a_frozen_or_absent_broker(broker, monkeypatch):
    monkeypatch.setattr(client, "CHECK_TIMEOUT_S", 0.2)
    broker.freeze()
    assert "no answer" in check_broker(MqttSettings(broker.url()))
    broker.stop()
    assert "Connection refused" in check_broker(MqttSettings(broker.url()))


@pytest.mark.parametrize("tls", [False, True])
def test_messages_of_any_size_arrive_whole_even_through_a_full_socket(tmp_path, tls):
    with Broker(tmp_path, tls=tls) as broker, Subscriber(broker) as heard:
        sender = client.BrokerClient(MqttSettings(broker.url(), ca_file=broker.ca_file), "sender")
        sender.open()
        wait_until(lambda: sender.loop(0.01) or sender.is_connected())
        broker.freeze()
        sent, sizes = [], chain([0, 123, 124, 125], repeat(16379))
        while not sender.is_behind(0):
            sent.append(b"x" * next(sizes))
            sender.send("é", sent[-1])
        broker.thaw()
        wait_until(lambda: sender.loop(0.01) or len(heard.messages) == len(sent))
        assert [(message.topic, message.payload) for message in heard.messages] == [("é", data) for data in sent]
