"""OpenCV's readers, kept quiet and small."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import cv2

# FFmpeg would start one for each core, and each holds frames of its own.
DECODER_THREADS = 2


# Set at import, because OpenCV reads it only once: at its first reader or writer, whoever opens that.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"


def silence_opencv() -> None:
    """OpenCV and FFmpeg write straight to the terminal, and quote URLs with their passwords."""
    import cv2

    # OpenCV moved this function between the versions that we support.
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)


def open_with_ffmpeg(location: str, *parameters: int) -> "cv2.VideoCapture":
    silence_opencv()
    import cv2

    threads = [cv2.CAP_PROP_N_THREADS, DECODER_THREADS] if hasattr(cv2, "CAP_PROP_N_THREADS") else []
    return cv2.VideoCapture(location, cv2.CAP_FFMPEG, [*threads, *parameters])


def codec_of(capture: "cv2.VideoCapture") -> bytes:
    import cv2

    return (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little").lower()


def stated_frame_rate(capture: "cv2.VideoCapture") -> float | None:
    """None where a container gives nothing, or its clock rate."""
    import cv2

    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate <= 1000 else None
