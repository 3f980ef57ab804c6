"""Checks of the compiled tracker: its cache, its results and its speed."""

import shutil
import statistics
import tempfile
import time

from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.config.folders import cache_folder, state_folder
from edge_tracker.config.source import DEFAULT_FRAME_RATE

LEAST_FREE_BYTES = 50 * 2**20
TIMED_SCENE = "translation"


def check_cache(patient: Patient) -> Finding:
    """Check the cache and state folders, and compile the tracker so that the next start is quick."""
    for folder, variable in ((cache_folder(), "EDGE_TRACKER_CACHE"), (state_folder(), "EDGE_TRACKER_STATE")):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            fix = "run the installer again" if patient.is_service else f"name a writable folder in {variable}"
            return Finding(Outcome.FAIL, f"cannot write to {folder}: {error.strerror}", fix)
        if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            return Finding(Outcome.FAIL, f"{folder} has only {free >> 20} MiB free", "make room, or lower log.keep_mb")

    from edge_tracker.tracker import warm_up

    warm_up(patient.settings.tracker)
    return Finding(Outcome.OK, f"{patient.settings.tracker.method} is compiled, in {cache_folder()}")


def check_golden(patient: Patient) -> Finding:
    from edge_tracker.validation import golden

    results = golden.check_golden() if patient.all_methods else golden.check_golden([patient.settings.tracker.method])
    if differing := [name for name, is_equal in results.items() if not is_equal]:
        fix = f"delete {cache_folder()} and install again; if they still differ, report it with this output"
        return Finding(Outcome.FAIL, f"tracks differ from their golden hashes: {', '.join(differing)}", fix)
    return Finding(Outcome.OK, f"the same bits as on every other machine: {', '.join(results)}")


def check_speed(patient: Patient) -> Finding:
    from edge_tracker.simulator import load_scene
    from edge_tracker.tracker import Tracker, warm_up

    warm_up(patient.settings.tracker)
    scene, tracker = load_scene(TIMED_SCENE), Tracker.from_settings(patient.settings.tracker)
    frames = scene.frames()
    tracker.init(next(frames), scene.box(0))
    times_ms = []
    for frame in frames:
        started = time.perf_counter()
        tracker.update(frame)
        times_ms.append(1000 * (time.perf_counter() - started))
    median_ms, frame_rate = statistics.median(times_ms), patient.settings.source.frame_rate or DEFAULT_FRAME_RATE
    share = median_ms * frame_rate / 1000
    text = (
        f"{median_ms:.2f} ms a frame for one target, which is {share:.1%} of one core at {frame_rate:g} frames a second"
    )
    if share < 1:
        return Finding(Outcome.OK, text)
    return Finding(Outcome.FAIL, text, "lower source.frame_rate, and check the cooling and the power supply")
