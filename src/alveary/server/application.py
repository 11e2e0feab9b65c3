"""The ASGI applications: the whole server, and the page alone."""

from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Lifespan, Receive, Scope, Send

from alveary import web
from alveary.errors import AlvearyError
from alveary.http.pace import CALLS_A_MINUTE, Pace
from alveary.http.refusals import problem, refusal, wants_page
from alveary.http.site import MCP_PATH, Site
from alveary.server.guards import Guards
from alveary.services.app import App


class Application:
    """The page behind the guards, which is all that `alveary ui` needs."""

    def __init__(self, app: App, site: Site) -> None:
        self.routes: list[BaseRoute] = list(web.routes(app, site.url))
        self._asgi = _guarded(site, self.routes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._asgi(scope, receive, send)

    def end_waits(self) -> None:
        """The server is stopping."""


class WholeApplication(Application):
    def __init__(self, app: App, site: Site, calls_a_minute: int = CALLS_A_MINUTE) -> None:
        from alveary.http.bearer import BODY_BYTES, Bearer
        from alveary.mcp.http import McpEndpoint
        from alveary.oauth import routes as oauth
        from alveary.rest import routes as rest
        from alveary.server import observer, operations

        self._bearer, metrics = Bearer(app, site, Pace(calls_a_minute)), observer.Metrics()
        mcp = McpEndpoint(self._bearer)
        self.routes = [
            *(Route(path, mcp, max_body_size=BODY_BYTES) for path in (MCP_PATH, f"{MCP_PATH}/")),
            *rest.routes(site, self._bearer),
            *oauth.routes(app, site),
            *operations.routes(app, self._bearer, metrics),
            *web.routes(app, site.url),
        ]
        self._asgi = observer.Observer(_guarded(site, self.routes, lambda _: mcp.lifespan()), metrics)

    def end_waits(self) -> None:
        self._bearer.end_waits()


def _guarded(site: Site, routes: list[BaseRoute], lifespan: Lifespan[Starlette] | None = None) -> ASGIApp:
    handlers: dict[Any, Any] = {
        AlvearyError: partial(_refused, site),
        HTTPException: _misdirected,
        ClientDisconnect: _abandoned,
        Exception: _failed,
    }
    router = Starlette(routes=routes, lifespan=lifespan, exception_handlers=handlers)
    # That redirect would be built from the scheme and the host that a proxy uses.
    router.router.redirect_slashes = False
    return Guards(web.SessionPaths(router), site)


async def _refused(site: Site, request: Request, error: AlvearyError) -> Response:
    return refusal(site, request, error)


async def _misdirected(request: Request, error: HTTPException) -> Response:
    code = "not_found" if error.status_code == 404 else "invalid_request"
    response = _for_reader(request, error.status_code, code, error.detail)
    response.headers.update(error.headers or {})
    return response


async def _abandoned(request: Request, error: ClientDisconnect) -> Response:
    return problem(400, "invalid_request", "The request ended before its body did.")


async def _failed(request: Request, error: Exception) -> Response:
    advice = "Check whether the call took effect before you retry."
    return _for_reader(request, 500, "server_error", f"Alveary failed inside ({type(error).__name__}). {advice}")


def _for_reader(request: Request, status: int, code: str, description: str) -> Response:
    if wants_page(request):
        return web.error_page(status, description)
    return problem(status, code, description)
