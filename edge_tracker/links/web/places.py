"""The zones and the scale, as the page shows and edits them."""

import asyncio
import json
import re
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from edge_tracker.commands import Reply, SetPlaces
from edge_tracker.config.world import WorldSettings
from edge_tracker.config.zones import Outline
from edge_tracker.errors import SettingError, StorageError
from edge_tracker.storage.places import Places, PlacesFile


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    revision: str
    """That of the places which the page edited."""
    world: WorldSettings
    zones: list[tuple[str, Outline]]
    """A list, because a JavaScript object reorders keys that look like numbers."""


class PlacesEditor:
    """Only the server's thread uses this."""

    def __init__(self, places: Places, file: PlacesFile) -> None:
        self.revision = secrets.token_hex(8)
        self._places = places
        self._file = file
        self._one_at_a_time = asyncio.Lock()

    def describe(self) -> dict[str, Any]:
        world, zones = self._places.world, self._places.zones
        return {"revision": self.revision, "world": world, "zones": list(zones.items()), "toml": as_toml(self._places)}

    async def carry_out(self, edit: Edit, ask_loop: Callable[[SetPlaces], Awaitable[Reply]]) -> Reply:
        """Raises `SettingError` with the reason for an edit that is refused."""
        places = Places(edit.world, dict(edit.zones))
        if len(places.zones) < len(edit.zones):
            raise SettingError("another zone has that name")
        self._file.check(places)
        async with self._one_at_a_time:
            if edit.revision != self.revision:
                raise SettingError("the zones or the scale have changed meanwhile, so nothing was saved: try again")
            if not (reply := await ask_loop(SetPlaces(places))).ok:
                return reply
            self._places, self.revision = places, secrets.token_hex(8)
            try:
                await asyncio.to_thread(self._file.save, places)
                warning = None
            except StorageError as error:
                warning = f"it will not survive a restart: {error}"
            return Reply(ok=True, details={"places": self.describe(), "warning": warning})


def as_toml(places: Places) -> str:
    tables = []
    if places.world.points:
        unit = f"unit = {_toml(places.world.unit)}\n" if places.world.unit else ""
        tables.append(f"[world]\n{unit}points = {_toml(places.world.points)}\n")
    if places.zones:
        tables.append("[zones]\n" + "".join(f"{_key(name)} = {_toml(one)}\n" for name, one in places.zones.items()))
    return "\n".join(tables)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)


def _toml(value: str | float | tuple[Any, ...]) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    # Printable text is spelt alike in JSON and TOML.
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value).removesuffix(".0")
