"""Finds the frames and the ground truth in a folder: plain images, a video, or the OTB and VOT layouts."""

import logging
import re
from collections.abc import Collection
from pathlib import Path

from edge_tracker.errors import SourceError
from edge_tracker.sources.image_files import is_animation
from edge_tracker.sources.image_order import in_order_of_value
from edge_tracker.sources.images import IMAGE_SUFFIXES, ImageSource
from edge_tracker.sources.levels import Levels
from edge_tracker.sources.source import Source
from edge_tracker.storage.ground_truth import read_ground_truth

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = {
    *(".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"),
    *(".264", ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg"),
}
_IMAGE_SUBFOLDERS = ("img", "color")
# Images and rows. This one sequence is annotated from its frame 300, and nothing in its folder says so.
_OTB_DAVID = (770, 471)
_TRUTH_NAME = re.compile(r"ground_?truth(_rect)?(\.\d+)?\.(txt|csv)", re.IGNORECASE)


def open_file(path: Path, frame_rate: float | None = None, levels: Levels | None = None) -> Source:
    if path.suffix.lower() in IMAGE_SUFFIXES and not is_animation(path):
        return ImageSource([path], frame_rate, levels)
    from edge_tracker.sources.video import VideoSource

    return VideoSource(path, frame_rate, levels)


def open_folder(folder: Path, frame_rate: float | None = None, levels: Levels | None = None) -> Source:
    files = _frame_files(folder)
    if not files:
        held = "holds clips, not frames: name one of them" if _clips_within(folder) else "holds no images and no video"
        raise SourceError(f"{folder} {held}")
    is_video = files[0].suffix.lower() in VIDEO_SUFFIXES
    if is_video and len(files) > 1:
        raise SourceError(f"{folder} holds {len(files)} videos: name one of them, such as {files[0]}")
    truth_file = _truth_file(folder)
    truth = read_ground_truth(truth_file) if truth_file else None
    if truth and (len(files), len(truth)) == _OTB_DAVID and folder.resolve().name.lower() == "david":
        files = files[-len(truth) :]
    source = (
        open_file(files[0], frame_rate, levels)
        if is_video
        else ImageSource(in_order_of_value(files), frame_rate, levels)
    )
    source.name, source.truth = str(folder), truth
    if truth and source.frame_count and len(truth) != source.frame_count:
        log.warning(
            "%s has %d rows for %d frames; the first row is taken to be the first frame",
            *(truth_file, len(truth), source.frame_count),
        )
        truth.extend([None] * (source.frame_count - len(truth)))
    return source


def list_clips(folder: Path) -> list[Path]:
    """The clips in a folder of clips or videos, in natural order. A folder that is one clip gives itself."""
    files = _frame_files(folder)
    if files and _truth_file(folder, quiet=True):
        return [folder]
    clips, videos = _clips_within(folder), _files(folder, VIDEO_SUFFIXES)
    has_images = bool(files) and files[0] not in videos
    if has_images and not any(_truth_file(clip, quiet=True) for clip in clips):
        return [folder]
    return sorted(clips + videos, key=natural_key)


def natural_key(path: Path) -> tuple[list[str | int], str]:
    """Sorts frame2 before frame10, whatever the letter case."""
    parts = re.split(r"(\d+)", path.stem.casefold() if path.suffix.lower() in IMAGE_SUFFIXES else path.name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def _clips_within(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir() and _frame_files(entry)]


def _frame_files(folder: Path) -> list[Path]:
    """A clip's own video wins over stills beside it; a series of images wins over a video made from it."""
    videos = _files(folder, VIDEO_SUFFIXES)
    if named := [video for video in videos if video.stem.lower() == "video"]:
        return named[:1]
    subfolders = [entry for entry in _entries(folder) if entry.name.lower() in _IMAGE_SUBFOLDERS and entry.is_dir()]
    images = max((_files(place, IMAGE_SUFFIXES) for place in [*subfolders, folder]), key=len)
    return images if len(images) > len(videos) else videos


def _truth_file(folder: Path, quiet: bool = False) -> Path | None:
    """OTB gives a sequence with two targets two files, and one of them can be empty."""
    files = [entry for entry in _entries(folder) if _TRUTH_NAME.fullmatch(entry.name) and entry.is_file()]
    files = [file for file in files if file.stat().st_size] or files
    if len(files) > 1 and not quiet:
        log.warning("%s has %d ground-truth files; using %s", folder, len(files), files[0].name)
    return files[0] if files else None


def _files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.suffix.lower() in suffixes and not entry.is_dir()]


def _entries(folder: Path) -> list[Path]:
    """Without hidden files, such as the ._0001.jpg that macOS leaves beside each image."""
    try:
        return sorted((entry for entry in folder.iterdir() if not entry.name.startswith(".")), key=natural_key)
    except OSError as error:
        raise SourceError(f"cannot read {folder}: {error.strerror}") from None
