"""Read the TOML file, lay the flags over it, and check every setting."""

import difflib
import math
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import field

from edge_tracker.config.allowed import describe
from edge_tracker.config.log import LogSettings
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.config.record import RecordSettings
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.section import Section
from edge_tracker.config.serial import SerialSettings
from edge_tracker.config.source import SourceSettings
from edge_tracker.config.targets import TargetSettings
from edge_tracker.config.tracker import TrackerSettings
from edge_tracker.config.video import VideoSettings
from edge_tracker.config.web import WebSettings
from edge_tracker.errors import SettingError

LARGEST_FILE_BYTES = 64 * 1024
_SECRET_WORDS = ("password", "token", "url")


class Settings(Section, frozen=True):
    source: SourceSettings = field(default_factory=SourceSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    targets: TargetSettings = field(default_factory=TargetSettings)
    log: LogSettings = field(default_factory=LogSettings)
    video: VideoSettings = field(default_factory=VideoSettings)
    serial: SerialSettings = field(default_factory=SerialSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    web: WebSettings = field(default_factory=WebSettings)
    record: RecordSettings = field(default_factory=RecordSettings)


def load_settings(
    path: Path | None, overrides: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> Settings:
    """Overrides beat the file, and the file beats the defaults.

    Both are `{"tracker.method": "histogram"}` or `{"tracker": {"method": "histogram"}}`; None means not given.
    """
    tables: dict[str, dict[str, Any]] = {}
    for layer in (defaults or {}, _read_file(path) if path else {}, overrides):
        for name, value in _flattened(layer):
            table, _, key = name.partition(".")
            tables.setdefault(table, {})[key] = _checked(name, value)
    sections = msgspec.structs.fields(Settings)
    return Settings(**{section.name: _section(section, tables.get(section.name, {})) for section in sections})


def parse_assignment(text: str) -> tuple[str, Any]:
    """Read `table.key=value`. The value is TOML, but text needs no quotes and a list no brackets."""
    name, equals, typed = (part.strip() for part in text.partition("="))
    if not equals:
        raise SettingError("--set takes TABLE.KEY=VALUE, such as tracker.method=histogram")
    readings: list[Any] = [] if typed.startswith(("'", '"', "[")) else [typed]
    for spelling in (typed, typed.lower(), f"0{typed}", f"[{typed}]"):
        with suppress(ValueError, RecursionError):
            readings.append(tomllib.loads(f"value = {spelling}")["value"])
    for reading in readings:
        with suppress(SettingError):
            return name, _checked(name, reading)
    return name, _checked(name, typed)


@cache
def setting_types() -> dict[str, Any]:
    """The type of every setting, by its dotted name."""
    fields = msgspec.structs.fields
    return {f"{table.name}.{key.encode_name}": key.type for table in fields(Settings) for key in fields(table.type)}


def _section(table: msgspec.structs.FieldInfo, values: dict[str, Any]) -> Any:
    try:
        return table.type(**values)
    except SettingError as error:
        message = hide_passwords(str(error))
        raise SettingError(f"{table.name}.{message}" if message.partition(" ")[0] in values else message) from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise SettingError(f"cannot read the settings file {path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE_BYTES:
        raise SettingError(f"the settings file {path} is larger than the limit of {LARGEST_FILE_BYTES // 1024} KiB")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingError(f"the settings file {path} is not UTF-8 text: save it as UTF-8") from None
    except RecursionError:
        raise SettingError(f"the settings file {path} is nested too deeply") from None
    except ValueError as error:
        raise SettingError(f"the settings file {path} is not valid TOML: {error}") from None


def _flattened(layer: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in layer.items():
        if isinstance(value, Mapping):
            if name not in Settings.__struct_fields__:
                raise _unknown(f"table [{name}]", name, Settings.__struct_fields__)
            yield from ((f"{name}.{key}", item) for key, item in value.items() if item is not None)
        elif value is not None:
            yield name, value


def _annotation(name: str) -> Any:
    known = setting_types()
    if name in known:
        return known[name]
    table, _, key = name.rpartition(".")
    same_key = [other for other in known if other.endswith(f".{key}")]
    same_table = [other for other in known if other.startswith(f"{table or key}.")]
    raise _unknown(f"setting {name}", name, same_table or same_key or known)


def _unknown(what: str, name: str, known: Iterable[str]) -> SettingError:
    closest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.8)
    hint = f" Did you mean {closest[0]}?" if closest else ""
    return SettingError(hide_passwords(f"unknown {what}.{hint} Allowed: {', '.join(known)}"))


def _checked(name: str, value: Any) -> Any:
    annotation = _annotation(name)
    if isinstance(value, float) and not math.isfinite(value):
        raise _refusal(name, value)
    if isinstance(value, str) and "\0" in value:
        raise SettingError(f"{name} must not hold a null character")
    readings = [value]
    if name == "targets.boxes":
        readings.append([value])
    elif isinstance(value, str):  # a choice among words may be typed with capitals
        readings.insert(0 if name.startswith("tracker.") else 1, value.lower())
    for reading in readings:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(reading, annotation)
    raise _refusal(name, value)


def _refusal(name: str, value: Any) -> SettingError:
    secret = any(word in name for word in _SECRET_WORDS) or isinstance(value, Mapping)
    given = "" if secret else f", not {hide_passwords(repr(value))[:80]}"
    return SettingError(f"{name} must be {describe(_annotation(name))}{given}")
