"""Structured records, each of which carries a method's state, scratch space, tables or options as one argument."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# Each of these is a NumPy structured scalar, whose fields are attributes, in Python as in kernels.
Struct: TypeAlias = Any
Model: TypeAlias = Struct  # This is what has been learnt of a target.
Scratch: TypeAlias = Struct  # This is working space, which carries nothing from one frame to the next.
Tables: TypeAlias = Struct  # These are the precomputed tables.
Array: TypeAlias = Any  # This is an array of fixed size within a record.
Place: TypeAlias = tuple[int, int, int, int]  # It holds the centre's x and y, the width and the height, in Q16 pixels.

CACHE_LINE = 64  # A load or store of lanes that straddles two lines of this many bytes takes twice as long.
LARGE_FIELD = 4 * CACHE_LINE


class Field(NamedTuple):
    """A part of a state. Kernels must be safe with any values from `low` to `high`; `restore` refuses all others."""

    dtype: type
    low: float
    high: float
    shape: tuple[int, ...] = ()


Layout: TypeAlias = Mapping[str, "Field | Layout"]


class Workspace(NamedTuple):
    """The leading arguments of a method's `step`. Only `state` carries anything from one frame to the next."""

    state: Struct
    scratch: Scratch
    tables: Tables
    options: Struct


def record_type(**fields: Any) -> np.dtype:
    """Each field is a type, another record type, or a `(type, shape)` pair. A large one starts a cache line."""
    formats, offsets, end, widest = [np.dtype(field) for field in fields.values()], [], 0, 1
    for field in formats:
        alignment = CACHE_LINE if field.itemsize >= LARGE_FIELD else field.alignment
        offsets.append(end + -end % alignment)
        end, widest = offsets[-1] + field.itemsize, max(widest, alignment)
    parts = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": end + -end % widest}
    return np.dtype(parts, align=True)  # type: ignore[call-overload]


def state_type(layout: Layout) -> np.dtype:
    return record_type(
        **{
            name: (part.dtype, part.shape) if isinstance(part, Field) else state_type(part)
            for name, part in layout.items()
        }
    )


def new_record(dtype: np.dtype, **values: Any) -> Struct:
    """Zero in every field that is not named."""
    memory = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    record = np.ndarray(1, np.dtype((np.record, dtype)), memory.data, -memory.ctypes.data % CACHE_LINE)[0]
    for name, value in values.items():
        record[name] = value
    return record


def fixed(value: float, bits: int) -> int:
    """A constant or setting as an integer with this many fraction bits. Not for use in kernels."""
    return round(value * (1 << bits))
