"""Run by test_kernels.py with bounds checks on and a cache of its own. Prints what numba inferred, as JSON."""

import hashlib
import json
import shutil
from pathlib import Path

import numba
import numpy as np

from edge_tracker import Frame, Tracker
from edge_tracker.core.arithmetic import interpolate
from edge_tracker.core.cache import kernel_folder
from edge_tracker.core.fused.cells import take_off_mean
from edge_tracker.core.jit import KERNELS
from edge_tracker.engines.snapshots import fields
from tests.methods import VARIANTS, eventful_scene, follow

RANDOM = np.random.default_rng(1)


def holds_float(numba_type):
    if isinstance(numba_type, numba.types.Record):
        return any(holds_float(member) for _, member in numba_type.members)
    if isinstance(numba_type, numba.types.BaseTuple):
        return any(map(holds_float, numba_type))
    inner = numba_type.dtype if isinstance(numba_type, numba.types.Array) else None
    return holds_float(inner) if inner else isinstance(numba_type, numba.types.Float | numba.types.Complex)


def float_variables(function):
    typemaps = [compiled.type_annotation.typemap for compiled in function.overloads.values()]
    return [name for typemap in typemaps for name, numba_type in typemap.items() if holds_float(numba_type)]


def noise_frames(width, height):
    """Grey, BGR, and I420 with no byte to spare."""
    yield Frame.from_image(RANDOM.integers(0, 256, (height, width), np.uint8))
    yield Frame.from_bgr(RANDOM.integers(0, 256, (height, width, 3), np.uint8))
    yield Frame.from_i420(RANDOM.integers(0, 256, (height * 3 // 2, width), np.uint8), width, height)


def awkward_boxes(options):
    for width, height in (8, 8), (9, 11), (641, 37), (33, 8192):
        boxes = (0, 0, 2, 2), (width - 2, height - 2, 9, 9), (-5, -5, 1e6, 1e6), (0, 3, 500, 10), (3, 0, 2, 1e4)
        for box in boxes:
            frames, tracker = list(noise_frames(width, height)), Tracker(**options)
            tracker.init(frames[2], box)
            for frame in [*frames, *[np.zeros((height, width), np.uint8)] * 12, *frames * 2]:
                tracker.update(frame)
            tracker.restore(tracker.snapshot())


def wild_snapshots(options):
    """Any values that `restore` accepts must be safe, and must lead to a state that it accepts again."""
    tracker = Tracker(**options)
    tracker.init(np.zeros((48, 64), np.uint8), (10, 10, 20, 20))
    sound = tracker.snapshot()
    for _ in range(40):
        parts = dict(sound)
        for name, field, _, _ in fields(tracker.engine.layout, tracker.engine.state):
            anything = RANDOM.integers(field.low, field.high, field.shape, endpoint=True)
            choices = parts[name], np.full(field.shape, field.low), np.full(field.shape, field.high), anything
            parts[name] = np.array(choices[RANDOM.integers(4)], field.dtype)
        parts["target_frame_size"] = np.zeros(2, np.int64)
        tracker.restore(parts)
        for frame in noise_frames(*RANDOM.integers(8, 200, 2).tolist()):
            assert np.isfinite(tracker.update(frame).box).all()
            tracker.restore(tracker.snapshot())


def is_refused(function, *arguments):
    try:
        function(*arguments)
    except IndexError:
        return True
    return False


def bounds_are_checked():
    """For single elements, and for lanes."""
    return is_refused(interpolate, np.zeros(4, np.int32), 3 << 16) and is_refused(
        take_off_mean, np.zeros(31, np.int16), 2
    )


def main():
    # Only a kernel that was just compiled shows its types. So the cache is kept only once they have passed.
    script = Path(__file__).read_text() + repr(VARIANTS)
    passed = kernel_folder() / f"passed-{hashlib.sha256(script.encode()).hexdigest()[:16]}"
    is_fresh = not passed.exists()
    if is_fresh:
        shutil.rmtree(kernel_folder())
    tracks = [follow(eventful_scene(), **options) for options in VARIANTS]
    for options in VARIANTS:
        awkward_boxes(options)
        wild_snapshots(options)
    kernels = KERNELS if is_fresh else []
    mixed = numba.njit(lambda count: min(np.uint64(count), count))
    mixed(1)
    findings = {
        "tracks": tracks,
        "floats": {function.__name__: names for function in kernels if (names := float_variables(function))},
        "uncompiled": [function.__name__ for function in kernels if not function.signatures],
        "floats_are_noticed": bool(float_variables(mixed)),
        "bounds_are_checked": bounds_are_checked(),
    }
    if not findings["floats"] and not findings["uncompiled"]:
        passed.touch()
    print(json.dumps(findings))


if __name__ == "__main__":
    main()
