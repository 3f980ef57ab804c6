"""The disk cache of compiled kernels.

numba's own cache returns stale code when a callee in another file changes, and fails on a damaged file.
This one lies in a folder named by a hash of the whole core, and treats every fault as a miss.
"""

import functools
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache

from edge_tracker.config.folders import cache_folder

log = logging.getLogger(__name__)

COMPILED_IN = "core/**/*.py", "parameters/*.py", "frame.py"
KEPT_FOLDERS = 3  # Several are kept, so that two installed versions do not clear each other's.


class ForgivingCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The disk may be full, or a damaged index may be impossible to replace.
            super().save_overload(signature, compiled)


def cache_for(function: Callable[..., Any]) -> Any:
    folder = kernel_folder()
    if folder is None:
        return NullCache()
    # numba reads this setting once, as the cache is made; the host program gets its own value back.
    host_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        cache = ForgivingCache(function)
    except RuntimeError:
        return NullCache()
    finally:
        numba.config.CACHE_DIR = host_folder
    return cache if Path(cache.cache_path).is_relative_to(folder) else NullCache()


@functools.cache
def kernel_folder() -> Path | None:
    """The folder for this version of the core, or None where it cannot be written."""
    folder = cache_folder().absolute() / f"kernels-{source_key(Path(__file__).parents[1])}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning("Cannot write to %s (%s), so every start compiles. Set EDGE_TRACKER_CACHE.", folder, error.strerror)
        return None
    with suppress(OSError):
        os.utime(folder)
        clear_old_folders(folder)
    return folder


def source_key(package: Path) -> str:
    """A hash of all that kernels compile in. The weights are not among it, since they are passed as an argument."""
    digest = hashlib.sha256(f"{numba.__version__} {bool(numba.config.BOUNDSCHECK)}".encode())
    for path in sorted(path for pattern in COMPILED_IN for path in package.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def clear_old_folders(current: Path) -> None:
    others = set(current.parent.glob("kernels-" + "[0-9a-f]" * 16)) - {current}
    for folder in sorted(others, key=lambda path: path.stat().st_mtime, reverse=True)[KEPT_FOLDERS - 1 :]:
        shutil.rmtree(folder, ignore_errors=True)
