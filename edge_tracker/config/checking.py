"""Check a value against its setting's type, and say in words what that type allows."""

import math
from contextlib import suppress
from functools import cache
from numbers import Integral, Real
from typing import Any

import msgspec
from msgspec import inspect

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import SettingError

_SECRET_WORDS = ("password", "token", "url")


@cache
def field_types(section: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(section)}


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Convert the value to the setting's type, or raise a `SettingError` that says what is allowed."""
    if isinstance(value, Real) and not isinstance(value, bool):  # A program may pass NumPy numbers or fractions.
        value = int(value) if isinstance(value, Integral) else float(value)
    readings = [value]
    if isinstance(value, float) and not math.isfinite(value):
        readings = []
    elif isinstance(value, str) and "\0" in value:
        raise SettingError(f"{name} must not hold a null character")
    elif name == "targets.boxes":  # A single box needs no outer brackets.
        readings.append([value])
    elif isinstance(value, str):  # A choice among words may be typed with capitals.
        readings.append(value.lower())
    for reading in readings:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(reading, annotation)
    secret = any(word in name for word in _SECRET_WORDS) or isinstance(value, dict)
    given = "" if secret else f", not {hide_passwords(repr(value))[:80]}"
    raise SettingError(f"{name} must be {describe(annotation)}{given}")


def describe(annotation: Any) -> str:
    return _words(inspect.type_info(annotation))


def _words(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return _words(kind.type)
        case inspect.UnionType():
            return " or ".join(_words(choice) for choice in kind.types if not isinstance(choice, inspect.NoneType))
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, kind.values))}"
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return f"a whole number{_range(kind)}"
        case inspect.FloatType():
            return f"a number{_range(kind)}"
        case inspect.StrType():
            return f"text{_text_limits(kind)}"
        case inspect.TupleType():
            return f"a list of {len(kind.item_types)}, each {_words(kind.item_types[0])}"
        case inspect.CollectionType() if kind.min_length and kind.min_length == kind.max_length:
            return f"a list of {kind.min_length}, each {_words(kind.item_type)}"
        case inspect.CollectionType():
            return f"a list whose items are each {_words(kind.item_type)}"
    return "a value of another kind"


def _range(kind: inspect.IntType | inspect.FloatType) -> str:
    if kind.ge is not None and kind.le is not None and kind.multiple_of is None:
        return f" from {kind.ge:.12g} to {kind.le:.12g}"
    limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
    return _listed(limits | {"a multiple of": kind.multiple_of})


def _text_limits(kind: inspect.StrType) -> str:
    return _listed({"of length at least": kind.min_length, "of length at most": kind.max_length}) + (
        f" that matches {kind.pattern}" if kind.pattern else ""
    )


def _listed(limits: dict[str, Any]) -> str:
    stated = " and ".join(f"{words} {limit:.12g}" for words, limit in limits.items() if limit is not None)
    return f", {stated}" if stated else ""
