"""The Pi camera source on real picamera2. test_picamera.py runs this file inside the camera rig."""

import gc
import inspect
import itertools
import time
from pathlib import Path

import numpy as np
import pytest

from edge_tracker import Frame, Tracker
from edge_tracker.config.source import SourceSettings
from edge_tracker.simulator import Thing
from edge_tracker.sources.camera import CameraFault
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.picamera import PiCamera
from tests.sources import fake_picamera2
from tests.sources.contract import check_contract
from tests.sources.footage import SCENE, next_frame
from tests.support import python_examples, wait_until
from tools.camera_rig.virtual_camera import Picamera2, Rig, libcamera, request, rig

pytestmark = [
    pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning"),
]
PICTURE = SCENE.frame(0)


@pytest.fixture(autouse=True)
def painted_camera():
    vars(rig).update(vars(Rig(picture=lambda _: PICTURE)))
    yield
    wait_until(lambda: not Picamera2._cm.cameras)


def settings(**others):
    return SourceSettings("picamera", size=(SCENE.width, SCENE.height), **others)


def open_files():
    gc.collect()
    return len(list(Path("/proc/self/fd").iterdir()))


def test_contract():
    check_contract(open_source(settings()))


@pytest.mark.parametrize(("pads_rows", "stride"), [(False, 320), (True, 384)])
def test_padded_rows_are_read_in_place(pads_rows, stride):
    rig.pads_rows = pads_rows
    with open_source(settings()) as source:
        frame = next_frame(source)
        assert frame.planes.stride == stride
        assert np.array_equal(frame.to_bgr(), PICTURE.to_bgr())
        (camera,) = Picamera2._cm.cameras.values()
        buffers = camera.allocator.mapped_buffers.values()
        assert any(np.shares_memory(frame.planes.pixels, np.frombuffer(buffer, np.uint8)) for buffer in buffers)


def test_padded_rows_give_the_same_track():
    rig.pads_rows = True
    trackers = Tracker(), Tracker()
    for tracker in trackers:
        tracker.init(PICTURE, SCENE.box(0))
    with open_source(settings(frame_rate=120)) as source:
        for picture in itertools.islice(SCENE.frames(), 1, None):
            rig.picture = lambda _, picture=picture: picture
            while not np.array_equal((frame := next_frame(source)).y, picture.y):
                pass
            track = trackers[0].update(Frame(frame.planes, picture.index, picture.time_ns))
            assert track == trackers[1].update(picture)


def test_the_python_pages_example_follows_a_target_in_padded_rows(capsys):
    picture = SCENE.replace(things=[Thing(x=160, y=120)]).frame(0)
    rig.pads_rows, rig.picture = True, lambda _: picture
    (example,) = (code for code in python_examples() if "Picamera2" in code)
    names = {}
    exec(example, names)
    assert names["track"].box.centre == pytest.approx((160, 120), abs=1)
    assert np.array_equal(names["first"].to_bgr(), picture.to_bgr())
    assert capsys.readouterr().out.count("tracking") == 60


def test_a_held_frame_stays_whole_while_newer_ones_pass():
    stamps, pictures = [], itertools.cycle(SCENE.frames())
    rig.picture = lambda stamp_ns: stamps.append(stamp_ns) or next(pictures)
    with open_source(settings(frame_rate=60)) as source:
        held = next_frame(source)
        pixels, painted = held.y.copy(), len(stamps)
        wait_until(lambda: len(stamps) > painted + 20)
        assert np.array_equal(held.y, pixels)
        newest = next_frame(source)
        assert newest.time_ns in stamps[painted + 14 :]
        assert newest.index - held.index >= 14
        assert source.clock_offset_ns == 0
        assert source.frame_rate == pytest.approx(60, rel=0.1)


def test_a_camera_that_cannot_flip_is_flipped_in_software():
    with open_source(settings(flip="both")) as source:
        assert np.array_equal(next_frame(source).y, PICTURE.y[::-1, ::-1])


def test_a_dead_camera_is_reopened_and_leaks_nothing():
    with open_source(settings()) as source:
        before = next_frame(source)
        files = open_files()
        rig.is_dead = lambda: True
        wait_until(lambda: source.read(0.1) is None and source.problem)
        rig.is_dead = lambda: False
        after = next_frame(source)
        assert after.time_ns - before.time_ns > 2e9
        assert after.index - before.index == pytest.approx((after.time_ns - before.time_ns) * 30 / 1e9, rel=0.2)
        del before
        assert open_files() == files


def test_a_dead_camera_closes():
    with open_source(settings()) as source:
        next_frame(source)
        rig.is_dead = lambda: True
        wait_until(lambda: source.read(0.3) is None)
    assert wait_until(lambda: not Picamera2._cm.cameras)


def test_a_busy_camera_is_named_and_waited_for():
    holder = Picamera2()
    files = open_files()
    for _ in range(5):
        with pytest.raises(CameraFault, match="busy in another program"):
            PiCamera(settings()).open()
    assert open_files() == files
    with open_source(settings()) as source:
        assert "busy" in wait_until(lambda: source.problem)
        holder.close()
        assert next_frame(source).index == 0


def test_a_missing_camera_is_named():
    with open_source(settings(camera=1)) as source:
        assert "there is no camera 1" in wait_until(lambda: source.problem)


def test_controls_that_the_camera_lacks_do_not_stop_it(caplog):
    with open_source(settings(exposure_us=1000)) as source:
        assert next_frame(source).time_ns < time.monotonic_ns()
    assert "no ExposureTime control" in caplog.text


@pytest.mark.parametrize("real", [Picamera2, request.CompletedRequest, request.MappedArray])
def test_the_fake_offers_only_what_the_library_does(real):
    for name, method in inspect.getmembers(getattr(fake_picamera2, real.__name__), inspect.isfunction):
        assert inspect.signature(method).parameters.keys() <= inspect.signature(getattr(real, name)).parameters.keys()


def test_the_fakes_controls_and_mode_fields_are_real():
    for name in (*fake_picamera2.CONTROLS, "FrameDuration", "SensorTimestamp"):
        assert getattr(libcamera.controls, name).name == name
    for field in fake_picamera2.IMX708[0]:
        assert field in inspect.getsource(Picamera2.sensor_modes.fget)
