"""A state record as named arrays, and its float twin: a field `thing_qN` there is `thing`, divided by 2**N."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from edge_tracker.core.records import Field, Layout, Struct
from edge_tracker.errors import StorageError

Snapshot = dict[str, np.ndarray]


def split_name(name: str) -> tuple[str, int | None]:
    """The float twin's name, and the number of fraction bits if the name states one."""
    match = re.fullmatch(r"(.+)_q(\d+)", name)
    return (match[1], int(match[2])) if match else (name, None)


def float_snapshot(snapshot: Mapping[str, np.ndarray]) -> Snapshot:
    """An integer tracker's snapshot as the float tracker's."""
    twin = {}
    for name, values in snapshot.items():
        plain_name, bits = split_name(name)
        twin[plain_name] = np.array(values if bits is None else values / 2.0**bits)
    return twin


def float_layout(layout: Layout) -> Layout:
    twin: dict[str, Field | Layout] = {}
    for name, part in layout.items():
        plain_name, bits = split_name(name)
        if not isinstance(part, Field):
            twin[name] = float_layout(part)
        elif bits is None:
            twin[name] = part
        else:  # Floats get one bit of slack, since they may round past a limit that integers meet exactly.
            twin[plain_name] = Field(np.float64, part.low / 2**bits, (part.high + 1) / 2**bits, part.shape)
    return twin


def fields(layout: Layout, state: Struct, prefix: str = "") -> Iterator[tuple[str, Field, Struct, str]]:
    """For each field: its name in a snapshot, its description, the record that holds it, and its name there."""
    for name, part in layout.items():
        if isinstance(part, Field):
            yield prefix + name, part, state, name
        else:
            yield from fields(part, state[name], f"{prefix}{name}_")


def take_snapshot(layout: Layout, state: Struct) -> Snapshot:
    return {name: np.array(record[key]) for name, _, record, key in fields(layout, state)}


def load_snapshot(layout: Layout, state: Struct, snapshot: Mapping[str, np.ndarray]) -> None:
    """Changes nothing unless the whole snapshot is sound."""
    parts = list(fields(layout, state))
    if odd_names := snapshot.keys() ^ {name for name, *_ in parts}:
        name = min(odd_names, key=str)
        raise StorageError(f"the snapshot {'has an unknown part' if name in snapshot else 'lacks'} {name!r}")
    for name, field, _, _ in parts:
        _check_part(name, field, snapshot[name])
    for name, _, record, key in parts:
        record[key] = snapshot[name]


def _check_part(name: str, field: Field, values: np.ndarray) -> None:
    if not isinstance(values, np.ndarray | np.generic) or (values.dtype, values.shape) != (field.dtype, field.shape):
        raise StorageError(f"the snapshot's {name} must be an array of {np.dtype(field.dtype)} of shape {field.shape}")
    if not field.low <= values.min().item() <= values.max().item() <= field.high:
        raise StorageError(f"the snapshot's {name} must lie between {field.low} and {field.high}")
