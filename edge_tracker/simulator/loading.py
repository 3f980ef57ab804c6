"""Scene files: those that ship with the package, and a user's own."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec

from edge_tracker.errors import SettingError
from edge_tracker.simulator.scene import Scene

SHIPPED = Path(__file__).with_name("scenes")
LARGEST_FILE = 2**20


def scene_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def scene_path(name_or_path: str | Path) -> Path:
    name = str(name_or_path)
    if name.lower() in scene_names():
        return SHIPPED / f"{name.lower()}.toml"
    return Path(name_or_path).expanduser()


def load_scene(name_or_path: str | Path) -> Scene:
    try:
        with scene_path(name_or_path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE // 2**20} MiB")
        tables = tomllib.loads(content.decode("utf-8-sig"))
        if "things" not in tables:
            raise ValueError("it has no [[things]] table, and so no target")
        return msgspec.convert(_with_plain_words(tables), Scene)
    except FileNotFoundError:
        raise SettingError(
            f"'{name_or_path}' is neither a scene file nor one of the named scenes: {', '.join(scene_names())}"
        ) from None
    except OSError as error:
        raise SettingError(f"cannot read the scene file {name_or_path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingError(f"the scene file {name_or_path} is not UTF-8 text") from None
    except RecursionError:
        raise SettingError(f"the scene file {name_or_path} is nested too deeply") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise SettingError(f"the scene file {name_or_path} is not valid: {error}") from None


def _with_plain_words(value: Any, key: str = "") -> Any:
    """All text but the description is a choice among words, which may be typed with capitals."""
    if isinstance(value, dict):
        return {name: _with_plain_words(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_plain_words(item) for item in value]
    return value.lower() if isinstance(value, str) and key != "description" else value
