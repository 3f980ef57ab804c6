"""Make the README's animation: `python -m tools.animation`."""

from pathlib import Path

import click
import msgspec
from PIL import Image

from edge_tracker import Tracker
from edge_tracker.links.video_drawing import annotated
from edge_tracker.simulator import load_scene
from edge_tracker.track import Record

SIZE = 480, 360
FRAME_STEP = 2
COLOURS = 127


@click.command()
@click.option("--out", type=Path, default="docs/images/tracking.gif", show_default=True)
def main(out: Path) -> None:
    """Track the demo scene, and write every second frame to a GIF with the tracker's box and state."""
    scene = load_scene("demo")
    # A GIF stores only the pixels that change, so sensor noise would make it many times larger.
    scene = scene.replace(camera=msgspec.structs.replace(scene.camera, noise=0))
    tracker, pictures = Tracker(), []
    for frame in scene.frames():
        track = tracker.update(frame) if frame.index else tracker.init(frame, scene.box(0))
        if frame.index % FRAME_STEP == 0:
            record = Record(frame.index, frame.time_ns / 1e9, 1, track.state, confidence=track.confidence)
            if track.state.has_position:
                record = record._replace(x=track.box.x, y=track.box.y, w=track.box.w, h=track.box.h)
            pictures.append(Image.fromarray(annotated(frame, [record])[..., ::-1]).resize(SIZE, Image.Resampling.BOX))
    palette = _shared_palette(pictures[::8])
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(out, save_all=True, append_images=rest, duration=round(1000 * FRAME_STEP / scene.frame_rate, -1), loop=0)
    click.echo(f"wrote {len(pictures)} frames to {out}: {out.stat().st_size / 1000:.0f} kB")


def _shared_palette(pictures: list[Image.Image]) -> Image.Image:
    """With one palette for all frames, a still background keeps the same pixels."""
    width, height = SIZE
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for row, picture in enumerate(pictures):
        sheet.paste(picture, (0, row * height))
    return sheet.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1000)


if __name__ == "__main__":
    main()
