"""A strict picamera2 for what the virtual camera lacks: sensor modes, flips, exposure and white balance.

inside_rig.py checks its calls against the real library's.
"""

import time
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from tests.sources.footage import SCENE


def _modes(*rows):
    return [dict(zip(("size", "bit_depth", "fps", "crop_limits"), row, strict=True)) for row in rows]


IMX708 = _modes(
    ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
    ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
    ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
)
IMX219 = _modes(
    ((640, 480), 10, 103.33, (1000, 752, 1280, 960)),
    ((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
    ((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
    ((3280, 2464), 10, 21.19, (0, 0, 3280, 2464)),
    ((1640, 1232), 8, 41.85, (0, 0, 3280, 2464)),
)
CONTROLS = ("AnalogueGain", "AwbEnable", "ColourGains", "ExposureTime", "FrameDurationLimits", "ScalerCrop")


class Transform(NamedTuple):
    hflip: bool = False
    vflip: bool = False


libcamera = SimpleNamespace(Transform=Transform, ColorSpace=SimpleNamespace(Smpte170m=lambda: "SMPTE170M"))
libcamera.controls = SimpleNamespace(AfModeEnum=SimpleNamespace(Manual=0, Continuous=2))


class Picamera2:
    """Tests subclass it to describe a camera. Its automatic exposure changes with every frame."""

    model, modes, offered = "imx708", IMX708, CONTROLS
    drop_every = opened = None

    @staticmethod
    def global_camera_info():
        return [{"Num": 0}]

    def __init__(self, camera_num=0):
        self.camera_properties = {"Model": self.model, "ColorFilterArrangement": 0}
        self.camera_controls = dict.fromkeys(self.offered)
        self.allocator = []
        self.controls, self.config, self.started = {}, None, False
        self.frames = self.borrowed = 0
        type(self).opened = self

    @property
    def sensor_modes(self):
        assert not self.started, "listing the modes configures the camera"
        return self.modes

    def create_video_configuration(self, main, raw, transform, colour_space, buffer_count, controls, display, sensor):
        assert set(sensor) <= {"bit_depth", "output_size"}
        main = {"format": main["format"], "size": tuple(side - side % 2 for side in main["size"])}
        return dict(main=main, transform=transform, colour_space=colour_space, controls=controls, sensor=sensor)  # noqa: C408

    def configure(self, camera_config):
        assert not self.started
        asked = camera_config["sensor"]["output_size"], camera_config["sensor"]["bit_depth"]
        (self.mode,) = (mode for mode in self.modes if (mode["size"], mode["bit_depth"]) == asked)
        self.config = camera_config
        self.set_controls(camera_config["controls"])

    def camera_configuration(self):
        return self.config

    def set_controls(self, controls):
        for name in controls.keys() - set(self.offered):
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.controls |= controls

    def start(self):
        assert self.config
        self.started, self.start_ns = True, time.monotonic_ns()

    def capture_request(self, wait):
        assert wait is False, "any other capture can block for ever, or stay queued"
        return object()

    def wait(self, job, timeout):
        assert self.started
        assert self.borrowed < 3
        time.sleep(0.001)
        self.frames += 2 if self.drop_every and (self.frames + 1) % self.drop_every == 0 else 1
        self.borrowed += 1
        return CompletedRequest(self)

    def cancel_all_and_flush(self):
        pass

    def close(self):
        assert self.borrowed == 0
        self.started = False


class CompletedRequest:
    def __init__(self, picam2):
        self.camera, self.number = picam2, picam2.frames

    def get_metadata(self):
        camera = self.camera
        duration_us = max(camera.controls["FrameDurationLimits"][0], round(1e6 / camera.mode["fps"]))
        x, y, across, down = camera.mode["crop_limits"]
        width, height = camera.config["main"]["size"]
        scale = min(across / width, down / height)
        automatic = {
            "ExposureTime": 1000 + self.number,
            "AnalogueGain": 2.0,
            "ColourGains": (1.5, 1 + self.number / 99),
        }
        return {
            name: camera.controls.get(name, value) for name, value in automatic.items() if name in camera.offered
        } | {
            "SensorTimestamp": camera.start_ns + 1000 * duration_us * self.number,
            "FrameDuration": duration_us,
            "ScalerCrop": (x, y, round(scale * width), round(scale * height)),
        }

    def release(self):
        self.camera.borrowed -= 1
        assert self.camera.borrowed >= 0


class MappedArray:
    def __init__(self, request, stream, write):
        assert (stream, write, request.camera.config["main"]["format"]) == ("main", False, "YUV420")
        width, height = request.camera.config["main"]["size"]
        is_scene = (width, height) == (SCENE.width, SCENE.height)
        self.array = SCENE.i420(0) if is_scene else np.zeros((height * 3 // 2, width + -width % 128), np.uint8)
        request.camera.allocator.append(self.array)

    def __enter__(self):
        return self

    def __exit__(self, exc_type, exc_value, exc_traceback):
        del self.array
