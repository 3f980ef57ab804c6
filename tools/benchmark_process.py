"""How soon `edge-tracker run` gives its first record, and how much memory it takes on a short and a long video.

python -m tools.benchmark_process [--frames 300]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click

from edge_tracker.simulator import load_scene
from edge_tracker.video_writer import VideoWriter

FIRST_RECORD_S = 2.0
PEAK_MIB = 250
STARTS = 5


class Measured(NamedTuple):
    first_record_s: float
    peak_mib: float
    records: int


def write_video(path: Path, frame_count: int) -> str:
    """A scene that ends where it began, over and over. Gives its first box."""
    scene = load_scene("translation")
    with closing(VideoWriter(path, scene.width, scene.height, scene.frame_rate)) as writer:
        for index in range(frame_count):
            writer.write(scene.frame(index % scene.frame_count).to_bgr())
    return ",".join(map(str, scene.box(0)))


def measure(*arguments: object) -> Measured:
    command = [sys.executable, "-m", "edge_tracker", "run", *map(str, arguments), "--log", "-"]
    with tempfile.TemporaryFile("w+") as messages:
        started = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as process:
            assert process.stdout
            process.stdout.readline()
            first_record_s = time.monotonic() - started
            records = 1 + sum(1 for _ in process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            messages.seek(0)
            raise click.ClickException(f"the run failed: {messages.read()}")
    return Measured(first_record_s, usage.ru_maxrss / 1024, records)


@click.command(help=__doc__)
@click.option("--frames", default=300, type=click.IntRange(1), help="The length of the short video.")
def main(frames: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = folder / "short.mp4", folder / "long.mp4"
        box = "--box", write_video(short, frames)
        write_video(long, 10 * frames)
        measure(short, *box)  # This run fills the compile cache.
        starts = [measure(short, *box) for _ in range(STARTS)]
        runs = {
            "short video": starts[0],
            "ten times as long": measure(long, *box),
            "the same, with --video": measure(long, *box, "--video", folder / "out.mp4"),
            "the same, with --record": measure(long, *box, "--record", folder / "kept"),
        }
    first_record_s = statistics.median(run.first_record_s for run in starts)
    click.echo(f"first record after {first_record_s:.2f} s, the median of {STARTS} starts (limit {FIRST_RECORD_S:g} s)")
    for label, run in runs.items():
        growth = run.peak_mib / starts[0].peak_mib
        click.echo(f"{label:24}{run.records:7} records, peak {run.peak_mib:4.0f} MiB, {growth:.2f} of the first")
    if first_record_s > FIRST_RECORD_S or max(run.peak_mib for run in runs.values()) > PEAK_MIB:
        raise click.ClickException(f"past the limit of {FIRST_RECORD_S:g} s or {PEAK_MIB} MiB")


if __name__ == "__main__":
    main()
