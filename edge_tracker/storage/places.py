"""The zones and the scale that were set on the web page, kept for the next run on the same source."""

import hashlib
import logging
import os
from pathlib import Path

import msgspec

from edge_tracker.config import Settings
from edge_tracker.config.folders import state_folder
from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.world import WorldSettings
from edge_tracker.config.zones import Outline, checked_zones
from edge_tracker.errors import SettingError, StorageError
from edge_tracker.storage.files import replaced_atomically, set_aside_if_unreadable

FORMAT, VERSION = "edge-tracker places", 1

logger = logging.getLogger(__name__)


class Places(msgspec.Struct, frozen=True):
    world: WorldSettings
    zones: dict[str, Outline]

    def __post_init__(self) -> None:
        checked_zones(self.zones)


class _Content(msgspec.Struct, frozen=True):
    format: str
    version: int
    drawn: Places
    settings: Places
    """What the settings said at the time. A table that has been edited since then takes over again."""


class PlacesFile:
    def __init__(self, settings: Settings) -> None:
        self._settings = Places(settings.world, settings.zones)
        self._acquire_zones = {name: settings.zones[name] for name in settings.acquire.zones}
        name = hide_passwords(str(settings.source.name))
        # Files of one name in different folders show different views.
        key = str(Path(name).resolve()) if os.path.isfile(name) or os.path.isdir(name) else name  # noqa: PTH112, PTH113
        self._path = state_folder() / "places" / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:16]}.json"

    def load(self) -> Places:
        """Give the places that a run should start with."""
        try:
            content = _read(self._path) if self._path.exists() else None
        except (StorageError, OSError) as error:
            logger.warning("the zones and scale from the web page are not used: %s", error)
            content = None
        tables = msgspec.structs.asdict(self._settings)
        for name, in_settings in tables.items() if content else ():
            assert content
            drawn, in_settings_then = getattr(content.drawn, name), getattr(content.settings, name)
            if drawn in (in_settings, in_settings_then):
                continue
            if in_settings == in_settings_then:
                logger.info("using the [%s] that was set on the web page, from %s", name, self._path)
                tables[name] = drawn
            else:
                logger.warning("[%s] has changed in the settings, so what was set on the web page is not used", name)
        return Places(tables["world"], tables["zones"] | self._acquire_zones)

    def check(self, drawn: Places) -> None:
        """Acquisition takes its zones from the settings, so the page must leave those as they are."""
        for name, outline in self._acquire_zones.items():
            if drawn.zones.get(name) != outline:
                raise SettingError(f"acquire.zones names the zone {name!r}, so change it in the settings")

    def save(self, drawn: Places) -> None:
        try:
            set_aside_if_unreadable(self._path, _read)
            with replaced_atomically(self._path) as file:
                file.write(msgspec.json.encode(_Content(FORMAT, VERSION, drawn, self._settings)))
        except OSError as error:
            raise StorageError(f"cannot write {self._path}: {error.strerror}") from None


def _read(path: Path) -> _Content:
    try:
        content = msgspec.json.decode(path.read_bytes(), type=_Content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise StorageError(f"{path} is damaged: {error}") from None
    if (content.format, content.version) != (FORMAT, VERSION):
        raise StorageError(f"{path} has format version {content.version}; this program reads {VERSION}")
    return content
