"""The annotated video: the `[video]` table."""

from pathlib import PurePath

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

# FFmpeg's names for the container, the codec and the pixel format.
FORMATS = {
    ".mp4": ("mp4", "mpeg4", "yuv420p"),
    ".mov": ("mov", "mpeg4", "yuv420p"),
    ".mkv": ("matroska", "mpeg4", "yuv420p"),
    ".avi": ("avi", "mjpeg", "yuvj420p"),
}


class VideoSettings(Section, frozen=True):
    path: str | None = None

    def __post_init__(self) -> None:
        if self.path is not None and PurePath(self.path).suffix.lower() not in FORMATS:
            raise SettingError(f"video.path must end in one of {', '.join(FORMATS)}, not {self.path!r}")
