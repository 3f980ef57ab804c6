"""Log to a small file system that is really full, and print what became of it. `test_log_keeping.py` mounts it."""

import contextlib
import json
import logging
import sys
from pathlib import Path

from edge_tracker.config.log import LogSettings
from edge_tracker.links.log import LogLink
from tests.links.scripted_loop import ScriptedLoop


def fill(folder):
    with contextlib.suppress(OSError), (folder / "other data").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def main(folder, moment, keep_mb):
    settings = LogSettings(str(folder / "track.csv"), rotate_mb=0.03, keep_mb=keep_mb)
    (folder / "track.20261224.csv").write_text("mine")
    if moment != "with one file":
        with ScriptedLoop(LogLink(settings), live=False) as loop:
            loop.run(4000)
            loop.close()
    before = sorted(path.name for path in folder.glob("track*"))
    if moment == "at the start":
        fill(folder)
    with ScriptedLoop(LogLink(settings), live=keep_mb is None) as loop:
        loop.run(600)
        fill(folder)
        loop.run(20_000)
        with contextlib.suppress(Exception):  # The last row shows what was lost.
            loop.close()
    files = {path.name: path.read_text() for path in sorted(folder.glob("track*"))}
    print(json.dumps({"before": before, "files": files}))


if __name__ == "__main__":
    logging.basicConfig(level="INFO")
    main(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]))
