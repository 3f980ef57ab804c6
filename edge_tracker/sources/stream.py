"""A network stream."""

import contextlib
from urllib.parse import urlsplit

import av

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.source import DEFAULT_FRAME_RATE
from edge_tracker.errors import SourceError
from edge_tracker.sources.camera import Camera, CameraFault, Capture
from edge_tracker.sources.ffmpeg import PIXEL_LIMIT, is_bare, open_container, stated_rate, video_of
from edge_tracker.sources.limits import check_size
from edge_tracker.sources.planes import PlaneReader
from edge_tracker.sources.receiver import Receiver

OPENING_S = 10.0
STALL_S = 3.0
_FILE_END_SLACK_S = 2.0

# Left alone, FFmpeg studies a stream for 5 s, and tries RTSP over UDP first, where a lost packet smears the picture.
_OPTIONS = {"analyzeduration": "500000", "fpsprobesize": "0", "rtsp_flags": "prefer_tcp", **PIXEL_LIMIT}


class StreamCamera(Camera):
    # Nothing can be decoded before the first key frame.
    starting_periods = 300

    def __init__(self, url: str, frame_rate: float | None = None) -> None:
        scheme, rest = url.strip().split("://", 1)
        self._url = f"{scheme.lower()}://{rest.replace(' ', '%20')}"
        self.name = hide_passwords(self._url)
        self._frame_rate = frame_rate
        self._receiver: Receiver | None = None

    def open(self) -> None:
        try:
            container = open_container(self._url, _OPTIONS, timeout=(OPENING_S, STALL_S))
        except av.FFmpegError as error:
            raise CameraFault(_why_it_will_not_open(self._url, error)) from None
        with contextlib.ExitStack() as opened:
            opened.callback(container.close)
            if (stream := video_of(container)) is None:
                raise CameraFault("it gives no video: check the address")
            self._decoder, self._reader = stream.codec_context, PlaneReader()
            check_size(self.name, self._decoder.width, self._decoder.height)
            # Threads that share out whole frames would each hold one back.
            self._decoder.options, self._decoder.thread_type = dict(PIXEL_LIMIT), "SLICE"
            self._time_base = None if is_bare(container) else stream.time_base
            self._length_s, self._shown_s, self._frames = (container.duration or 0) / av.time_base, 0.0, 0
            frame_rate = self._frame_rate or stated_rate(container, stream) or DEFAULT_FRAME_RATE
            self._receiver = Receiver(container, stream, frame_rate)
            opened.pop_all()

    def capture(self) -> Capture | None:
        assert self._receiver is not None
        received = self._receiver.take()
        if received is None:
            if self._shown_s and 0 < self._length_s < self._shown_s + _FILE_END_SLACK_S:
                raise SourceError(f"{self.name} is a file, not a live stream: download it, and name the file")
            raise CameraFault("the stream has stopped")
        try:
            pictures = self._decoder.decode(received.packet)
        except av.InvalidDataError:
            pictures = []
        if not pictures:
            return None
        picture = pictures[-1]
        self._frames += 1
        if self._time_base and picture.pts is not None:
            self._shown_s = float(picture.pts * self._time_base)
            stamp_ns = round(picture.pts * self._time_base * 1_000_000_000)
            return Capture(self._reader.planes(picture), stamp_ns, arrival_ns=received.arrival_ns)
        # RTSP can leave its first frame without a time, and no other clock may stand in for one frame.
        if self._time_base and self._frames == 1:
            return None
        planes = self._reader.planes(picture)
        return Capture(planes, received.smoothed_ns, arrival_ns=received.arrival_ns, due_ns=received.due_ns)

    def close(self) -> None:
        receiver, self._receiver = self._receiver, None
        if receiver is not None:
            receiver.close()


def _why_it_will_not_open(url: str, error: av.FFmpegError) -> str:
    """Only the error's reason is quoted, since its full text holds the URL."""
    parts = urlsplit(url)
    if "@" in parts.path + parts.query + parts.fragment:
        return "it will not open: in a password, write / as %2F, ? as %3F and # as %23"
    if isinstance(error, av.ExitError):
        return f"it gave no video in {OPENING_S:g} s: check the address"
    if isinstance(error, OSError):
        return f"cannot connect: {error.strerror}; check the host and the port"
    return f"it gives no video ({error.strerror}): check the path, the user name and the password"
