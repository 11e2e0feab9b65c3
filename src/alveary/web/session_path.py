"""Browsers send a host's cookies to every port, so over plain HTTP a session lives under a path of its own.

The cookie is scoped to that path, which a server on another port cannot guess. Routes and templates know nothing of
it: it is taken off each request here, and put back on the links of each answer.
"""

import hmac
import re

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_PREFIX = re.compile(r"/s/[0-9a-f]{32}(?=/|$)")
# Stored text cannot match, since its quotation marks are escaped.
_OWN_LINK = re.compile(rb' (?:href|src|action|formaction|data-load|data-then)="(?=/(?!static/))')
_SCOPE_KEY = "alveary.session_path"


class SessionPaths:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if found := _PREFIX.match(scope.get("path", "")):
            scope[_SCOPE_KEY], scope["path"] = found[0], scope["path"][found.end() :] or "/"
        await self._app(scope, receive, send)


def for_session(public_url: str, request: Request, session: str) -> str:
    """Empty with HTTPS, where the host is ours alone, and for a script, whose cookie jar visits no other site."""
    if public_url.startswith("https:") or not request.headers.get("user-agent", "").startswith("Mozilla/"):
        return ""
    return "/s/" + hmac.new(session.encode(), b"path", "sha256").hexdigest()[:32]


def of_request(request: Request) -> str:
    return str(request.scope.get(_SCOPE_KEY, ""))


def keep_within(path: str, response: Response) -> None:
    location = response.headers.get("location", "")
    if location.startswith("/") and not _PREFIX.match(location):
        response.headers["location"] = path + location
    if path and isinstance(response, HTMLResponse):
        response.body = _OWN_LINK.sub(rb"\g<0>" + path.encode(), response.body)
        response.headers["content-length"] = str(len(response.body))
