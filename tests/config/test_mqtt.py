import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tracker.config.mqtt import BrokerAddress, MqttSettings
from edge_tracker.errors import SettingError


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("mqtt://hub.invalid", ("hub.invalid", 1883, False, None, None, None)),
        (" MQTTS://hub.invalid/ ", ("hub.invalid", 8883, True, None, None, None)),
        ("mqtt://[::1]:1884/home/küche/", ("::1", 1884, False, "home/küche", None, None)),
        ("mqtt://me@home:a%2Fb@c#@hub.invalid:1/x", ("hub.invalid", 1, False, "x", "me@home", "a/b@c#")),
    ],
)
def test_the_parts_of_a_url(url, address):
    assert MqttSettings(url).address == BrokerAddress(*address)


@pytest.mark.parametrize("prefix", ["a/#", "+", "a//b", "/a", "$SYS", "a b", "a\0", "a\nb", "a?b", "a%2Fb", "x" * 129])
def test_a_prefix_cannot_change_the_structure_of_a_topic(prefix):
    with pytest.raises(SettingError, match="MQTT prefix"):
        MqttSettings(f"mqtt://hub.invalid/{prefix}")
    with pytest.raises(SettingError, match="discovery_prefix"):
        MqttSettings(discovery_prefix=prefix)


@pytest.mark.parametrize("url", ["", "hub.invalid", "http://hub.invalid", "mqtt://", "mqtt://hub.invalid:99999"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(SettingError, match="MQTT"):
        MqttSettings(url)


def test_certificates_on_a_plain_connection_are_refused():
    with pytest.raises(SettingError, match="mqtts://"):
        MqttSettings("mqtt://hub.invalid", ca_file="ca.pem")


@given(st.text("/@:#?%1a[ ", max_size=4), st.text("/@:#?%1a] ", max_size=4))
def test_a_password_shows_in_no_error_or_repr_however_it_is_written(before, after):
    try:
        settings = MqttSettings(f"mqtt://pi:{before}s3cret{after}@hub.invalid/unit", password="s3cret")
        shown = f"{settings!r} {settings} {settings.address!r} {settings.address}"
    except SettingError as error:
        shown = str(error)
    assert "s3cret" not in shown
