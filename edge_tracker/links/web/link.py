"""The web page as the loop sees it."""

import logging
import sys
from typing import TYPE_CHECKING

from edge_tracker.commands import Handlers, Play, Request, SetPlaces
from edge_tracker.config.web import WebSettings
from edge_tracker.errors import CommandError, LinkError
from edge_tracker.frame import Frame
from edge_tracker.links.link import Health, Link, Service, Step
from edge_tracker.links.playback import Playback
from edge_tracker.links.web.access import link_with, new_token, page_address, stored_token
from edge_tracker.links.web.feed import Feed, Phase
from edge_tracker.links.web.places import PlacesEditor
from edge_tracker.stages.world import WorldCoordinates
from edge_tracker.stages.zones import Zones
from edge_tracker.storage.places import Places, PlacesFile

if TYPE_CHECKING:
    from edge_tracker.links.web.server import Server

log = logging.getLogger(__name__)


class WebLink(Link):
    name = "web"

    def __init__(self, settings: WebSettings, places_file: PlacesFile) -> None:
        self.playback: Playback = Playback()
        self._places_file = places_file
        self._settings = settings
        self._feed = Feed(settings)
        self._server: Server | None = None

    def start(self, service: Service) -> None:
        from edge_tracker.links.web.routes import Routes
        from edge_tracker.links.web.server import Server

        try:
            token = stored_token()
        except LinkError as error:
            log.warning("%s; this run has a token of its own", error)
            token = new_token()
        self._service = service
        places = Places(service.stages.find(WorldCoordinates).settings, dict(service.stages.find(Zones).outlines))
        routes = Routes(service, self._feed, PlacesEditor(places, self._places_file))
        self._server = Server(self._settings.address(), token, routes)
        self._feed.deliver = self._server.deliver
        if sys.stderr.isatty():
            # The token is printed and not logged, because a logging handler may write to a file.
            print(f"Web page: {link_with(token, self._settings)}", file=sys.stderr)
        else:
            log.info(
                "web page at %s; `edge-tracker doctor web --web %s` shows the link with its token",
                page_address(self._settings),
                self._settings.listen,
            )

    def publish(self, step: Step) -> None:
        playing = Phase.PAUSED if self.playback.paused else Phase.RUNNING
        self._feed.offer(step, Phase.NO_SIGNAL if step.frame is None else playing)

    def handlers(self) -> Handlers:
        return {Play: self._play, SetPlaces: self._set_places}

    def _play(self, request: Request) -> None:
        assert isinstance(request.command, Play)
        if self._service.source.endless:
            raise CommandError("only a file can be paused")
        self.playback.carry_out(request.command)
        request.accept()

    def _set_places(self, request: Request) -> None:
        assert isinstance(request.command, SetPlaces)
        self._service.stages.edit(WorldCoordinates).configure(request.command.places.world)
        self._service.stages.edit(Zones).configure(request.command.places.zones)
        request.accept()

    def preview(self, frame: Frame) -> None:
        self._feed.offer(Step(frame, ()), Phase.WAITING)

    def health(self) -> Health:
        if self._server and not self._server.thread.is_alive() and self._feed.phase not in (Phase.ENDED, Phase.STOPPED):
            return Health(ok=False, problem="the web server has stopped")
        return Health()

    def close(self, deadline: float) -> None:
        if self._server:
            self._feed.phase = Phase.ENDED if self._service.source_ended else Phase.STOPPED
            self._server.close(deadline)
