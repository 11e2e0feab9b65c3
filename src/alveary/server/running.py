"""Listen, serve, and stop without dropping a request."""

import asyncio
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn

from alveary.errors import InvalidInput
from alveary.http.site import Site
from alveary.server.application import Application

DRAIN_SECONDS = 30

# Longer than a proxy's usual 60 s, so that the proxy is the one that closes an idle connection.
_KEEP_ALIVE_SECONDS = 75
_BACKLOG = 2_048
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def site_of(listener: socket.socket, public_url: str | None = None) -> Site:
    address, port = listener.getsockname()[:2]
    host = EVERY_ADDRESS.get(address, address)
    return Site.at(public_url or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"))


class Server(uvicorn.Server):
    """`run([listener])` serves until SIGINT or SIGTERM, lets the requests in flight finish, and returns."""

    def __init__(self, application: Application, on_ready: Callable[[], object]) -> None:
        config = uvicorn.Config(
            application,
            interface="asgi3",
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)
        self._application = application
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        draining = asyncio.create_task(super().shutdown(sockets))
        while not draining.done():
            self._application.end_waits()
            await asyncio.wait([draining], timeout=0.1)
        await draining

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this does not raise the signal again, so the store closes and the exit code is 0."""
        self.force_exit, self.should_exit = self.should_exit, True
