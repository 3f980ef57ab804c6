"""Finding programs and free ports on this machine, and waiting for them."""

import os
import shutil
import socket
import sys
import time
from collections.abc import Callable
from typing import TypeVar

COMMAND = [sys.executable, "-m", "edge_tracker"]

Value = TypeVar("Value")


class MissingToolError(Exception):
    """A test that meets this is skipped, or fails in CI."""


def require_tool(name: str) -> str:
    path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    if path is None:
        raise MissingToolError(f"{name} is not installed: run `make test-tools`")
    return path


def wait_until(condition: Callable[[], Value], timeout: float = 30) -> Value:
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {timeout} s"
        time.sleep(0.01)
    return value


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
