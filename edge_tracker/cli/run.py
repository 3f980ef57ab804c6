"""`edge-tracker run`: track a source and send the records to the outputs."""

import gc
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from edge_tracker.cli.options import box_option, log_option, settings_from_flags, settings_options, video_option
from edge_tracker.config.steer import RIGS
from edge_tracker.errors import SettingError
from edge_tracker.track import Box

logger = logging.getLogger(__name__)


@click.command()
@click.argument("source", required=False)
@box_option
@click.option("--acquire", metavar="motion|marker[:ID]", help="Start on what moves, or on an ArUco marker or AprilTag.")
@click.option("--start", metavar="N|TIME", help="The first frame of a file to use: 300, or a time such as 10s or 1:30.")
@click.option("--end", metavar="N|TIME", help="The last frame of a file to use.")
@settings_options
@log_option
@video_option
@click.option("--serial", metavar="PORT", help="Send records to a serial port, and take commands from it.")
@click.option("--mqtt", metavar="URL", help="The same over MQTT: mqtt://HOST:PORT/PREFIX.")
@click.option("--web", metavar="[HOST:]PORT", help="Serve a page to choose and watch the target.")
@click.option("--record", metavar="DIR", help="Keep the last seconds; save them on a loss, on command and at exit.")
@click.option("--steer", metavar="RIG", help=f"Turn the camera toward the target: {RIGS}.")
@click.option("--realtime", is_flag=True, help="Pace a file or scene like a camera.")
def run(
    source: str | None,
    boxes: Sequence[Box],
    acquire: str | None,
    start: str | None,
    end: str | None,
    config: Path | None,
    method: str | None,
    assignments: Sequence[str],
    log: str | None,
    video: str | None,
    serial: str | None,
    mqtt: str | None,
    web: str | None,
    record: str | None,
    steer: str | None,
    realtime: bool,
) -> None:
    """Track targets in a camera, stream, video or scene.

    SOURCE is picamera, a video device or stream URL, a video file, a folder of images, a recording, or sim:SCENE.
    When standard output is piped and no other output is named, the records go there as JSON lines.
    """
    flags = {
        "source.name": source,
        "source.realtime": realtime or None,
        "targets.boxes": [tuple(box) for box in boxes] or None,
        "acquire.by": acquire and acquire.lower(),
        "source.start": start,
        "source.end": end,
        "log.path": log,
        "video.path": video,
        "serial.port": serial,
        "mqtt.url": mqtt,
        "web.listen": web,
        "record.folder": record,
        "steer.rig": steer,
    }
    settings = settings_from_flags(config, method, assignments, flags)
    if not settings.source.name:
        raise SettingError("no source: name one, such as picamera or a video file, or set source.name")

    gc.disable()  # Importing numba makes many objects but no garbage, so collecting would only slow the start.
    from edge_tracker.runtime import run_service

    gc.freeze()
    gc.enable()
    piped = sys.stdout is not None and not sys.stdout.isatty()
    summary = run_service(settings, fresh_targets=bool(boxes), piped=piped)
    if not summary.reader_left:
        logger.info("%s", summary)
