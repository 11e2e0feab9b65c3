"""What every request passes through: the checks on Host and Origin, and the security headers."""

import re

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alveary.http.refusals import problem
from alveary.http.site import Site

# Probes and scrapers come by a replica's own address.
ANY_HOST = frozenset({"/healthz", "/readyz", "/metrics"})

_ADDRESS = re.compile(r"([\d.]+|\[[\da-fA-F:.]+\])(:\d+)?")
_HEADERS = {
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}
_HTTPS_HEADERS = {b"strict-transport-security": b"max-age=31536000"}


class Guards:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        self._headers = _HEADERS | (_HTTPS_HEADERS if site.url.startswith("https:") else {})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                named = {name for name, _ in own}
                message["headers"] = own + [each for each in self._headers.items() if each[0] not in named]
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        hosts = headers.getlist("host")
        if len(hosts) != 1 or not (self._site.answers_to(hosts[0]) or self._is_probe(scope["path"], hosts[0])):
            return problem(421, "wrong_host", "This server does not answer to that name. See its --public-url.")
        own = self._site.origin_for(hosts[0])
        if any(origin.lower() != own for origin in headers.getlist("origin")):
            return problem(403, "wrong_origin", "Pages of other sites may not call this server.")
        return None

    def _is_probe(self, path: str, host: str) -> bool:
        """A server with no public name takes only an address, so a rebound name cannot even learn that it runs."""
        return path in ANY_HOST and (not self._site.is_local or bool(_ADDRESS.fullmatch(host)))
