"""python -m tools.training WEIGHTS --stills FOLDER --clips FOLDER"""

from pathlib import Path

import click
import cv2

from edge_tracker.errors import EdgeTrackerError
from edge_tracker.parameters.weights import read_weights, shipped_weights
from tools.training.data import read_data
from tools.training.materials import Materials

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--stills", type=FOLDER, multiple=True, help="A folder of sheets of objects, with its index.tsv.")
@click.option("--clips", type=FOLDER, multiple=True, required=True, help="Annotated clips. It may be given again.")
@click.option("--network", type=click.Choice(["locator", "describer"]), default="locator", show_default=True)
@click.option("--start", type=FILE, help="Weights to start from, in place of random ones.")
@click.option("--steps", type=click.IntRange(1), default=40_000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--compile/--no-compile", "compiled", default=True, help="Compiling needs g++, and saves time in long runs."
)
def main(
    output: Path,
    stills: list[Path],
    clips: list[Path],
    network: str,
    start: Path | None,
    steps: int,
    seed: int,
    compiled: bool,
) -> None:
    """Train a network of `fused`, and write both networks' weights to OUTPUT. Run it again to go on after a stop."""
    import torch

    from tools.training.tasks import Describing, Locating
    from tools.training.trainer import train

    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    try:
        weights = read_weights(start) if start else None
        kept = weights or shipped_weights()
        data = read_data(stills, clips)
    except EdgeTrackerError as error:
        raise click.ClickException(str(error)) from None
    output.parent.mkdir(parents=True, exist_ok=True)
    task = Locating if network == "locator" else Describing
    train(task(Materials(data, seed), seed), steps, output, weights, kept, compiled)


if __name__ == "__main__":
    main()
