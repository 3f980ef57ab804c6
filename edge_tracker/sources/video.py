"""A video file."""

import contextlib
import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import av

from edge_tracker.errors import FrameError, SourceError
from edge_tracker.frame import Frame
from edge_tracker.sources.ffmpeg import PIXEL_LIMIT, is_bare, open_container, stated_length_s, stated_rate, video_of
from edge_tracker.sources.levels import LEVEL_SAMPLES, Levels, measure_levels
from edge_tracker.sources.limits import check_size
from edge_tracker.sources.planes import PlaneReader, is_deep_grey
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.sources.video_stamps import StampClock, shown_rate
from edge_tracker.sources.video_times import times_beside

log = logging.getLogger(__name__)

# FFmpeg would start one for each core, and each holds frames of its own.
DECODER_THREADS = 2
_LENGTH_SLACK_S = 0.5


class VideoSource(Source):
    """Frames carry the file's own times, unless `frame_rate` replaces them."""

    def __init__(self, path: Path, frame_rate: float | None = None, levels: Levels | None = None) -> None:
        self.name, self._path = str(path), path
        refusal = SourceError(f"cannot decode {path}: it is not a video, or it is damaged or cut short")
        # An absolute path, so that FFmpeg takes no colon in the name for a protocol.
        location = str(path.absolute())
        try:
            self._shown_rate = _look_ahead(path, location) if path.is_file() else None
            self._container = open_container(location, PIXEL_LIMIT)
        except PermissionError as error:
            raise SourceError(f"cannot read {path}: {error.strerror}") from None
        except (av.FFmpegError, OSError):
            raise refusal from None
        self._pictures = self._decode()
        self._index = self._time_ns = self._undecoded = 0
        try:
            if (stream := video_of(self._container)) is None:
                raise refusal
            self._stream = stream
            self._is_avi, self._is_mp4 = (kind in self._container.format.name for kind in ("avi", "mp4"))
            self._first = next(self._pictures, None)
            if self._first is None:
                raise refusal
            self._choose_times(frame_rate)
            if levels is None and is_deep_grey(self._first):
                others = _spread_pictures(location) if path.is_file() else ()
                samples = filter(is_deep_grey, itertools.chain([self._first], others))
                levels = measure_levels(self.name, (picture.to_ndarray() for picture in samples))
            self._reader = PlaneReader(levels)
        except SourceError:
            self.close()
            raise

    def read(self, timeout_s: float) -> Frame:
        picture, self._first = self._first or next(self._pictures, None), None
        if picture is None:
            self.close()
            raise EndOfSource
        try:
            frame = Frame(self._reader.planes(picture), self._index, self._time_of(picture))
        except (FrameError, av.FFmpegError) as error:
            raise SourceError(f"{self.name}: {error}") from None
        self._index += 1
        return frame

    def close(self) -> None:
        self._pictures = iter(())
        self._container.close()

    def _choose_times(self, frame_rate: float | None) -> None:
        bare, rate = is_bare(self._container), stated_rate(self._container, self._stream)
        if not bare:
            rate = self._shown_rate or rate
        self._listed_ns: Sequence[int] = times_beside(self._path) if bare and frame_rate is None else ()
        if len(self._listed_ns) > 1:
            rate = 1e9 * (len(self._listed_ns) - 1) / max(self._listed_ns[-1], 1)
        if not (chosen := frame_rate or rate):
            raise SourceError(f"{self.name} holds no frame rate: set source.frame_rate, or put its .pts file beside it")
        self.frame_rate, base = chosen, self._stream.time_base
        self._clock = StampClock(base, chosen) if base and not bare and frame_rate is None else None
        self.frame_count = None if bare else self._promised_frames(rate)

    def _promised_frames(self, rate: float | None) -> int | None:
        """A header also counts the frames that an edit hides or a recorder skipped. An index does not."""
        stream, index = self._stream, self._stream.index_entries
        if len(index) and (self._is_mp4 or (self._is_avi and index[len(index) - 1].timestamp >= 0.9 * stream.frames)):
            return sum(not entry.is_discard for entry in index)
        return stream.frames or round((self._container.duration or 0) / av.time_base * (rate or 0)) or None

    def _time_of(self, picture: av.VideoFrame) -> int:
        if self._clock:
            # An AVI holds only the times of decoding.
            return self._clock.time_ns(picture.dts if self._is_avi else picture.pts)
        if self._index < len(self._listed_ns):
            self._time_ns = self._listed_ns[self._index]
        elif self._listed_ns:
            if self._index == len(self._listed_ns):
                log.warning("the .pts file of %s ends after %d frames; its mean rate goes on", self.name, self._index)
            self._time_ns += round(1e9 / self.frame_rate)
        else:
            return round(self._index * 1e9 / self.frame_rate)
        return self._time_ns

    def _decode(self) -> Iterator[av.VideoFrame]:
        stream, decoder = self._stream, self._stream.codec_context
        decoder.options, decoder.thread_type, decoder.thread_count = dict(PIXEL_LIMIT), "AUTO", DECODER_THREADS
        last_packets: dict[int, av.Packet] = {}
        try:
            # The sound is followed too, since it can be what makes the file as long as its header says.
            for packet in self._container.demux():
                if packet.size:
                    last_packets[packet.stream_index] = packet
                    if packet.stream_index == stream.index:
                        yield from self._pictures_in(packet)
            is_cut = self._is_cut(last_packets)
        except av.FFmpegError:
            is_cut = True
        yield from self._pictures_in(None)
        if is_cut:
            promised = f" of its {self.frame_count}" if (self.frame_count or 0) > self._index else ""
            self.ended_early = (
                f"{self.name} ended early, after {self._index}{promised} frames: it is cut short or damaged"
            )
        elif self._undecoded:
            self.ended_early = f"{self.name} is damaged: {self._undecoded} of its frames could not be decoded"

    def _pictures_in(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            return self._stream.codec_context.decode(packet)
        except MemoryError:
            raise SourceError(f"{self.name}: there is not enough memory to decode it") from None
        except av.FFmpegError:
            # A recording may well begin between two key frames.
            self._undecoded += self._index > 0
            return []

    def _is_cut(self, last_packets: dict[int, av.Packet]) -> bool:
        stream, last = self._stream, last_packets.get(self._stream.index)
        if last is None or last.is_corrupt:
            return True
        if self._is_mp4:
            final = stream.index_entries[len(stream.index_entries) - 1]
            return self._path.is_file() and final.pos + final.size > self._path.stat().st_size
        if self._is_avi:
            is_indexed = self._index == len(stream.index_entries) == self.frame_count
            return not is_indexed and (last.dts or 0) + max(last.duration or 1, 1) < stream.frames
        ends_s = [float(((p.pts or 0) + (p.duration or 0)) * (p.time_base or 0)) for p in last_packets.values()]
        slack_s = _LENGTH_SLACK_S + 4 / (stated_rate(self._container, stream) or 1)
        length_s = stated_length_s(self._container)
        return length_s is not None and length_s - max(ends_s) > slack_s


def _spread_pictures(location: str) -> Iterator[av.VideoFrame]:
    """Key frames from all over a file. Reading its packets needs no index and no times, as seeking would."""
    with contextlib.suppress(av.FFmpegError), open_container(location, PIXEL_LIMIT) as container:
        if (stream := video_of(container)) is None:
            return
        size, taken = Path(location).stat().st_size, 0
        stream.codec_context.options = dict(PIXEL_LIMIT)
        for packet in container.demux(stream):
            if packet.is_keyframe and (packet.pos or 0) + packet.size >= taken * size / LEVEL_SAMPLES:
                taken = 1 + ((packet.pos or 0) + packet.size) * LEVEL_SAMPLES // size
                yield from stream.codec_context.decode(packet) + stream.codec_context.decode(None)
                stream.codec_context.flush_buffers()


def _look_ahead(path: Path, location: str) -> float | None:
    """Check the size of the frames, and give their rate. Nothing is decoded."""
    if not path.stat().st_size:
        raise SourceError(f"{path} is empty")
    with open_container(location, {"skip_frame": "all", "probesize": "100000"}) as container:
        if not (stream := video_of(container)):
            return None
        check_size(path, stream.codec_context.width, stream.codec_context.height)
        return shown_rate(container, stream)
