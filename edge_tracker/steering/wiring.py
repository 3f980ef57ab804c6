"""Puts steering together from the settings."""

from collections.abc import Sequence

from edge_tracker.config import Settings
from edge_tracker.errors import SettingError
from edge_tracker.links.link import Link
from edge_tracker.sources.opening import open_source, prepared
from edge_tracker.sources.scene import PREFIX
from edge_tracker.sources.source import Source
from edge_tracker.sources.turning_scene import TurningScene
from edge_tracker.steering.drivers.choosing import make_driver
from edge_tracker.steering.link import SteeringLink
from edge_tracker.steering.motors import RealMotors, SimulatedMotors
from edge_tracker.steering.stored import stored_rig_path


def open_steered(settings: Settings, links: Sequence[Link]) -> tuple[Source, SteeringLink]:
    """The source, and the link that turns its camera. Nothing moves until the link is started."""
    steer, name = settings.steer, str(settings.source.name)
    if settings.tracker.method == "background":
        raise SettingError("the background method needs a fixed camera: leave out --steer, or choose another method")
    path = stored_rig_path(steer, settings.source)
    if steer.kind == "sim":
        if not name.startswith(PREFIX):
            raise SettingError("--steer sim turns the camera of a simulated scene: use a source such as sim:pan-tilt")
        scene = TurningScene(name, steer)
        return prepared(scene, settings.source), SteeringLink(steer, SimulatedMotors(scene.rig), path, scene)
    link = SteeringLink(steer, RealMotors(make_driver(steer, links)), path)
    source = open_source(settings.source)
    if not source.live:
        source.close()
        raise SettingError(f"a real rig needs a live camera or stream, and {source.name} is not one")
    return source, link
