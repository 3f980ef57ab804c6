"""What the service costs around the tracker, with the log, serial and MQTT on. Needs Linux and mosquitto.

    python -m tools.benchmark_service

The service runs in a process of its own, so the broker's and the readers' work is not charged to it.
"""

import json
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
from tqdm import tqdm

from edge_tracker.config import load_settings
from edge_tracker.frame import Frame
from edge_tracker.simulator import load_scene
from edge_tracker.sources.paced import PacedSource
from edge_tracker.sources.source import EndOfSource, Source

FRAME_RATE = 120
WARM_UP_FRAMES = 240
UNBROKEN_FRAMES = 10_000
FASTEST_BAUD = 4_000_000
MOST_CPU_MS = 0.15
MOST_LATENCY_MS = 3.0
MOST_GROWTH_MIB = 5.0
FAULTS_FROM, FAULTS_TO = 0.2, 0.6


class SceneInMemory(Source):
    """A 640 × 480 scene, rendered beforehand and played round and round. If live, it has a frame whenever asked."""

    name = "benchmark"
    frame_rate = FRAME_RATE

    def __init__(self, frames: int, live: bool, before_frame: Callable[[int], None]) -> None:
        scene = load_scene("translation")
        self.first_box = scene.box(0)
        self.live = live
        self._planes = [frame.planes for frame in scene.frames()]
        self._indices = iter(range(frames))
        self._before_frame = before_frame

    def read(self, timeout_s: float) -> Frame:
        if (index := next(self._indices, None)) is None:
            raise EndOfSource
        self._before_frame(index)
        time_ns = index * 10**9 // FRAME_RATE
        if self.live:
            self.clock_offset_ns = time.monotonic_ns() - time_ns
        return Frame(self._planes[index % len(self._planes)], index, time_ns)

    def close(self) -> None:
        """It holds nothing open."""


@dataclass
class Outcome:
    frames_dropped: int
    dropped_by_link: dict[str, int]
    outside_ms: float
    tracker_ms: float
    clock_offset_ns: int


def serve(overrides: dict[str, Any], frames: int, paced: bool, position: Any, results: Connection) -> None:
    """The service's process. The cost of timing the tracker counts against the service."""
    from edge_tracker.runtime.lifecycle import run_to_the_end
    from edge_tracker.runtime.service import prepare_loop
    from edge_tracker.runtime.wiring import make_links
    from edge_tracker.tracker import Tracker

    tracker_ns, marks, update = 0, [], Tracker.update

    def timed_update(tracker: Tracker, frame: Frame) -> Any:
        nonlocal tracker_ns
        began = time.thread_time_ns()
        track = update(tracker, frame)
        tracker_ns += time.thread_time_ns() - began
        return track

    def before_frame(index: int) -> None:
        position.value = index
        if index in (WARM_UP_FRAMES, frames - 1):
            marks.append((time.process_time_ns() - tracker_ns, tracker_ns, loop.meter.frames))

    scene = SceneInMemory(frames, not paced, before_frame)
    source = PacedSource(scene) if paced else scene
    settings = load_settings(None, {**overrides, "targets.boxes": [tuple(scene.first_box)]})
    loop = prepare_loop(source, settings, make_links(settings))
    with patch.object(Tracker, "update", timed_update):
        totals = run_to_the_end(loop, show_progress=False).statistics
    outside_ns, inside_ns, count = (last - first for first, last in zip(*marks, strict=True))
    by_link = {name: health.dropped for name, health in totals.links.items()}
    costs_ms = outside_ns / count / 1e6, inside_ns / count / 1e6
    results.send(Outcome(totals.frames_dropped, by_link, *costs_ms, source.clock_offset_ns))


