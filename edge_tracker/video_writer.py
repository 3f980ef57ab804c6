"""Writes a video that plays even if the process is killed."""

from fractions import Fraction
from pathlib import Path

import av

from edge_tracker.config.video import FORMATS
from edge_tracker.frame import Pixels

# Players and the MPEG-4 clock take no rates beyond these.
SLOWEST_RATE, FASTEST_RATE = 0.1, 1000
_QUANTISER = "3"
# Each frame reaches the file with its own index. Closing turns the fragments of an MP4 into an ordinary one.
_FRAGMENTS = {"movflags": "hybrid_fragmented+frag_every_frame+empty_moov"}
_MUXER_OPTIONS = {"mp4": _FRAGMENTS, "mov": _FRAGMENTS, "matroska": {"cluster_time_limit": "0"}, "avi": {}}


class VideoWriter:
    """The sides must be even. Faults are raised as `OSError` or `av.FFmpegError`."""

    def __init__(self, path: Path, width: int, height: int, frame_rate: float) -> None:
        muxer, codec, pixel_format = FORMATS[path.suffix.lower()]
        rate = Fraction(min(max(frame_rate, SLOWEST_RATE), FASTEST_RATE)).limit_denominator(50)
        options = {"flush_packets": "1", **_MUXER_OPTIONS[muxer]}
        # An absolute path, so that FFmpeg cannot take the name for a URL.
        self._container = av.open(str(path.absolute()), "w", muxer, container_options=options)
        stream = self._container.add_stream(codec, rate, {"qmin": _QUANTISER, "qmax": _QUANTISER, "threads": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = width, height, pixel_format
        self._stream = stream

    def write(self, bgr: Pixels) -> None:
        """An image of another size is scaled to fit."""
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode(None))
