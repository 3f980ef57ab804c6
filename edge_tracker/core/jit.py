"""The `@kernel` decorator, through which every compiled function of the core passes."""

import functools
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite.binding import newpassmanagers
from numba import typeof, types
from numba.core.registry import CPUDispatcher
from numba.extending import lower_cast

from edge_tracker.core.cache import cache_for

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime (`_nrt`), a kernel that allocates does not compile, and no references are counted.
OPTIONS = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# llvmlite's pass managers inherit a `_dispose` that does nothing, so compiling a method would leak some 80 MiB of them.
for _manager in newpassmanagers.ModulePassManager, newpassmanagers.FunctionPassManager:
    _manager._dispose = newpassmanagers.NewPassManager._dispose

KERNELS: list["Kernel"] = []


class Kernel(CPUDispatcher):
    entry_point: Callable[..., Any] | None = None

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Integers travel as int64 and arrays lose their sizes, or numba would compile a copy for each of those."""
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def add_overload(self, compiled: Any) -> None:
        super().add_overload(compiled)
        if not self.stats.cache_hits:
            _announce_compiling()


def kernel(function: Function) -> Function:
    """Compile on first use, or load from the disk cache."""
    compiled = Kernel(function, locals={}, targetoptions=dict(OPTIONS))
    compiled._cache = cache_for(function)
    KERNELS.append(compiled)
    return cast(Function, compiled)


class Inlined(Kernel):
    def __call__(self, *arguments: Any) -> Any:
        """Called from Python, it runs as Python, and only the kernels that it calls are compiled."""
        return self.py_func(*arguments)


def inlined(function: Function) -> Function:
    """A part of a kernel, compiled only within it. numba generates all of a kernel's callees anew at each level."""
    return cast(Function, Inlined(function, locals={}, targetoptions={**OPTIONS, "inline": "always"}))


def direct_call(function: Any, *example: Any) -> Callable[..., Any]:
    """The kernel's machine code for arguments of the first example's types, which it will not check again.

    numba takes some 25 µs to work out the types of large records: as long as a frame's work.
    """
    if function.entry_point is None:
        function.entry_point = function.compile(tuple(map(typeof, example)))
    return function.entry_point


def as_bytes(record: Any) -> np.ndarray:
    """A whole record, for a direct call. Given the record itself, NumPy would spell out its format at every call."""
    return record.base.view(np.uint8)


def _widened(argument: Any) -> Any:
    argument = types.unliteral(argument)
    if isinstance(argument, types.NestedArray):
        return types.Array(argument.dtype, argument.ndim, "C")
    if isinstance(argument, types.Integer):
        return types.int64
    if isinstance(argument, types.Tuple | types.UniTuple):
        return types.Tuple([_widened(item) for item in argument])
    return argument


@lower_cast(types.NestedArray, types.Array)
def _as_plain_array(context: Any, builder: Any, nested: Any, plain: Any, value: Any) -> Any:
    """An array within a record is passed just as any other is."""
    return value


@functools.cache
def _announce_compiling() -> None:
    log.warning("Compiling the tracker for this machine. This happens once, and can take a few minutes on a Pi.")
