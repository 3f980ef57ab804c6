"""Opens the source that a name stands for."""

from pathlib import Path

from edge_tracker.config.secrets import hide_passwords
from edge_tracker.config.source import DEFAULT_FRAME_RATE, SourceSettings
from edge_tracker.errors import SettingError, SourceError
from edge_tracker.sources.camera import Camera, is_url
from edge_tracker.sources.excerpt import Excerpt
from edge_tracker.sources.folders import open_file, open_folder
from edge_tracker.sources.live import LiveSource
from edge_tracker.sources.mounting import MountedSource
from edge_tracker.sources.paced import PacedSource
from edge_tracker.sources.picamera import PICAMERA, PiCamera
from edge_tracker.sources.recording import RecordingSource, is_recording
from edge_tracker.sources.source import Source
from edge_tracker.sources.usb import UsbCamera, is_video_device

KINDS = "picamera, a video device, a stream's URL, a video file, a folder of images, or sim:SCENE"


def open_source(settings: SourceSettings) -> Source:
    """A file's faults are raised here. A camera or stream opens in the background, and keeps trying."""
    if not settings.name:
        raise SettingError(f"name a source: {KINDS}")
    return prepared(_open_by_name(settings.name, settings), settings)


def prepared(source: Source, settings: SourceSettings) -> Source:
    """Give the source cut, flipped and paced as the settings ask."""
    is_recorded = isinstance(source, RecordingSource)
    start, end = settings.span
    if start or end:
        if source.endless:
            source.close()
            raise SettingError("--start and --end are for files, folders and scenes, not for a camera or stream")
        source = Excerpt(source, start, end)
    # The Pi camera corrects itself, and a recording holds frames that were corrected when it was made.
    is_corrected = settings.name == PICAMERA or is_recorded
    if not is_corrected and (settings.flip != "none" or settings.field_of_view_deg is not None):
        source = MountedSource(source, settings)
    return PacedSource(source) if settings.realtime and not source.live else source


def camera_named(name: str, settings: SourceSettings) -> Camera | None:
    if name == PICAMERA:
        return PiCamera(settings)
    if is_url(name):
        from edge_tracker.sources.stream import StreamCamera

        return StreamCamera(name, settings.frame_rate)
    return UsbCamera(name, settings) if is_video_device(name) else None


def _open_by_name(name: str, settings: SourceSettings) -> Source:
    if name.startswith("sim:"):
        from edge_tracker.sources.scene import SceneSource

        return SceneSource(name.removeprefix("sim:"))
    if camera := camera_named(name, settings):
        return LiveSource(camera, settings.frame_rate or DEFAULT_FRAME_RATE)
    return _open_path(Path(name), settings)


def _open_path(path: Path, settings: SourceSettings) -> Source:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise SourceError(f"no such file or folder: {hide_passwords(str(path))} (a source is {KINDS})") from None
    except OSError as error:
        raise SourceError(f"cannot read {hide_passwords(str(path))}: {error.strerror}") from None
    if is_recording(path):
        return RecordingSource(path)
    return (open_folder if path.is_dir() else open_file)(path, settings.frame_rate, settings.levels)
