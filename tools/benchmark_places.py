"""What zones and a world plane cost a frame, and `edge-tracker summarise` beside pandas reading the same log.

python -m tools.benchmark_places [--rows 1000000] [--most-rows 10000000]
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from edge_tracker.config.world import WorldSettings
from edge_tracker.links.log_format import CsvLines, JsonLines
from edge_tracker.stages.stage import TRACK_COLUMNS, Stages
from edge_tracker.stages.world import WorldCoordinates
from edge_tracker.stages.zones import Zones
from edge_tracker.track import Box, Record, State, Track

STAGES_MS = 0.02
TIMES_PANDAS = 2
PEAK_MB = 1000
REPEATS = 3
LAP = 20_000

WORLD = WorldSettings("cm", ((150, 80, 0, 0), (490, 70, 100, 0), (600, 420, 100, 80), (40, 430, 0, 80)))
GRID = {
    f"cell {x},{y}": ((x, y), (x + 80, y), (x + 80, y + 120), (x, y + 120))
    for x in range(0, 640, 80)
    for y in range(0, 480, 120)
}
RINGS = {
    f"ring {radius}": tuple((z.real, z.imag) for z in 320 + 240j + radius * np.exp(np.arange(32) * np.pi / 16 * 1j))
    for radius in range(20, 340, 10)
}
PLACES = "world_x", "world_y", "zones"


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float
    output: str


def lap() -> list[tuple[Track, Record]]:
    """A target that roams the frame at about 5 px a frame, in noise, and is lost for one frame in fifty."""
    turns = 2 * np.pi * np.arange(LAP) / LAP
    boxes = np.column_stack([300 + 280 * np.sin(71 * turns), 220 + 200 * np.sin(53 * turns), *[np.full(LAP, 40)] * 2])
    noisy = np.round(boxes + np.random.default_rng(0).normal(0, 0.1, boxes.shape), 3).tolist()
    steps = []
    for frame, box in enumerate(noisy):
        record = Record(frame, frame / 30, 1, State.TRACKING, *box)._replace(confidence=0.9312, vx=112.345, vy=-67.891)
        if frame % 1000 >= 980:
            record = Record(frame, frame / 30, 1, State.LOST, confidence=0.1)
        steps.append((Track(Box(*box), record.state, 0.9, (0, 0)), record))
    return steps


def through_stages(stages: Stages) -> tuple[list[Record], float]:
    """Gives the records, and the milliseconds that a frame took."""
    steps = [({1: track}, [record]) for track, record in lap()]
    started = time.process_time()
    for tracks, records in steps:
        stages.apply(None, tracks, records)
    return [records[0] for _, records in steps], 1000 * (time.process_time() - started) / LAP


def write_log(path: Path, records: list[Record], more_columns: tuple[str, ...], rows: int) -> Path:
    is_csv = path.suffix == ".csv"
    lines = (CsvLines if is_csv else JsonLines)([*TRACK_COLUMNS, *more_columns])
    start = b"%d,%.6f," if is_csv else b'{"frame":%d,"time":%.6f,'
    laps = cycle([start + lines.line(record).split(b",", 2)[2] for record in records])
    with path.open("wb") as file:
        file.write(lines.header)
        file.writelines(line % (frame, frame / 30) for frame, line in zip(range(rows), laps, strict=False))
    return path


def cost(*arguments: object) -> Cost:
    command = [sys.executable, *map(str, arguments)]
    # NumPy's idle threads spin at the start, which would count as work.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    # An installed package has its bytecode, as pandas does. A checkout gets that in its first run.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(output)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


def summarise(log: Path) -> Cost:
    return cost("-m", "edge_tracker", "summarise", log, "--report", log.with_name("report"))


def pandas_reading_s(log: Path) -> float:
    """The CPU time of the call alone, with no start-up."""
    call = "read_csv(sys.argv[1])" if log.suffix == ".csv" else "read_json(sys.argv[1], lines=True)"
    program = f"import sys, pandas; from time import process_time as t; s = t(); pandas.{call}; print(t() - s)"
    return float(cost("-c", program, log).output.split()[-1])


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, type=click.IntRange(1), help="Of the logs that are timed.")
@click.option("--most-rows", default=10_000_000, type=click.IntRange(1), help="Of the log whose memory is measured.")
def main(rows: int, most_rows: int) -> None:
    within_limits = True
    for label, zones in ("32 nested zones of 32 corners", RINGS), ("32 zones in a grid", GRID):
        runs = [through_stages(Stages([WorldCoordinates(WORLD), Zones(zones)], False)) for _ in range(REPEATS)]
        records, frame_ms = min(runs, key=lambda run: run[1])
        click.echo(f"{label} and a plane: {frame_ms:.4f} ms a frame (limit {STAGES_MS})")
        within_limits &= frame_ms < STAGES_MS
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in ("plain.csv", ()), ("places.csv", PLACES), ("places.jsonl", PLACES):
            log = write_log(Path(folder, name), records, columns, rows)
            pairs = [(summarise(log).cpu_s, pandas_reading_s(log)) for _ in range(REPEATS)]
            ours_s, theirs_s = (min(times) for times in zip(*pairs, strict=True))
            click.echo(
                f"{name}, {rows} rows: summarise {ours_s:.2f} s with its start-up, pandas {theirs_s:.2f} s without; "
                f"ratio {ours_s / theirs_s:.2f} (limit {TIMES_PANDAS})"
            )
            within_limits &= ours_s <= TIMES_PANDAS * theirs_s
            log.unlink()
        longest = summarise(write_log(Path(folder, "long.csv"), records, PLACES, most_rows))
    click.echo(f"{most_rows} rows: {longest.cpu_s:.1f} s, peak {longest.peak_mb:.0f} MB (limit {PEAK_MB})")
    if not within_limits or longest.peak_mb > PEAK_MB:
        raise click.ClickException("past a limit")


if __name__ == "__main__":
    main()
