"""Read the TOML file, lay the flags over it, and check every setting."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import field

from edge_tracker.config.acquire import AcquireSettings
from edge_tracker.config.checking import checked, field_types
from edge_tracker.config.log import LogSettings
from edge_tracker.config.mqtt import MqttSettings
from edge_tracker.config.record import RecordSettings
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.section import Section
from edge_tracker.config.serial import SerialSettings
from edge_tracker.config.source import SourceSettings
from edge_tracker.config.steer import SteerSettings
from edge_tracker.config.targets import TargetSettings
from edge_tracker.config.tracker import TrackerSettings, tracker_settings, tracker_types
from edge_tracker.config.video import VideoSettings
from edge_tracker.config.web import WebSettings
from edge_tracker.config.world import WorldSettings
from edge_tracker.config.zones import Outline, checked_zones
from edge_tracker.errors import SettingError

LARGEST_FILE_BYTES = 64 * 1024


class Settings(Section, frozen=True):
    source: SourceSettings = field(default_factory=SourceSettings)
    tracker: TrackerSettings = field(default_factory=tracker_settings)
    targets: TargetSettings = field(default_factory=TargetSettings)
    acquire: AcquireSettings = field(default_factory=AcquireSettings)
    log: LogSettings = field(default_factory=LogSettings)
    video: VideoSettings = field(default_factory=VideoSettings)
    serial: SerialSettings = field(default_factory=SerialSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    web: WebSettings = field(default_factory=WebSettings)
    record: RecordSettings = field(default_factory=RecordSettings)
    steer: SteerSettings = field(default_factory=SteerSettings)
    world: WorldSettings = field(default_factory=WorldSettings)
    zones: dict[str, Outline] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := set(self.acquire.zones) - self.zones.keys():
            known = f"the zones are {', '.join(self.zones)}" if self.zones else "the [zones] table is empty"
            raise SettingError(f"acquire.zones names {min(unknown)[:80]!r}, which is no zone: {known}")


def load_settings(
    path: Path | None, overrides: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> Settings:
    """Merge and check the settings. The overrides take precedence over the file, and the file over the defaults.

    Each mapping may be flat, as `{"tracker.method": "histogram"}`, or hold nested tables. None means not given.
    """
    tables: dict[str, dict[str, Any]] = {}
    for layer in (defaults or {}, _read_file(path) if path else {}, overrides):
        for name, value in _flattened(layer):
            table, _, key = name.partition(".")
            tables.setdefault(table, {})[key] = _checked(name, value)
    return Settings(**{table: _section(table, tables.get(table, {})) for table in field_types(Settings)})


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
    return {
        f"{table}.{key}": annotation
        for table, section in field_types(Settings).items()
        if table != "zones"
        for key, annotation in (tracker_types() if table == "tracker" else field_types(section)).items()
    }


def _section(table: str, values: dict[str, Any]) -> Any:
    if table == "zones":
        return checked_zones(values)
    make = tracker_settings if table == "tracker" else field_types(Settings)[table]
    try:
        return make(**values)
    except SettingError as error:
        message = hide_passwords(str(error))
        raise SettingError(f"{table}.{message}" if message.partition(" ")[0] in values else message) from None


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
    if name.startswith("zones."):
        return Outline
    table, _, key = name.rpartition(".")
    same_key = [other for other in known if other.endswith(f".{key}")]
    same_table = [other for other in known if other.startswith(f"{table or key}.")]
    raise _unknown(f"setting {name}", name, same_table or same_key or known)


def _unknown(what: str, name: str, known: Iterable[str]) -> SettingError:
    closest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.8)
    hint = f" Did you mean {closest[0]}?" if closest else ""
    return SettingError(hide_passwords(f"unknown {what}.{hint} Allowed: {', '.join(known)}"))


def _checked(name: str, value: Any) -> Any:
    return checked(name, value, _annotation(name))
