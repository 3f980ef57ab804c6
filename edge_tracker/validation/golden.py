"""Hashes of whole tracks, which must be the same on every machine.

After a deliberate change to a method, `python -m edge_tracker.validation.golden` prints the new table.
"""

import hashlib
import struct
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from edge_tracker.config.tracker import tracker_settings
from edge_tracker.engines.methods import MODULES
from edge_tracker.engines.snapshots import Snapshot
from edge_tracker.engines.storing import FOR_LATER_CORES
from edge_tracker.simulator import Background, Camera, Key, Scene, Span, Thing
from edge_tracker.track import Track
from edge_tracker.tracker import Tracker

GOLDEN = {
    "fused": "12c504fd546e01c4",
    "histogram": "8ea2a44273c4df0d",
    "scale-space": "6811b510f858db98",
    "background": "76bd4fe3cd54d20c",
}

# Each method runs with its defaults, and again with these, which take its other branches.
OTHER_OPTIONS: dict[str, dict[str, Any]] = {
    "histogram": {"feature": "both", "size": "adaptive"},
    "scale-space": {"kernel": "full", "weights": "candidate"},
}

# In both scenes the target moves and grows, is gone for long enough to be lost, and returns elsewhere.
_GONE = [Span(20, 37)]
_BALL = Thing(
    x=80,
    y=90,
    width=44,
    path=[Key(19, x=120, y=104, scale=1.25), Key(20, x=236, y=170), Key(59, x=260, y=150)],
    hidden=_GONE,
)
_PALE_CARD = Thing(
    x=120,
    y=36,
    width=22,
    height=16,
    shape="rectangle",
    colour=(240, 240, 235),
    accent=(160, 160, 160),
    path=[Key(19, x=102, y=44, scale=1.25), Key(20, x=50, y=84), Key(59, x=30, y=92)],
    hidden=_GONE,
)
SCENES = (
    Scene([_BALL], frame_count=60, width=320, height=240, seed=1),
    Scene(
        [_PALE_CARD],
        frame_count=60,
        width=160,
        height=120,
        seed=2,
        background=Background(pattern="stone", colour=(70, 70, 70)),
        camera=Camera(monochrome=True, drop_every=9),
    ),
)


def check_golden(methods: Iterable[str] = MODULES) -> dict[str, bool]:
    """Whether each method gives its golden hash on this machine."""
    return {method: track_hash(method) == GOLDEN.get(method) for method in methods}


def track_hash(method: str) -> str:
    digest = hashlib.sha256()
    for tracks, final_state in golden_runs(method):
        for box, state, confidence, velocity in tracks:
            # These floats are the core's integers divided by powers of two, which is exact.
            digest.update(struct.pack("<7d", *box, confidence, *velocity) + state.encode())
        for name in sorted(final_state.keys() - FOR_LATER_CORES):
            digest.update(final_state[name].astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def golden_runs(method: str) -> Iterator[tuple[list[Track], Snapshot]]:
    """The tracks and the final state, for each scene and set of options."""
    variants = [{}, OTHER_OPTIONS[method]] if method in OTHER_OPTIONS else [{}]
    for scene in SCENES:
        first, *rest = scene.frames()
        for options in variants:
            tracker = Tracker.from_settings(tracker_settings(method, **options))
            tracks = [tracker.init(first, scene.box(0)), *map(tracker.update, rest)]
            yield tracks, tracker.snapshot()


if __name__ == "__main__":
    for name in sys.argv[1:] or MODULES:
        print(f'    "{name}": "{track_hash(name)}",')
