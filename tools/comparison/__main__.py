"""The benchmark's command line."""

import json
import platform
from pathlib import Path

import click
import cv2

from edge_tracker.errors import EdgeTrackerError
from edge_tracker.validation.protocols import TESTS, ClipSet
from tools.comparison.entrants import GROUPS, METHODS, NANOTRACK, Entrant, all_entrants
from tools.comparison.measuring import measure_clips, measure_frame_sizes, summarise, warm_up
from tools.comparison.output import FRAME_SIZE_RATIO, YARDSTICKS, plot, tables

RESULTS_VERSION = 1
DEFAULT_OUT = Path(__file__).resolve().parents[2] / ".build" / "benchmark"
MODEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), envvar="EDGE_TRACKER_CLIPS")
@click.option(
    "--tracker",
    "names",
    multiple=True,
    type=click.Choice([*GROUPS, *all_entrants(None)], case_sensitive=False),
    metavar="NAME",
    default=["ours", "bgr", "peers"],
    show_default=True,
    help=f"{', '.join(METHODS)}, each also with -bgr or -float; {', '.join(GROUPS['peers'])}; "
    f"or a group: {', '.join(GROUPS)}.",
)
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=click.Choice([*TESTS, "frame-size", "tap"]),
    default=["success", "absence", "frame-size"],
    show_default=True,
    help="What to measure. Times come from the pass that measures success.",
)
@click.option("--clip", "clip_names", multiple=True, metavar="NAME", help="Only these clips.")
@click.option("--nanotrack", type=(MODEL_FILE, MODEL_FILE), metavar="BACKBONE HEAD", help="Add it: its two ONNX files.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_OUT,
    help="Where results.json and the plot go.  [default: .build/benchmark]",
)
def benchmark(
    folder: Path,
    names: tuple[str, ...],
    tests: tuple[str, ...],
    clip_names: tuple[str, ...],
    nanotrack: tuple[Path, Path] | None,
    out: Path,
) -> None:
    """Run our methods and OpenCV's trackers on a FOLDER of annotated clips, on one thread.

    All get the same frames, each in its own pixel format. Decoding and converting are not timed, except that a -bgr
    tracker converts inside its update. --tracker, --test and --clip can be repeated.
    """
    cv2.setNumThreads(1)
    known = all_entrants(nanotrack)
    chosen = [name for given in names for name in GROUPS.get(given, [given])] + [NANOTRACK] * bool(nanotrack)
    entrants = [known[name] for name in dict.fromkeys(chosen)]
    try:
        out.mkdir(parents=True, exist_ok=True)
        clips = ClipSet(folder)
        if unknown := set(clip_names) - {path.name for path in clips.lengths}:
            raise click.BadParameter(f"{folder} has no clip called {', '.join(sorted(unknown))}", param_hint="--clip")
        paths = [path for path in clips.lengths if path.name in clip_names or not clip_names]
        _compare(entrants, clips, paths, tests, out)
    except (EdgeTrackerError, OSError, cv2.error) as error:
        raise click.ClickException(str(error)) from None


def _compare(entrants: list[Entrant], clips: ClipSet, paths: list[Path], tests: tuple[str, ...], out: Path) -> None:
    warm_up(entrants)
    results = measure_clips(entrants, clips, paths, tests)
    figures = {name: summarise(passes) for name, passes in results.items()}
    for name, row in figures.items():
        if name not in METHODS:
            row.pop("searching / median", None)
            row.pop("99th searching / median", None)
        for peer in YARDSTICKS:
            if "mean ms" in row and peer in figures:
                row[f"speed / {peer}"] = figures[peer]["mean ms"] / row["mean ms"]
    if "frame-size" in tests:
        for name, ratio in measure_frame_sizes([entrant for entrant in entrants if entrant.name in METHODS]).items():
            figures[name][FRAME_SIZE_RATIO] = ratio

    setting = f"{len(paths)} clips, {platform.machine()}, Python {platform.python_version()}, OpenCV {cv2.__version__}"
    click.echo(f"{setting}\n\n{tables(figures)}\n")
    if "tap" in tests:
        click.echo(f"A tap's box overlaps the true one by {clips.tap_overlap():.3f} at the median.\n")
    by_clip = {
        name: {clip: timed.run.success() for clip, timed in passes.get("forwards", {}).items()}
        for name, passes in results.items()
    }
    written = [out / "results.json"]
    document = {"version": RESULTS_VERSION, "setting": setting, "figures": figures, "success by clip": by_clip}
    written[0].write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding="utf-8")
    if any(by_clip.values()):
        written += [out / "accuracy-against-speed.svg", out / "accuracy-against-speed.png"]
        plot(figures, len(paths), written[1:])
    click.echo(f"Wrote {', '.join(map(str, written))}", err=True)


if __name__ == "__main__":
    benchmark(prog_name="tools/benchmark")
