"""What `edge-tracker run` adds to the decoding of a 720p H.264 file, and how it refuses a frame that is too large.

python -m tools.benchmark_decoding [--frames 600]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import click
import cv2
import numpy as np
from av.video.reformatter import Colorspace

from edge_tracker.cli import main as command
from edge_tracker.frame import LARGEST_SIDE
from edge_tracker.simulator import load_scene
from edge_tracker.sources.video import DECODER_THREADS

MOST_RATIO = 1.2
MEMORY_CAP = 1_000_000_000
ROUNDS = 5
CLIP_FRAMES = 60
BIT_RATE = 5_000_000
HUGE_SIDE = 16_000


def write_720p(path: Path, frame_count: int, matrix: Colorspace) -> str:
    """A scene that is played forwards and backwards. Gives its first box."""
    scene = load_scene("translation").replace(width=1280, height=720)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"}, width=1280, height=720, bit_rate=BIT_RATE)
        images = (av.VideoFrame.from_ndarray(scene.frame(index).to_bgr(), "bgr24") for index in range(CLIP_FRAMES))
        pictures = [image.reformat(format="yuv420p", dst_colorspace=matrix) for image in images]
        stream.codec_context.colorspace = pictures[0].colorspace
        for index in range(frame_count):
            picture = pictures[min(index % (2 * CLIP_FRAMES - 2), -index % (2 * CLIP_FRAMES - 2))]
            picture.pts = index
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return ",".join(map(str, scene.box(0)))


def bare_decoding_s(video: Path) -> float:
    started = time.process_time()
    with av.open(str(video)) as container:
        decoder = container.streams.video[0].codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", DECODER_THREADS
        for _ in container.decode():
            pass
    return time.process_time() - started


def run_s(video: Path, box: str) -> float:
    """In this process, so that the least of several rounds has no start-up in it."""
    started = time.process_time()
    command(["run", str(video), "--box", box, "--log", str(video.with_suffix(".csv"))], standalone_mode=False)
    return time.process_time() - started


def refusal(path: Path) -> str:
    return subprocess.run(
        [sys.executable, "-m", "edge_tracker", "run", path, "--box", "0,0,40,40"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    ).stderr.strip()


def write_huge(folder: Path) -> list[Path]:
    image, video = folder / "huge.png", folder / "huge.mkv"
    black = np.zeros((HUGE_SIDE, HUGE_SIDE), np.uint8)
    cv2.imwrite(str(image), black)
    with av.open(str(video), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "ultrafast"}, width=HUGE_SIDE, height=HUGE_SIDE // 4)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(black[: HUGE_SIDE // 4], "gray")) + stream.encode(None))
    return [image, video]


@click.command(help=__doc__)
@click.option("--frames", default=600, type=click.IntRange(1), help="The length of the video.")
def main(frames: int) -> None:
    faults = []
    with tempfile.TemporaryDirectory() as name:
        for label, matrix in (("BT.601", Colorspace.ITU601), ("BT.709", Colorspace.ITU709)):
            video = Path(name) / f"{label}.mp4"
            box = write_720p(video, frames, matrix)
            rounds = [(bare_decoding_s(video), run_s(video, box)) for _ in range(ROUNDS)]
            bare_ms, run_ms = (1000 * min(times) / frames for times in zip(*rounds, strict=True))
            click.echo(f"{label}: {run_ms:.2f} ms of CPU a frame, {run_ms / bare_ms:.2f} times bare decoding")
            if run_ms > MOST_RATIO * bare_ms:
                faults.append(f"{label} costs more than {MOST_RATIO} times its decoding")
        for path in write_huge(Path(name)):
            click.echo(message := refusal(path))
            if f"{LARGEST_SIDE} pixels a side" not in message:
                faults.append(f"{path.name} is not refused by the size limit")
    if faults:
        raise click.ClickException("; ".join(faults))


if __name__ == "__main__":
    main()
