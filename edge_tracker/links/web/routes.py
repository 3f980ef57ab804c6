"""What the server answers: the page's files, the live view, and commands.

A page asks for each picture after it has shown the last, so nothing queues for a slow one.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable
from importlib import resources
from pathlib import PurePath
from typing import Annotated

import msgspec
from aiohttp import web

from edge_tracker.commands import (
    LARGEST_COMMAND_BYTES,
    Checkpoint,
    Command,
    Learn,
    PageCommand,
    Play,
    Reply,
    Select,
    Undo,
    parse_command,
)
from edge_tracker.errors import CommandError, SettingError
from edge_tracker.frame import Frame
from edge_tracker.links.link import PATIENCE_S, Service
from edge_tracker.links.web.feed import Feed, Phase
from edge_tracker.links.web.guard import guard, json_response, refusal
from edge_tracker.links.web.pictures import Picture, describe_targets
from edge_tracker.links.web.places import Edit, PlacesEditor
from edge_tracker.links.web.viewers import MOST_VIEWERS, Viewer, Viewers

LONGEST_WAIT_S = 0.5
FRESH_FOR_S = 1.0
PICTURE_DELAY_S, LONGEST_DRAG_S = 0.3, 10.0  # A box on the page may be this much behind the camera.
LARGEST_PLACES_BYTES = 64 * 1024
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

Key = Annotated[str, msgspec.Meta(max_length=64)]


class ViewQuery(msgspec.Struct, forbid_unknown_fields=True):
    viewer: Key = ""
    shown: Key | None = None
    frozen: bool = False
    weights: int | None = None
    places: Key | None = None
    """The revision of the zones and scale that the page has."""


class Routes:
    def __init__(self, service: Service, feed: Feed, places: PlacesEditor) -> None:
        self._places = places
        self.viewers = Viewers()
        self._service = service
        self._feed = feed
        self._news = asyncio.Event()
        self._over = False
        folder = resources.files(__package__) / "page"
        self._files = {f"/{file.name}": file.read_bytes() for file in folder.iterdir()}
        self._files["/"] = self._files.pop("/index.html")

    def application(self, token: str) -> web.Application:
        # The limit is one byte more, because versions of aiohttp differ on whether a body may be exactly that long.
        application = web.Application(
            middlewares=[guard(token, self._files)], client_max_size=LARGEST_COMMAND_BYTES + 1
        )
        application.add_routes([web.get(path, self._file) for path in self._files])
        application.add_routes([web.get("/view", self._view), web.post("/command", self._command)])
        application.add_routes([web.post("/control", self._control), web.post("/places", self._edit_places)])
        return application

    def receive(self, picture: Picture) -> None:
        self.viewers.add(picture)
        self._news.set()
        self._news = asyncio.Event()

    async def say_goodbye(self) -> None:
        """If the source has ended, wait until every viewer has been told. Viewers notice a stop by themselves."""
        self._over = True
        self._news.set()
        while self._feed.phase is Phase.ENDED:
            if all(viewer.told_of_end for viewer in self.viewers.watching(time.monotonic())):
                return
            await asyncio.sleep(0.01)

    async def _file(self, request: web.Request) -> web.Response:
        content_type = CONTENT_TYPES[PurePath(request.path).suffix or ".html"]
        return web.Response(body=self._files[request.path], content_type=content_type, charset="utf-8")

    async def _view(self, request: web.Request) -> web.Response:
        try:
            query = msgspec.convert(dict(request.query), ViewQuery, strict=False)
        except msgspec.ValidationError as error:
            return refusal(400, f"bad request: {error}")
        viewer = self.viewers.admit(query.viewer, time.monotonic())
        if viewer is None:
            return refusal(429, f"{MOST_VIEWERS} viewers are watching already, which is the limit")
        viewer.shown, viewer.frozen, viewer.weights_for = query.shown, query.frozen, query.weights
        self._service.keep_frames(LONGEST_DRAG_S if query.frozen else PICTURE_DELAY_S, 4 * LONGEST_WAIT_S)
        picture = await self._next_picture(viewer)
        viewer.sent = picture.key if picture else None
        viewer.told_of_end = self._over
        source = self._service.source
        return json_response(
            {
                "phase": self._feed.phase,
                "source": source.name,
                "problem": source.ended_early or source.problem,
                "targets": describe_targets(self._feed.records, {}),
                "can_pause": not source.endless,
                "first_boxes": self._feed.first_boxes,
                "places": self._places.describe() if query.places != self._places.revision else None,
                "statistics": self._service.statistics(),
                "picture": picture.describe(query.weights) if picture else None,
            }
        )

    async def _next_picture(self, viewer: Viewer) -> Picture | None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT_S):
                while not self._over and not self._unseen_picture(viewer):
                    if not viewer.frozen:
                        watching = self.viewers.watching(time.monotonic())
                        self._feed.request({other.weights_for for other in watching if other.weights_for})
                    await self._news.wait()
        return self._unseen_picture(viewer)

    def _unseen_picture(self, viewer: Viewer) -> Picture | None:
        picture = self.viewers.newest
        if viewer.frozen or picture is None or picture.key == viewer.shown:
            return None
        is_still = self._feed.phase in (Phase.WAITING, Phase.PAUSED)
        return picture if is_still or time.monotonic() - picture.taken < FRESH_FOR_S else None

    async def _command(self, request: web.Request) -> web.Response:
        try:
            command = parse_command(await request.read())
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, f"the command is too long: the limit is {LARGEST_COMMAND_BYTES} bytes")
        except CommandError as error:
            return refusal(400, str(error))
        seen_in = None
        if isinstance(command, Select | Learn) and "picture" in request.query:
            if (picture := self.viewers.find(request.query["picture"])) is None:
                return refusal(410, "that picture is no longer kept, so nothing was chosen: choose the target again")
            seen_in = picture.frame
        return await _respond(self._ask_loop(command, seen_in))

    async def _control(self, request: web.Request) -> web.Response:
        try:
            command = msgspec.json.decode(await request.read(), type=Play | Checkpoint | Undo)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return refusal(400, f"bad request: {error}")
        return await _respond(self._ask_loop(command))

    async def _edit_places(self, request: web.Request) -> web.Response:
        try:
            edit = msgspec.json.decode(await request.clone(client_max_size=LARGEST_PLACES_BYTES).read(), type=Edit)
            return await _respond(self._places.carry_out(edit, self._ask_loop))
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, f"the zones are too long: the limit is {LARGEST_PLACES_BYTES // 1024} KiB")
        except (SettingError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return refusal(400, str(error.__cause__ if isinstance(error.__cause__, SettingError) else error))

    async def _ask_loop(self, command: Command | PageCommand, seen_in: Frame | None = None) -> Reply:
        loop = asyncio.get_running_loop()
        replies: asyncio.Queue[Reply] = asyncio.Queue()

        def reply_to(reply: Reply) -> None:
            with contextlib.suppress(RuntimeError):  # The server may have closed.
                loop.call_soon_threadsafe(replies.put_nowait, reply)

        self._service.submit(command, reply_to, seen_in)
        return await asyncio.wait_for(replies.get(), PATIENCE_S)


async def _respond(answer: Awaitable[Reply]) -> web.Response:
    try:
        reply = await answer
    except TimeoutError:
        return refusal(504, f"the tracker has not answered in {PATIENCE_S:g} s; it may yet carry the command out")
    return json_response(reply, 200 if reply.ok else 422)
