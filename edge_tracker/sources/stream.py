"""A network stream, through OpenCV's FFmpeg."""

import re
import socket
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.camera import Camera, CameraFault, Capture
from edge_tracker.sources.opencv import codec_of, open_with_ffmpeg

if TYPE_CHECKING:
    import cv2

OPENING_S = 10.0
STALL_S = 3.0

_TCP_PORTS = {"http": 80, "https": 443, "rtmp": 1935, "rtsp": 554, "rtsps": 322}


def is_url(name: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]+://", name, re.IGNORECASE))


class StreamCamera(Camera):
    def __init__(self, url: str) -> None:
        scheme, rest = url.strip().split("://", 1)
        self._url = f"{scheme.lower()}://{rest.replace(' ', '%20')}"
        self.name = hide_passwords(self._url)
        self._stream: cv2.VideoCapture | None = None
        self._has_stamps = False
        self._frames = 0

    def open(self) -> None:
        import cv2

        self._stream = open_with_ffmpeg(
            self._url,
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, round(OPENING_S * 1000)),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(STALL_S * 1000)),
        )
        if not self._stream.isOpened():
            raise CameraFault(_why_it_will_not_open(self._url))
        # Motion JPEG over HTTP carries no times, and FFmpeg makes up 25 frames a second.
        self._has_stamps = self._url.startswith("rtsp") or codec_of(self._stream) not in (b"mjpg", b"mjpe")
        self._frames = 0

    def capture(self) -> Capture:
        import cv2

        assert self._stream is not None
        captured, image = self._stream.read()
        if not captured:
            if 0 < self._frames == self._stream.get(cv2.CAP_PROP_FRAME_COUNT):
                raise SourceError(f"{self.name} is a file, not a live stream: download it, and name the file")
            raise CameraFault("the stream has stopped")
        self._frames += 1
        stamp_ns = round(self._stream.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        has_stamp = self._has_stamps and (stamp_ns > 0 or self._frames == 1)
        return Capture(Frame.from_image(image).planes, stamp_ns if has_stamp else None)

    def close(self) -> None:
        if self._stream is not None:
            self._stream.release()
        self._stream = None


def _why_it_will_not_open(url: str) -> str:
    """FFmpeg's own reason is lost inside OpenCV, so this asks the same server again."""
    parts = urlsplit(url)
    if "@" in parts.path + parts.query + parts.fragment:
        return "it will not open: in a password, write / as %2F, ? as %3F and # as %23"
    try:
        if parts.scheme not in (*_TCP_PORTS, "tcp") or not parts.hostname:
            return "it gives no video: check the address"
        socket.create_connection((parts.hostname, parts.port or _TCP_PORTS[parts.scheme]), STALL_S).close()
    except (ValueError, KeyError):
        return "its host or port is not valid"
    except OSError as error:
        return f"cannot connect: {error.strerror or error}"
    return "the server answers but gives no video: check the path, the user name and the password"
