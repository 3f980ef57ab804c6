"""Helpers that tests in every folder share."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tools.rigs.system import COMMAND, free_port, require_tool, wait_until

__all__ = [
    "BUILD",
    "COMMAND",
    "ROOT",
    "free_port",
    "missing",
    "python_examples",
    "require_tool",
    "run_command",
    "wait_until",
]

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / ".build"


def missing(reason):
    """Users may lack a tool; CI may not."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def python_examples():
    return re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)


def run_command(*arguments, timeout=300, **options):
    """Run the real command, which must never show a traceback."""
    command = [*COMMAND, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result
