"""`edge-tracker simulate`: write a scene as a clip with its ground truth."""

import logging
from pathlib import Path

import click

logger = logging.getLogger(__name__)


def _list_scenes(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from edge_tracker.simulator import load_scene, scene_names

        for name in scene_names():
            click.echo(f"{name:16}{load_scene(name).description}")
        context.exit()


@click.command()
@click.argument("scene")
@click.option("--out", metavar="DIR", type=Path, required=True, help="The clip's folder. Nothing in it is replaced.")
@click.option("--images", is_flag=True, help="Write PNG files in place of a compressed video.")
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_scenes, help="List the named scenes."
)
def simulate(scene: str, out: Path, images: bool) -> None:
    """Write a simulated clip with its ground truth.

    SCENE is the name of a scene that ships with the package, or a TOML file of your own.
    """
    from edge_tracker.simulator.export import write_clip

    frame_count = write_clip(scene.removeprefix("sim:"), out.expanduser(), images)
    logger.info("wrote %d frames and their ground truth to %s", frame_count, out)
