"""A Tracker among the rest of a user's program: pickles, copies, threads and type checks."""

import copy
import pickle
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge_tracker import Tracker
from edge_tracker.config.tracker import METHOD_SETTINGS
from edge_tracker.errors import BusyError
from tests.methods import both_arithmetics, eventful_scene, every_method, same_snapshots, started
from tests.support import BUILD, ROOT

SCENE = eventful_scene()
FRAMES = list(SCENE.frames())

SOUND_SCRIPT = """\
import copy
import cv2
import numpy as np
from edge_tracker import Frame, OpenCVTracker, Tracker

ok, image = cv2.VideoCapture("video.mp4").read()
tracker = copy.deepcopy(Tracker(frame_rate=25))
tracker.init(image, cv2.selectROI(image))
tracker.init(Frame.from_image(image), np.array([1, 2, 30, 40]))
confidence: float = tracker.update(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)).confidence
cv2.imshow("weights", tracker.weight_image(image))
drop_in = OpenCVTracker(tracker)
drop_in.init(image, (1, 2, 30, 40))
ok, box = drop_in.update(image)
cv2.rectangle(image, box, (0, 255, 0))
"""
SLIPS = [
    "Tracker('histgram')",
    "Tracker('histogram', feture='colour')",
    "Tracker('histogram', feature='color')",
    "tracker.updat(image)",
    "tracker.update('video.mp4')",
    "from edge_tracker import Trackr",
]


def through_pickle(tracker):
    return pickle.loads(pickle.dumps(tracker))


class Labelled(Tracker):
    def __init__(self, label):
        super().__init__("histogram", feature="colour")
        self.label = label


@every_method
@both_arithmetics
@pytest.mark.parametrize("duplicate", [through_pickle, copy.deepcopy, copy.copy])
def test_a_copy_goes_on_with_the_same_bits_and_shares_nothing(method, arithmetic, duplicate):
    tracker = started(SCENE, method=method, arithmetic=arithmetic, frame_rate=50)
    tracker.update(FRAMES[1])
    twin, before = duplicate(tracker), tracker.snapshot()
    tracks = [twin.update(frame) for frame in FRAMES[2:5]]
    assert twin.settings == tracker.settings
    assert same_snapshots(before, tracker.snapshot())
    assert tracks == [tracker.update(frame) for frame in FRAMES[2:5]]


def test_a_subclass_is_copied_with_no_target_and_after_resume():
    tracker = copy.deepcopy(Labelled("ball"))
    assert (type(tracker), tracker.label, tracker.settings.feature) == (Labelled, "ball", "colour")
    tracker.init(FRAMES[0], SCENE.box(0))
    tracker.resume()
    assert copy.deepcopy(tracker).update(FRAMES[1]) == tracker.update(FRAMES[1])


@pytest.mark.parametrize(
    "call",
    [
        lambda tracker: tracker.update(FRAMES[2]),
        lambda tracker: tracker.init(FRAMES[2], SCENE.box(2)),
        lambda tracker: tracker.restore(started(SCENE).snapshot()),
        Tracker.resume,
        Tracker.snapshot,
        copy.deepcopy,
    ],
)
def test_a_call_during_another_threads_update_is_refused_and_harms_nothing(call):
    tracker, inside, leave = started(SCENE), threading.Event(), threading.Event()
    step = tracker.engine.step

    def held_step(*arguments):
        inside.set()
        leave.wait(30)
        return step(*arguments)

    tracker.engine.step = held_step
    with ThreadPoolExecutor() as pool:
        first = pool.submit(tracker.update, FRAMES[1])
        assert inside.wait(60)
        with pytest.raises(BusyError, match="another thread"):
            call(tracker)
        leave.set()
        assert first.result() == started(SCENE).update(FRAMES[1])
    call(tracker)


def test_strict_mypy_passes_a_sound_script_and_finds_each_slip(tmp_path):
    sound = SOUND_SCRIPT.splitlines()
    for method, kind in METHOD_SETTINGS.items():
        sound += [f"Tracker({method!r}, {name}={default!r})" for name, default in kind().options.items()]
    (tmp_path / "script.py").write_text("\n".join([*sound, *SLIPS]))
    flags = "--strict", "--config-file=", "--follow-imports=silent", f"--cache-dir={BUILD / 'mypy-strict'}"
    command = sys.executable, "-m", "mypy", *flags, tmp_path / "script.py"
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    faulty_lines = {int(number) for number in re.findall(r"script\.py:(\d+): error", output)}
    assert faulty_lines == {len(sound) + 1 + place for place in range(len(SLIPS))}, output