def run_service(overrides: dict[str, Any], frames: int, paced: bool, watch: Callable[[int, float], None]) -> Outcome:
    """`watch` gets the frame number and the service's resident MiB, several times a second."""
    context = multiprocessing.get_context("spawn")
    position, (receiver, sender) = context.RawValue("q", 0), context.Pipe(duplex=False)
    process = context.Process(target=serve, args=(overrides, frames, paced, position, sender), daemon=True)
    process.start()
    sender.close()
    with tqdm(total=frames, unit="frame", disable=None, leave=False) as bar:
        while not receiver.poll(0.2):
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            watch(position.value, pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
            bar.update(position.value - bar.n)
    try:
        outcome: Outcome = receiver.recv()
    except EOFError:
        raise click.ClickException("the service failed") from None
    process.join()
    return outcome


def report(what: str, figure: str, passed: bool | None = None) -> bool:
    click.echo(f"  {what:<52}{figure:>22}  {'' if passed is None else 'ok' if passed else 'MISSED'}".rstrip())
    return passed is not False


def measure_pace(overrides: dict[str, Any], broker: Any, peer: Any, frames: int) -> list[bool]:
    from tools.rigs.broker import Subscriber

    with Subscriber(broker, "unit/track") as heard:
        outcome = run_service(overrides, frames, True, lambda *_: None)
    captured_ns = [json.loads(message.payload)["time"] * 1e9 + outcome.clock_offset_ns for message in heard.messages]
    delays_ms = [(message.arrived_ns - at) / 1e6 for message, at in zip(heard.messages, captured_ns, strict=True)]
    median_ms, slow_ms = statistics.median(delays_ms), statistics.quantiles(delays_ms, n=100)[-1]
    logged = len(Path(overrides["log.path"]).read_text().splitlines()) - 1
    counts = logged, len(peer.tracks()), len(heard.messages)
    click.echo(f"{frames} frames of 640 × 480 at {FRAME_RATE} fps")
    return [
        report("frames dropped", str(outcome.frames_dropped), not outcome.frames_dropped),
        report("records in the log, on serial, at the subscriber", str(counts), set(counts) == {frames}),
        report("CPU a frame in the tracker", f"{outcome.tracker_ms:.3f} ms"),
        report("CPU a frame outside it", f"{outcome.outside_ms:.3f} ms"),
        report(
            f"frame to subscriber, median (under {MOST_LATENCY_MS} ms)",
            f"{median_ms:.2f} ms",
            median_ms < MOST_LATENCY_MS,
        ),
        report("frame to subscriber, 99th percentile", f"{slow_ms:.2f} ms"),
    ]


def measure_unbroken(overrides: dict[str, Any], broker: Any, peer: Any, frames: int) -> list[bool]:
    """Measure the CPU time with no sleep between frames, because on a shared host all code runs slower after one."""
    outcome = run_service({**overrides, "serial.baud": FASTEST_BAUD}, frames, False, lambda *_: None)
    outside_ms = outcome.outside_ms
    click.echo(f"{frames} frames with no pause between them")
    return [
        report("CPU a frame in the tracker", f"{outcome.tracker_ms:.3f} ms"),
        report(f"CPU a frame outside it (at most {MOST_CPU_MS} ms)", f"{outside_ms:.3f} ms", outside_ms <= MOST_CPU_MS),
        report("records dropped by the outputs", str(sum(outcome.dropped_by_link.values()))),
    ]


def measure_memory(overrides: dict[str, Any], broker: Any, peer: Any, frames: int) -> list[bool]:
    from tools.rigs.broker import Subscriber

    sizes_mib = []

    def watch(index: int, size_mib: float) -> None:
        if WARM_UP_FRAMES <= index < frames - 1:
            sizes_mib.append(size_mib)
        peer.reading = not FAULTS_FROM < index / frames < FAULTS_TO
        (broker.thaw if peer.reading else broker.freeze)()

    with Subscriber(broker, "unit/stats") as heard:
        outcome = run_service(overrides, frames, False, watch)
    last_frames = peer.tracks()[-1].frame, heard.json("unit/stats")[-1]["frames"] - 1
    growth_mib = max(sizes_mib) - sizes_mib[0]
    click.echo(
        f"{frames} frames at full speed; broker frozen and port unread from {FAULTS_FROM:.0%} to {FAULTS_TO:.0%}"
    )
    return [
        report("resident memory at the start", f"{sizes_mib[0]:.1f} MiB"),
        report(
            f"growth to its peak (under {MOST_GROWTH_MIB} MiB)", f"{growth_mib:.2f} MiB", growth_mib < MOST_GROWTH_MIB
        ),
        report("last frame on serial, and at the subscriber", str(last_frames), set(last_frames) == {frames - 1}),
        *(report(f"records dropped by {name}", str(count)) for name, count in outcome.dropped_by_link.items()),
    ]


@click.command()
@click.option("--seconds", type=click.IntRange(3), default=30, show_default=True, help="Of the run at 120 fps.")
@click.option("--memory-frames", default=500_000, show_default=True, help="Of the memory run; 0 leaves it out.")
@click.option("--method", help="The tracking method, if not the default.")
def main(seconds: int, memory_frames: int, method: str | None) -> None:
    """Exits 1 if a limit is missed."""
    # Not at the top, which the service's process imports too.
    from tools.rigs.broker import Broker
    from tools.rigs.serial_port import SerialPeer

    passed = []
    runs = (measure_pace, seconds * FRAME_RATE), (measure_unbroken, UNBROKEN_FRAMES), (measure_memory, memory_frames)
    for measure, frames in runs:
        if frames:
            with tempfile.TemporaryDirectory() as name, Broker(Path(name)) as broker, SerialPeer(Path(name)) as peer:
                os.environ["EDGE_TRACKER_STATE"] = name
                outputs = {"log.path": f"{name}/track.csv", "serial.port": peer.path, "mqtt.url": broker.url()}
                passed += measure({**outputs, "tracker.method": method}, broker, peer, frames)
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
