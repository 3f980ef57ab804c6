"""Write one file of each stored format: `python -m tests.stored.write tests/stored/RELEASE`.

Run it once for each release that changes a format or a method's state, and never change what it wrote.
"""

import os
import sys
from pathlib import Path

import numpy as np

from edge_tracker.commands import Learn, Load, Save
from tests.methods import METHODS, started
from tests.runtime.scripts import play, replies
from tests.stored.scene import SCENE, STORED_AT


def write_fixtures(folder):
    os.environ["EDGE_TRACKER_STATE"] = str(folder / "state")
    frames, boxes = list(SCENE.frames()), [tuple(SCENE.box(0))]
    before = frames[:STORED_AT]
    for method in METHODS:
        for arithmetic, name in ("integer", method), ("float", f"{method}-float"):
            settings = {"tracker": {"method": method, "arithmetic": arithmetic}}
            play([*before, Save(name), replies(1, frames[STORED_AT])], settings, boxes)
    for method, arithmetic in ("fused", "integer"), ("fused", "float"), ("histogram", "integer"):
        tracker = started(SCENE, method=method, arithmetic=arithmetic)
        for frame in before[1:]:
            tracker.update(frame)
        np.savez_compressed(folder / f"{method}-{arithmetic}.npz", **tracker.snapshot())
    for suffix in "csv", "jsonl":
        play(before, {"log.path": str(folder / f"track.{suffix}")}, boxes, endless=True, fresh_targets=True)

    # Each recording begins in the middle of a track, so that it holds a state. Its commands come later.
    card = Learn(at=SCENE.box(0, 1).centre, add=True)
    for method, command in ("fused", card), ("scale-space", Load("scale-space")):
        settings = {"tracker.method": method, "record": {"folder": str(folder / method), "seconds": 0.2}}
        play([*frames[:12], command, *frames[12:16]], settings, boxes)


if __name__ == "__main__":
    write_fixtures(Path(sys.argv[1]))
