"""Opens files and streams with PyAV, which keeps FFmpeg's own messages, and so any password, off the terminal."""

from typing import Any

import av
from av.container import InputContainer

from edge_tracker.frame import LARGEST_SIDE

# The margin is for the padding of rows.
PIXEL_LIMIT = {"max_pixels": str(LARGEST_SIDE * (LARGEST_SIDE + 64))}
_NO_TIMESTAMPS, _CLOCK_MAY_JUMP = 0x80, 0x200  # Among the flags of a format.
_JPEG_SERIES = ("mjpeg", "mpjpeg", "image2", "image2pipe")


def open_container(location: str, options: dict[str, str], **more: Any) -> InputContainer:
    return av.open(location, "r", options=dict(options), metadata_errors="replace", **more)


def video_of(container: InputContainer) -> av.VideoStream | None:
    """Neither a song's cover nor a text file, which FFmpeg would play as a picture of its text."""
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or not stream.codec_context or container.format.name == "tty":
        return None
    return None if stream.disposition & av.stream.Disposition.attached_pic else stream


def is_bare(container: InputContainer) -> bool:
    """Whether the frames carry no times. FFmpeg then makes up 25 a second."""
    return _is_image_series(container) or bool(container.format.flags & _NO_TIMESTAMPS)


def stated_length_s(container: InputContainer) -> float | None:
    """None where FFmpeg only works it out from the file as it is."""
    is_stated = container.duration and not container.format.flags & _CLOCK_MAY_JUMP and not is_bare(container)
    return (container.duration or 0) / av.time_base if is_stated else None


def stated_rate(container: InputContainer, stream: av.VideoStream) -> float | None:
    if _is_image_series(container):
        return None
    rate = stream.codec_context.framerate if is_bare(container) else stream.guessed_rate or stream.average_rate
    return float(rate) if rate else None


def _is_image_series(container: InputContainer) -> bool:
    name = container.format.name
    return name in _JPEG_SERIES or name.endswith("_pipe")
