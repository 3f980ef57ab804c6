"""A video file."""

from pathlib import Path

from edge_tracker.config.source import DEFAULT_FRAME_RATE
from edge_tracker.errors import SourceError
from edge_tracker.frame import Frame, Pixels
from edge_tracker.sources.opencv import codec_of, open_with_ffmpeg, stated_frame_rate
from edge_tracker.sources.source import EndOfSource, Source

# These list their frames. For the others the count is a guess from the duration, which the sound may lengthen.
_COUNTED_SUFFIXES = {".avi", ".m4v", ".mov", ".mp4"}
_GUESSED_LENGTH_SLACK_S = 0.5
VIDEO_SUFFIXES = _COUNTED_SUFFIXES | {
    ".h264",
    ".mjpeg",
    ".mjpg",
    ".mkv",
    ".mpeg",
    ".mpg",
    ".mts",
    ".ts",
    ".webm",
    ".wmv",
}


class VideoSource(Source):
    """Frames carry the file's own times, unless `frame_rate` replaces them."""

    def __init__(self, path: Path, frame_rate: float | None = None) -> None:
        import cv2

        self.name = str(path)
        _check_readable(path)
        # An absolute path, so that FFmpeg takes no colon in the name for a protocol.
        self._capture = open_with_ffmpeg(str(path.absolute()))
        self._image: Pixels | None = None
        # FFmpeg would play a text file as a picture of its text.
        if codec_of(self._capture) == b"ansi" or not self._decode():
            self.close()
            raise SourceError(f"cannot decode {path}: it is not a video, or it is damaged or cut short")
        self._stated_rate = stated_frame_rate(self._capture) or DEFAULT_FRAME_RATE
        self.frame_rate = frame_rate or self._stated_rate
        self._keeps_own_times = frame_rate is None
        count = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self.frame_count = count if count > 0 else None
        self._count_is_exact = path.suffix.lower() in _COUNTED_SUFFIXES
        self._index = 0
        self._stamp_ns = self._read_stamp_ns()
        self._file_time_ns = 0

    def read(self, timeout_s: float) -> Frame:
        if self._index > 0:
            if not self._decode():
                self._note_early_end()
                raise EndOfSource
            self._advance_time()
        assert self._image is not None
        time_ns = self._file_time_ns if self._keeps_own_times else round(self._index * 1e9 / self.frame_rate)
        frame = Frame.from_image(self._image, self._index, time_ns)
        self._index += 1
        return frame

    def close(self) -> None:
        self._capture.release()

    def _decode(self) -> bool:
        decoded, self._image = self._capture.read(self._image)  # type: ignore[assignment]
        if not decoded:
            self.close()
        return decoded

    def _read_stamp_ns(self) -> int:
        import cv2

        return round(self._capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)

    def _advance_time(self) -> None:
        """Phones vary their frame rate, so the file's stamps count; a raw stream has none."""
        stamp_ns = self._read_stamp_ns()
        step_ns = stamp_ns - self._stamp_ns if stamp_ns > self._stamp_ns else round(1e9 / self._stated_rate)
        self._file_time_ns += step_ns
        self._stamp_ns = stamp_ns if stamp_ns > 0 else self._stamp_ns + step_ns

    def _note_early_end(self) -> None:
        if self.frame_count is None or self._index >= self.frame_count:
            return
        missing_s = (self.frame_count - 1) / self._stated_rate - self._file_time_ns / 1e9
        if self._count_is_exact or missing_s > _GUESSED_LENGTH_SLACK_S:
            self.ended_early = (
                f"{self.name} ended early, after {self._index} of its {self.frame_count} frames: "
                "it is cut short or damaged"
            )


def _check_readable(path: Path) -> None:
    if path.is_fifo():
        return
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise SourceError(f"{path} is empty")
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
