"""A USB camera, or any other video device, through OpenCV."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from edge_tracker.config.source import SourceSettings
from edge_tracker.frame import Frame
from edge_tracker.sources.camera import BUSY, Camera, CameraFault, Capture
from edge_tracker.sources.opencv import silence_opencv

if TYPE_CHECKING:
    import cv2

# More than this does not fit through USB 2 uncompressed.
_MOST_RAW_PIXELS_A_SECOND = 640 * 480 * 30


def is_video_device(name: str) -> bool:
    return name.startswith(("/dev/video", "/dev/v4l/")) or (name.isdecimal() and not Path(name).exists())


class UsbCamera(Camera):
    def __init__(self, name: str, settings: SourceSettings) -> None:
        self.name = f"/dev/video{name}" if name.isdecimal() and sys.platform == "linux" else name
        self._settings = settings
        self._device: cv2.VideoCapture | None = None
        self._has_given_frames = False

    def open(self) -> None:
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")
        silence_opencv()
        import cv2

        self._has_given_frames = False
        if self.name.isdecimal():
            self._device = cv2.VideoCapture(int(self.name))
        else:
            _check_access(Path(self.name))
            self._device = cv2.VideoCapture(self.name, cv2.CAP_V4L2)
        if not self._device.isOpened():
            raise CameraFault(f"it will not open: it is {BUSY}, or it is not a camera")
        self._ask_for_format(self._device)

    def capture(self) -> Capture:
        import cv2

        assert self._device is not None
        captured, image = self._device.read()
        if not captured and self._has_given_frames:
            raise CameraFault("the frames have stopped: check the cable and the power supply")
        if not captured:
            raise CameraFault(f"it gives no frames: it is {BUSY}, or cannot give this size")
        self._has_given_frames = True
        stamp_ns = round(self._device.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        return Capture(Frame.from_image(image).planes, stamp_ns if stamp_ns > 0 else None)

    def close(self) -> None:
        if self._device is not None:
            self._device.release()
        self._device = None

    def _ask_for_format(self, device: "cv2.VideoCapture") -> None:
        import cv2

        size, frame_rate = self._settings.size, self._settings.frame_rate
        width, height = size or (640, 480)
        if width * height * (frame_rate or 30) > _MOST_RAW_PIXELS_A_SECOND:
            device.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
        if size:
            device.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            device.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        if frame_rate:
            device.set(cv2.CAP_PROP_FPS, frame_rate)


def _check_access(device: Path) -> None:
    if not device.exists():
        raise CameraFault("there is no such device: check the cable, and list the cameras with `ls /dev/v4l/by-id`")
    if not os.access(device, os.R_OK | os.W_OK):
        raise CameraFault("permission denied: add this user to the `video` group")
