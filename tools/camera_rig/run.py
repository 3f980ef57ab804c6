"""Runs the real command on the virtual camera, with a simulated scene painted into it. See enter.sh."""

import json
import sys
import time
from pathlib import Path
from typing import TextIO

import click

from edge_tracker.frame import Frame
from edge_tracker.simulator import load_scene
from tools.camera_rig.virtual_camera import rig


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--wait-for", type=Path, help="Hold the scene's first frame until this file exists.")
@click.option("--dead-while", type=Path, help="The camera is silent while this file exists.")
@click.option("--journal", type=click.File("w"), help="Write each capture's wall-clock time and scene frame here.")
@click.argument("scene_name")
@click.argument("command", nargs=-1, required=True)
def run(
    wait_for: Path | None, dead_while: Path | None, journal: TextIO | None, scene_name: str, command: tuple[str, ...]
) -> None:
    scene = load_scene(scene_name)
    shown = 0

    def picture(stamp_ns: int) -> Frame:
        nonlocal shown
        if wait_for is None or wait_for.exists():
            shown = min(shown + 1, scene.frame_count - 1)
        if journal:
            captured = time.time() - (time.monotonic_ns() - stamp_ns) / 1e9
            print(json.dumps({"captured": captured, "shown": shown}), file=journal, flush=True)
        return scene.frame(shown)

    rig.picture = picture
    if dead_while:
        rig.is_dead = dead_while.exists

    from edge_tracker.cli import main

    sys.argv[:] = ["edge-tracker", *command]
    main()


if __name__ == "__main__":
    run()
