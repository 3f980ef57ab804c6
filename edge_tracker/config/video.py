"""The annotated video: the `[video]` table."""

from pathlib import PurePath

from edge_tracker.config.section import Section
from edge_tracker.errors import SettingError

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class VideoSettings(Section, frozen=True):
    path: str | None = None

    def __post_init__(self) -> None:
        if self.path is not None and PurePath(self.path).suffix.lower() not in CODECS:
            raise SettingError(f"video.path must end in one of {', '.join(CODECS)}, not {self.path!r}")
