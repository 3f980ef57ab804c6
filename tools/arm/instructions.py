"""Instructions for each `Tracker.update`, Python's share included, as the plugin of counter.c counts them."""

import ctypes
import mmap
import os
import statistics
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from edge_tracker import Tracker
from edge_tracker.config.tracker import tracker_settings
from edge_tracker.simulator import load_scene
from tools.benchmark_acquisition import workloads

SCENE = "return"  # It is 640 × 480, with a 40 px target that is lost for a while.
KNOWN_COUNT = 1_000_000
# The loop is `subs x0, x0, #1`, `b.ne` back to that, and `ret`.
_COUNTDOWN = struct.pack("<3I", 0xF1000400, 0x54FFFFE1, 0xD65F03C0)


def count(function: Callable[[Any], Any], argument: Any) -> tuple[int, Any]:
    """The instructions of one call, and its result."""
    os.getppid()
    result = function(argument)
    os.getppid()
    before, after = map(int, Path(os.environ["INSTRUCTION_LOG"]).read_text().split()[-2:])
    return after - before, result


def count_known_loop() -> int:
    """What the counter makes of a loop of `KNOWN_COUNT` instructions."""
    with mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC) as page:
        page.write(_COUNTDOWN)
        countdown = ctypes.CFUNCTYPE(None, ctypes.c_uint64)(ctypes.addressof(ctypes.c_char.from_buffer(page)))
        return count(countdown, KNOWN_COUNT // 2)[0]


def count_frames(methods: Iterable[str]) -> dict[str, dict[str, int]]:
    """For each method, the median over the frames that ended in each state."""
    scene = load_scene(SCENE)
    first, *rest = scene.frames()
    medians = {}
    for method in methods:
        tracker, counts = Tracker.from_settings(tracker_settings(method)), defaultdict(list)
        tracker.init(first, scene.box(0))
        for frame in rest:
            instructions, track = count(tracker.update, frame)
            counts[track.state.value].append(instructions)
        medians[method] = {state: statistics.median_low(values) for state, values in counts.items()}
    return medians


def count_unattended() -> dict[str, dict[str, int]]:
    """The workloads of `tools.benchmark_acquisition speed`."""
    loads = workloads().items()
    return {
        name: {"on average": round(statistics.mean(count(call, frame)[0] for frame in frames))}
        for name, (call, frames) in loads
    }
