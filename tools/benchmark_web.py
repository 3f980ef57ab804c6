"""What the web page costs the tracker: `python -m tools.benchmark_web`. Exits 1 if an aim is missed."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import click
import cv2
from tqdm import tqdm

from edge_tracker.acquisition.first_boxes import FirstBoxes
from edge_tracker.config import Settings
from edge_tracker.config.tracker import tracker_settings
from edge_tracker.config.web import WebSettings
from edge_tracker.frame import Frame
from edge_tracker.links.link import Link
from edge_tracker.links.web import WebLink, ready_link
from edge_tracker.runtime.live_loop import LiveLoop
from edge_tracker.sources.scene import SceneSource
from edge_tracker.sources.source import EndOfSource, Source
from edge_tracker.storage.places import PlacesFile
from edge_tracker.tracker import warm_up
from tools.rigs.system import COMMAND, free_port, wait_until
from tools.rigs.web_client import WebClient

FRAME_RATE = 60
SCENE = f"""
frame_rate = {FRAME_RATE}
frame_count = 240
[[things]]
waves = [{{ period = 240, x = 180 }}, {{ period = 120, y = 70 }}]
"""
ROUNDS = 41
SETTLING_S = 5
LARGEST_RISE = 0.05
LARGEST_GROWTH_MIB = 2.0


class Rendered(Source):
    """Frames from memory, so that their making does not water down the frame time."""

    name, frame_rate = "rendered", FRAME_RATE

    def __init__(self, frames: list[Frame]) -> None:
        self._frames = iter(frames)

    def read(self, timeout_s: float) -> Frame:
        if (frame := next(self._frames, None)) is None:
            raise EndOfSource
        return frame

    def close(self) -> None:
        """Nothing is open."""


def without_viewers(scene_path: Path) -> dict[str, bool]:
    scene = SceneSource(str(scene_path)).scene
    frames = list(scene.frames())
    warm_up(tracker_settings())

    def frame_time_ms(links: list[Link]) -> float:
        source = Rendered(frames)
        loop = LiveLoop(source, Settings(), links, [FirstBoxes(source, [scene.box(0)])])
        loop.start()
        if links:
            wait_until(WebClient(ready_link(settings)).is_up)
        started = time.process_time()
        loop.run()
        spent = time.process_time() - started
        loop.close(5)
        return 1000 * spent / len(frames)

    settings = WebSettings(free_port())
    with mock.patch.object(cv2, "imencode", wraps=cv2.imencode) as encode:
        pairs = [
            (frame_time_ms([]), frame_time_ms([WebLink(settings, PlacesFile(Settings()))]))
            for _ in tqdm(range(ROUNDS), disable=None)
        ]
    off, on = map(statistics.median, zip(*pairs, strict=True))
    rise = statistics.median(with_page / without - 1 for without, with_page in pairs)
    timing = f"{off:.3f} ms of CPU a frame without the page, {on:.3f} ms with it: {rise:+.1%} at the median of pairs"
    return {
        f"no viewer: {encode.call_count} pictures encoded": encode.call_count == 0,
        f"no viewer: {timing} (aim: under {LARGEST_RISE:.0%})": rise < LARGEST_RISE,
    }


def with_three_viewers(scene_path: Path, seconds: int) -> dict[str, bool]:
    """Through the real command. One viewer looks at the picture, one at the weights, and one reads nothing."""
    port = free_port()
    link = ready_link(WebSettings(port))
    observer, done = WebClient(link), threading.Event()

    def watch(name: str, **query: int) -> float:
        client, started = WebClient(link, name), time.monotonic()
        pictures = 0
        while not done.is_set():
            pictures += client.view(**query)["picture"] is not None
        return pictures / (time.monotonic() - started)

    def figures() -> dict[str, int]:
        return observer.command(command="status")["details"]["statistics"]

    with subprocess.Popen([*COMMAND, "run", f"sim:{scene_path},loop", "--realtime", "--web", str(port)]) as process:
        try:
            wait_until(lambda: observer.is_up() and figures()["frames"] > FRAME_RATE)
            before = figures()
            with WebClient(link, "stalled").stall(), ThreadPoolExecutor() as pool:
                rates = [pool.submit(watch, "picture"), pool.submit(watch, "weights", weights=1)]
                try:
                    memory = []
                    for _ in tqdm(range(SETTLING_S + seconds), disable=None):
                        time.sleep(1)
                        memory.append(resident_mib(process.pid))
                    after = figures()
                finally:
                    done.set()
        finally:
            process.terminate()
    frames, dropped = (after[key] - before[key] for key in ("frames", "frames_dropped"))
    growth, slowest = max(memory[SETTLING_S:]) - memory[SETTLING_S], min(rate.result() for rate in rates)
    footprint = f"{max(memory):.0f} MiB at most, {growth:.1f} MiB of growth in {seconds} s"
    return {
        f"three viewers: {dropped} of {frames + dropped} frames dropped at {FRAME_RATE} fps": dropped == 0,
        f"three viewers: the slower live one got {slowest:.1f} pictures a second": (
            slowest > 0.8 * WebSettings().picture_rate
        ),
        f"three viewers: {footprint} (aim: under {LARGEST_GROWTH_MIB:g})": growth < LARGEST_GROWTH_MIB,
    }


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


@click.command(help=__doc__)
@click.option("--seconds", type=click.IntRange(min=2), default=60, show_default=True, help="How long viewers watch.")
def main(seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EDGE_TRACKER_STATE"] = folder
        scene_path = Path(folder, "scene.toml")
        scene_path.write_text(SCENE)
        results = without_viewers(scene_path) | with_three_viewers(scene_path, seconds)
    for line, met in results.items():
        click.echo(f"{'ok    ' if met else 'MISSED'} {line}")
    raise SystemExit(not all(results.values()))


if __name__ == "__main__":
    main()
