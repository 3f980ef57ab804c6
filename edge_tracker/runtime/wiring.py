"""The links that the settings ask for. Each is imported only then, since some bring large libraries."""

from edge_tracker.config import Settings
from edge_tracker.config.log import STANDARD_OUTPUT, LogSettings
from edge_tracker.links.link import Link
from edge_tracker.links.log import LogLink
from edge_tracker.links.recorder import RecorderLink
from edge_tracker.storage.places import PlacesFile


def make_links(settings: Settings, piped: bool = False) -> list[Link]:
    """Make the links in the order in which they get each step. Those that may steer something come first."""
    links: list[Link] = []
    if settings.serial.port is not None:
        from edge_tracker.links.serial import SerialLink

        links.append(SerialLink(settings.serial))
    if settings.mqtt.url is not None:
        from edge_tracker.links.mqtt import MqttLink

        links.append(MqttLink(settings.mqtt))
    if settings.log.path is not None:
        links.append(LogLink(settings.log))
    if settings.web.listen is not None:
        from edge_tracker.links.web import WebLink

        links.append(WebLink(settings.web, PlacesFile(settings)))
    if settings.video.path is not None:
        from edge_tracker.links.video import VideoLink

        links.append(VideoLink(settings.video))
    if settings.record.folder is not None:
        links.append(RecorderLink(settings.record))
    if piped and not links:
        links.append(LogLink(LogSettings(STANDARD_OUTPUT)))
    return links


def takes_commands(settings: Settings) -> bool:
    return any(address is not None for address in (settings.serial.port, settings.mqtt.url, settings.web.listen))
