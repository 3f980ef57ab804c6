"""Put a run together from its settings."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from edge_tracker.acquisition.members import make_acquirers
from edge_tracker.acquisition.tap import extent_at
from edge_tracker.config import Settings
from edge_tracker.config.log import STANDARD_OUTPUT
from edge_tracker.config.source import rate_within_limits
from edge_tracker.errors import SettingError
from edge_tracker.frame import SMALLEST_SIDE, Frame
from edge_tracker.links.link import Link
from edge_tracker.runtime.lifecycle import run_to_the_end
from edge_tracker.runtime.live_loop import LiveLoop
from edge_tracker.runtime.signals import die_on_interrupt
from edge_tracker.runtime.summary import Summary
from edge_tracker.runtime.wiring import make_links, takes_commands
from edge_tracker.sources.opening import open_source
from edge_tracker.sources.source import Source
from edge_tracker.storage.places import PlacesFile
from edge_tracker.tracker import warm_up

if TYPE_CHECKING:
    from edge_tracker.steering.link import SteeringLink

logger = logging.getLogger(__name__)


def run_service(
    settings: Settings, extra_links: Sequence[Link] = (), fresh_targets: bool = False, piped: bool = False
) -> Summary:
    """Track until the source ends or a signal comes.

    With `fresh_targets`, the boxes of the settings are used even where targets are remembered. With `piped`, records
    go to standard output unless the settings name an output.
    """
    links, steering = [*make_links(settings, piped), *extra_links], None
    if settings.steer.rig is None:
        source = open_source(settings.source)
    else:
        from edge_tracker.steering.wiring import open_steered

        source, steering = open_steered(settings, links)
    try:
        loop = prepare_loop(source, settings, links, fresh_targets, steering)
    except BaseException:
        source.close()
        raise
    summary = run_to_the_end(loop, show_progress=settings.log.path != STANDARD_OUTPUT or piped)
    if source.ended_early:
        logger.warning("%s; the records so far are kept", source.ended_early)
    return summary


def prepare_loop(
    source: Source,
    settings: Settings,
    links: Sequence[Link],
    fresh_targets: bool = False,
    steering: "SteeringLink | None" = None,
) -> LiveLoop:
    # Without the page, nobody would see why a file's records differ from what its settings say.
    if source.endless or settings.web.listen is not None:
        places = PlacesFile(settings).load()
        settings = replace(settings, world=places.world, zones=places.zones)
    frame_rate = rate_within_limits(source.frame_rate)
    settings = replace(settings, tracker=replace(settings.tracker, frame_rate=frame_rate))
    acquirers = make_acquirers(source, settings, fresh_targets)
    loop = LiveLoop(
        source,
        settings,
        [steering, *links] if steering else links,
        acquirers,
        settings.web.listen is not None,
        steering,
    )
    advice = "there is no target: give --box X,Y,W,H or --acquire motion, or choose one on the page of --web PORT"
    loop.notifier.starting()
    with die_on_interrupt():
        loop.acquire(None)
        if not (loop.expects_target or takes_commands(settings)):
            if not source.live:
                raise SettingError(advice)
            logger.warning("%s", advice)
        warm_up(settings.tracker)
        if source.live:  # A tap needs the network whatever the method, and compiling it then would stall the frames.
            extent_at(Frame.from_image(np.zeros((SMALLEST_SIDE, SMALLEST_SIDE), np.uint8)), None)
        if loop.targets.background:
            from edge_tracker.acquisition.survey import survey

            survey(loop.targets.background, source, settings.source)
    return loop
