"""The MQTT link: the `[mqtt]` table."""

import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import unquote

import msgspec

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

PASSWORD_VARIABLE = "EDGE_TRACKER_MQTT_PASSWORD"
LONGEST_PREFIX = 128

_URL = re.compile(
    r"(?P<scheme>mqtts?)://((?P<username>[^:/]*)(:(?P<password>[^/]*))?@)?"
    r"(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(:(?P<port>[0-9]{1,5}))?(/(?P<prefix>[^@]*))?",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"[\w.-]+(/[\w.-]+)*")


@dataclass(frozen=True, slots=True)
class BrokerAddress:
    host: str
    port: int
    tls: bool
    prefix: str | None
    username: str | None
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class MqttSettings(Section, frozen=True):
    url: str | None = None
    username: str | None = None
    password: str | None = None
    password_file: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    stats_interval_s: Annotated[float, msgspec.Meta(ge=0.5, le=3600)] = 1.0
    home_assistant: bool = True
    discovery_prefix: str = "homeassistant"
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=64)] | None = None

    def __post_init__(self) -> None:
        _check_prefix(self.discovery_prefix, "discovery_prefix")
        if self.key_file and not self.cert_file:
            raise SettingError("key_file needs cert_file")
        if self.url is not None and not self.address.tls and (self.ca_file or self.cert_file):
            raise SettingError("certificates are set, but mqtt:// is not encrypted: use mqtts://")

    def __repr__(self) -> str:
        return f"MqttSettings({self.address if self.url else 'off'})"

    @property
    def address(self) -> BrokerAddress:
        # No message quotes the URL: in a malformed one, any part may be the password.
        parts = _URL.fullmatch((self.url or "").strip())
        if not parts:
            raise SettingError(
                "the MQTT URL must look like mqtt://HOST:PORT/PREFIX, or mqtts:// for TLS. "
                "A user name and password go before the host, with any / in them written as %2F"
            )
        tls = parts["scheme"].lower() == "mqtts"
        port = int(parts["port"] or (8883 if tls else 1883))
        if not 0 < port < 65536:
            raise SettingError("the MQTT port must be from 1 to 65535")
        prefix = (parts["prefix"] or "").removesuffix("/") or None
        if prefix:
            _check_prefix(prefix, "the MQTT prefix")
        username, password = (unquote(parts[name] or "") or None for name in ("username", "password"))
        return BrokerAddress(parts["host"].strip("[]"), port, tls, prefix, username, password)


def _check_prefix(prefix: str, what: str) -> None:
    if len(prefix) > LONGEST_PREFIX or not _PREFIX.fullmatch(prefix):
        raise SettingError(
            f"{what} may hold only letters, digits, '_', '-' and '.', with a single / between levels, "
            f"and at most {LONGEST_PREFIX} characters"
        )
