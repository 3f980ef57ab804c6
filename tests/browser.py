"""The system's Chromium, kept off the network and out of the user's home."""

import os
import tempfile
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import require_tool

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    path = require_tool("chromium")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, sync_playwright() as playwright:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        options = {"args": ["--disable-gpu", *OFFLINE], "env": environment | {"HOME": home}}
        with playwright.chromium.launch(executable_path=path, **options) as browser:
            yield browser
