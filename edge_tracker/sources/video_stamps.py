"""Times and a frame rate for a video, from the stamps in its container."""

import contextlib
import itertools
from fractions import Fraction
from statistics import median

import av
from av.container import InputContainer

_RATE_STAMPS, _MOST_RATE_PACKETS = 24, 2000


def shown_rate(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The rate that the first frames show. For uneven stamps, FFmpeg's own guess can be the rate of their clock."""
    stamps: set[int] = set()
    count = 0
    with contextlib.suppress(av.FFmpegError):
        for packet in itertools.islice(container.demux(stream), _MOST_RATE_PACKETS):
            if packet.size and (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                stamps.add(stamp)
                count += 1
            if len(stamps) == _RATE_STAMPS:
                break
    if len(stamps) < 3 or not stream.time_base:
        return None
    step = median(later - earlier for earlier, later in itertools.pairwise(sorted(stamps)))
    measured = (count - 1) / (len(stamps) - 1) / float(step * stream.time_base)
    stated = stream.guessed_rate, stream.average_rate, stream.codec_context.framerate
    return next((float(rate) for rate in stated if rate and 2 / 3 < rate / measured < 3 / 2), measured)


class StampClock:
    """Its times begin at 0 and only rise, whatever the stamps do."""

    def __init__(self, time_base: Fraction, frame_rate: float) -> None:
        self._tick_ns, self._period_ns = time_base * 1_000_000_000, round(1e9 / frame_rate)
        # Matroska and FLV round to milliseconds, which would make the frames of a fast camera uneven or equal.
        self._is_coarse = time_base == Fraction(1, 1000) and frame_rate > 100
        self._stamp_ns: int | None = None
        self._stamped_ns = self._time_ns = -self._period_ns

    def time_ns(self, stamp: int | None) -> int:
        last_ns, step_ns = self._stamp_ns, self._period_ns
        if stamp is not None:
            self._stamp_ns = round(stamp * self._tick_ns)
            if last_ns is not None and (self._stamp_ns > last_ns or (self._is_coarse and self._stamp_ns == last_ns)):
                step_ns = self._stamp_ns - last_ns
        elif last_ns is not None:
            self._stamp_ns = last_ns + step_ns
        self._stamped_ns += step_ns
        even_ns = self._time_ns + self._period_ns
        if self._is_coarse and abs(self._stamped_ns - even_ns) < self._tick_ns:
            self._time_ns = even_ns
        elif self._stamped_ns > self._time_ns:
            self._time_ns = self._stamped_ns
        else:
            self._time_ns += self._period_ns // 2
        return self._time_ns
