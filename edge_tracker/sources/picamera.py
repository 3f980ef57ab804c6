"""The Raspberry Pi camera, through picamera2."""

import atexit
import logging
import os
from contextlib import ExitStack
from typing import Any

import numpy as np

from edge_tracker.config.source import DEFAULT_FRAME_RATE, SourceSettings
from edge_tracker.errors import FINDING_FIRMWARE, SourceError
from edge_tracker.frame import Frame, Pixels
from edge_tracker.sources.camera import BUSY, Camera, CameraFault, Capture
from edge_tracker.sources.exposure import Exposure
from edge_tracker.sources.mounting import flipped, mirrored_axes
from edge_tracker.sources.sensor_modes import DEFAULT_SIZE, choose_mode, field_of_view, size_in_shape_of, whole_sensor

log = logging.getLogger(__name__)

PICAMERA = "picamera"

# One with the tracker, one waiting for it, and enough left for the camera to keep its pace.
_BUFFERS = 6
_POLL_S = 0.1


def import_picamera2() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        import picamera2
    except ModuleNotFoundError as error:
        raise SourceError(
            f"the Pi camera needs picamera2 ({error}): run `sudo apt install python3-picamera2`, "
            "and make the virtual environment with --system-site-packages"
        ) from None
    except (ImportError, ValueError) as error:
        raise SourceError(
            f"picamera2 will not load ({error}): most often pip has replaced the system's NumPy, "
            f"which firmware_config/install.sh puts right ({FINDING_FIRMWARE})"
        ) from None
    # It would repeat each fault that is reported here, at every new try.
    logging.getLogger("picamera2").setLevel(logging.CRITICAL)
    return picamera2


class PiCamera(Camera):
    name = PICAMERA
    # libcamera discards up to 10 frames after a start.
    starting_periods = 15

    def __init__(self, settings: SourceSettings) -> None:
        self._picamera2 = import_picamera2()
        self._settings = settings
        self._exposure = Exposure(settings)
        self._camera: Any = None
        self._job: Any = None
        self._size = self._sensor_size = DEFAULT_SIZE
        self._flips_in_software = False
        self._is_first_frame = True

    def open(self) -> None:
        self._camera = self._acquire()
        # picamera2 would close it again at exit, and wait there for ever on a hung driver.
        atexit.unregister(self._camera.close)
        self._configure()
        self._is_first_frame = True
        self._camera.start()

    def capture(self) -> Capture | None:
        # One job is kept until it ends: one that is given up stays queued, and takes a later buffer for good.
        self._job = self._job or self._camera.capture_request(wait=False)
        try:
            request = self._camera.wait(self._job, timeout=_POLL_S)
        except TimeoutError:
            return None
        self._job = None
        with ExitStack() as borrowed:
            borrowed.callback(request.release)
            metadata = request.get_metadata()
            self._follow(metadata)
            mapped = borrowed.enter_context(self._picamera2.MappedArray(request, "main", write=False))
            frame = Frame.from_i420(np.asarray(_CameraMemory(mapped.array, self._camera.allocator)), *self._size)
            if self._flips_in_software:
                frame = flipped(frame, self._settings.flip)
            period_ns = 1000 * metadata.get("FrameDuration", 0) or None
            return Capture(frame.planes, metadata.get("SensorTimestamp"), period_ns, borrowed.pop_all().close)

    def close(self) -> None:
        camera, self._camera, self._job = self._camera, None, None
        if camera is not None:
            camera.cancel_all_and_flush()
            camera.close()

    def _acquire(self) -> Any:
        kind, number = self._picamera2.Picamera2, self._settings.camera
        found = len(kind.global_camera_info())
        if number >= found:
            cause = f"there is no camera {number}, as they count from 0" if found else "no camera is connected"
            raise CameraFault(
                f"{cause}: check the ribbon cable, and run `rpicam-hello --list-cameras`. "
                "The AI Camera needs `sudo apt install imx500-all`"
            )
        # Built in two steps, as a failed one leaves a pipe open, and months of new tries would use up all files.
        camera = kind.__new__(kind)
        try:
            camera.__init__(number)
        except RuntimeError as error:
            if hasattr(camera, "notifyme_w"):
                os.close(camera.notifyme_w)
            raise CameraFault(_reason(error)) from None
        return camera

    def _configure(self) -> None:
        import libcamera

        camera, settings = self._camera, self._settings
        # Only a raw sensor has modes. A USB camera that libcamera drives has none.
        modes = camera.sensor_modes if "ColorFilterArrangement" in camera.camera_properties else []
        modes = [mode for mode in modes if "crop_limits" in mode]
        mode = choose_mode(modes, settings) if modes else None
        controls = self._exposure.starting_controls(camera.camera_controls.keys())
        if "FrameDurationLimits" in camera.camera_controls:
            controls["FrameDurationLimits"] = (round(1e6 / (settings.frame_rate or DEFAULT_FRAME_RATE)),) * 2
        controls |= self._focus_controls()
        across, down = mirrored_axes(settings.flip if mode else "none")
        camera.configure(
            camera.create_video_configuration(
                main={"format": "YUV420", "size": settings.size or (size_in_shape_of(mode) if mode else DEFAULT_SIZE)},
                raw=None,
                sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]} if mode else {},
                transform=libcamera.Transform(hflip=across, vflip=down),
                # The default changes at 720p. This one is OpenCV's, so colours match those from a file.
                colour_space=libcamera.ColorSpace.Smpte170m(),
                buffer_count=_BUFFERS,
                controls=controls,
                display=None,
            )
        )
        granted = camera.camera_configuration()
        if granted["main"]["format"] != "YUV420":
            raise SourceError(
                f"camera {settings.camera} gives no YUV420: name a USB camera by its link in /dev/v4l/by-id"
            )
        self._size = granted["main"]["size"]
        self._sensor_size = whole_sensor(modes) if modes else self._size
        sensor_flips = granted["transform"].hflip, granted["transform"].vflip
        self._flips_in_software = sensor_flips != mirrored_axes(settings.flip)

    def _focus_controls(self) -> dict[str, Any]:
        """Left alone, a lens with a motor stays focused at 1 m."""
        import libcamera

        focus = self._settings.focus
        if "AfMode" not in self._camera.camera_controls:
            if focus != "auto" and self._is_first_frame:
                log.warning("this camera cannot move its lens, so source.focus is ignored")
            return {}
        if focus == "auto":
            return {"AfMode": libcamera.controls.AfModeEnum.Continuous}
        # The lens's position is in dioptres.
        return {"AfMode": libcamera.controls.AfModeEnum.Manual, "LensPosition": 1 / focus}

    def _follow(self, metadata: dict[str, Any]) -> None:
        if self._is_first_frame:
            crop = metadata["ScalerCrop"][2:] if "ScalerCrop" in metadata else self._sensor_size
            model = self._camera.camera_properties.get("Model", "")
            self.field_of_view_deg = field_of_view(self._settings, model, self._sensor_size, crop)
            self._is_first_frame = False
        if controls := self._exposure.controls_after(metadata):
            self._camera.set_controls(controls)


class _CameraMemory:
    """Shows NumPy a buffer, and keeps its owner alive.

    picamera2 cannot free its buffers while an ordinary view is left, such as the loop's last frame at a reopening.
    """

    def __init__(self, array: Pixels, owner: object) -> None:
        self.__array_interface__ = array.__array_interface__
        self._owner = owner


def _reason(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    if "busy" in str(error).lower() or "acquire" in str(error).lower():
        return f"the camera is {BUSY}, such as the edge-tracker service or rpicam-vid"
    return f"the camera will not open: {error}"
