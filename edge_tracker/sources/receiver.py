"""Takes a stream's packets off the network as they come, so that a slow decoder builds up no hidden backlog."""

import math
import threading
import time
from collections import deque
from typing import NamedTuple

import av
from av.container import InputContainer

from edge_tracker.sources.arrivals import ArrivalClock

LONGEST_WAIT_NS = 250_000_000
MOST_WAITING_BYTES = 32 << 20
# After a hold-up, a backlog is still coming in while the frames make up this much in each look.
LOOK_S, LEAST_GAIN_NS = 0.15, 50_000_000


class Received(NamedTuple):
    packet: av.Packet
    arrival_ns: int
    smoothed_ns: int
    due_ns: int
    """When it would have come, but for a backlog."""
    is_held_up: bool = False


class Receiver:
    """It owns the container from here on, and closes it."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, frame_rate: float) -> None:
        self._waiting: deque[Received] = deque()
        self._bytes = 0
        self._changed = threading.Condition()
        self._has_stopped = self._is_closing = False
        self._clock = ArrivalClock(frame_rate)
        self._thread = threading.Thread(target=self._receive, args=(container, stream), name="camera", daemon=True)
        self._thread.start()

    def take(self) -> Received | None:
        """The next packet to decode, or the newest key frame if that one is stale. None once the stream has stopped."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._has_stopped)
            if self._clock.is_held_up:
                self._settle()
            self._changed.wait_for(lambda: self._waiting or self._has_stopped)  # An overflow may have emptied it.
            if not self._waiting:
                return None
            if time.monotonic_ns() - self._waiting[0].due_ns > LONGEST_WAIT_NS:
                keys = (place for place, received in enumerate(self._waiting) if received.packet.is_keyframe)
                for _ in range(max(keys, default=0)):
                    self._pop()
            return self._pop()

    def close(self) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self._thread.join()

    def _settle(self) -> None:
        """Let a backlog come in, and time its frames backwards from the last."""
        clock, before_ns = self._clock, math.inf
        while not self._has_stopped and LEAST_GAIN_NS < clock.lateness_ns < before_ns - LEAST_GAIN_NS:
            before_ns = clock.lateness_ns
            self._changed.wait_for(lambda: self._has_stopped, LOOK_S)
        gap_ns = clock.settle()
        waiting, self._waiting = self._waiting, deque()
        for received in waiting:
            if received.is_held_up:
                due_ns = min(received.due_ns + gap_ns, received.arrival_ns)
                received = Received(received.packet, received.arrival_ns, received.smoothed_ns + gap_ns, due_ns)
            self._waiting.append(received)

    def _pop(self) -> Received:
        self._bytes -= self._waiting[0].packet.size
        return self._waiting.popleft()

    def _receive(self, container: InputContainer, stream: av.VideoStream) -> None:
        clock, needs_key_frame = self._clock, False
        try:
            for packet in container.demux(stream):
                arrival_ns = time.monotonic_ns()
                if self._is_closing or not packet.size:
                    break
                with self._changed:
                    smoothed_ns = clock.stamp_ns(arrival_ns)
                    due_ns = arrival_ns - clock.lateness_ns if clock.is_held_up else arrival_ns
                    received = Received(packet, arrival_ns, smoothed_ns, due_ns, clock.is_held_up)
                    if self._bytes > MOST_WAITING_BYTES:
                        self._waiting.clear()
                        self._bytes, needs_key_frame = 0, True
                    needs_key_frame = needs_key_frame and not packet.is_keyframe
                    if not needs_key_frame:
                        self._waiting.append(received)
                        self._bytes += packet.size
                        self._changed.notify_all()
        except (av.FFmpegError, OSError):
            pass  # The reader learns of it from `take`.
        finally:
            with self._changed:
                self._has_stopped = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._is_closing)
            container.close()
