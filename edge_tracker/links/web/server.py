"""The server's socket and thread, from start to shutdown."""

import asyncio
import contextlib
import errno
import logging
import os
import socket
import threading
import time

from aiohttp import web

from edge_tracker.errors import LinkError
from edge_tracker.links.web.pictures import Picture
from edge_tracker.links.web.routes import Routes

MOST_CONNECTIONS = 64
LONGEST_HEADER_BYTES = 8190
GOODBYE_S = 1.0
LAST_REPLIES_S = 0.2
SWEEP_EVERY_S = 5.0


class Server:
    def __init__(self, address: tuple[str, int], token: str, routes: Routes) -> None:
        self._routes = routes
        self._socket = _listen(*address)
        self._token = token
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._closing = asyncio.Event()
        self.thread = threading.Thread(target=self._run, name="web", daemon=True)
        self.thread.start()

    def deliver(self, picture: Picture) -> None:
        with contextlib.suppress(RuntimeError):  # The thread may have ended, which the link's health shows.
            self._loop.call_soon_threadsafe(self._routes.receive, picture)

    def close(self, deadline: float) -> None:
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._closing.set)
        self.thread.join(max(0.0, deadline - time.monotonic()))

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        # aiohttp logs a malformed request with its text, which may hold the token. The guard logs real faults.
        silent = logging.Logger("aiohttp", logging.CRITICAL + 1)
        runner = web.AppRunner(
            self._routes.application(self._token),
            access_log=None,
            logger=silent,
            auto_decompress=False,
            max_line_size=LONGEST_HEADER_BYTES,
            max_field_size=LONGEST_HEADER_BYTES,
            shutdown_timeout=LAST_REPLIES_S,
        )
        await runner.setup()
        listener = await self._loop.create_server(lambda: _accept(runner), sock=self._socket, backlog=MOST_CONNECTIONS)
        while not self._closing.is_set():
            self._routes.viewers.forget_the_gone(time.monotonic())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), SWEEP_EVERY_S)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._routes.say_goodbye(), GOODBYE_S)
        listener.close()
        await runner.cleanup()


def _accept(runner: web.AppRunner) -> asyncio.Protocol:
    """Close the oldest connections past the limit, so that idle ones cannot use up the descriptors or the places."""
    assert runner.server is not None
    transports = [connection.transport for connection in runner.server.connections if connection.transport]
    for transport in transports[: 1 - MOST_CONNECTIONS]:
        transport.abort()
    return runner.server()


def _listen(host: str, port: int) -> socket.socket:
    try:
        # IPv4 is preferred, because that is what `localhost` means to most clients.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda entry: entry[0])
        return socket.create_server(address, family=family, dualstack_ipv6=host == "::")
    except (socket.gaierror, ValueError):
        reason = "no such host is known"
    except OSError as error:
        reason = {
            errno.EADDRINUSE: "the port is in use; stop the program that has it, or choose another port",
            errno.EADDRNOTAVAIL: "that is no address of this machine; 0.0.0.0 means all of them",
            errno.EACCES: "this user may not open that port; choose one above 1023",
        }.get(error.errno or 0, os.strerror(error.errno or 0))
    raise LinkError(f"cannot serve the web page on {host}:{port}: {reason}")
